"""Runs the examples of README.md and of each page of manual/, and marks the tutorial's exercises.

The `cafe` blocks of a page run in order in one session, as the files example1.cafe, example2.cafe and so on. A `text`
block right after one is its output, in which a line `...` stands for any lines; without one it must give no error.
The lines of `sh` blocks that run doppio must succeed. With DOPPIO_UPDATE set, wrong `text` blocks are rewritten.
A `console` block runs in a copy of manual/exercises: each line `$ doppio ...` is followed by its output.
"""
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
ROOT = pathlib.Path(os.environ["DOPPIO_ROOT"]).resolve()
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("manual/*.md")])
EXAMPLE = re.compile(r"^```cafe(?:obj)?\n(?P<source>(?s:.*?))^```\n(?:\n?```text\n(?P<output>(?s:.*?))^```\n)?", re.M)
CHATTER = re.compile(r"\(.* sec for .*\)$|-- (defining|opening|reduce in|execute in) |processing input")
SEPARATOR = "--> next example\n"
EXERCISES = ROOT / "manual/exercises"
SOLUTIONS = ROOT / "tests/solutions"
# Edits of each solution that make the work easier, and after which every command in it still succeeds.
CHANGED_GOALS = {
    "1-equations.cafe": [(r"(?s)  eq reverse\(N \| L\).*", "  eq reverse(N | L) = N | L .\n}\nopen LIST . red reverse(nil) = nil . close\n")],
    "2-cases.cafe": [(r"\(max\(a, b\) = b\)", "not (max(a, b) = a)"),
                     (r"(?s)open MAX.*", "lemma in MAX : (max(X:Elt, Y:Elt) = X) or (max(X, Y) = Y) .\n")],
    "3-induction.cafe": [(r"red append\(n \| l, nil\)", "red append(nil, n | l)"),
                         (r"(?s)open LIST.*", "lemma in LIST : append(L:List, nil) = L .\n")],
    "4-invariant.cafe": [(r"exclusive, helper from st\(false, false, false\)", "exclusive, helper from st(true, false, false)"),
                         (r"(?s)  eq helper.*", "  eq helper(S:State) = true .\n}\nverify in HELPED : helper from st(false, false, false) .\n")],
    "5-fairness.cafe": [(r"\[\] <> has\(S:State, 1\)", "[] <> not has(S:State, 1)"),
                        (r"I\) = false", "I) = true"),
                        (r"  trans \[pause\].*\n", "")],
}


def telling(text):
    return "".join(line.rstrip() + "\n" for line in text.splitlines() if line.strip() and not CHATTER.match(line))


def agrees(expected, actual):
    pattern = "".join(r"(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in telling(expected).splitlines(True))
    return re.fullmatch(pattern, telling(actual)) is not None


def run(folder, *arguments, text=""):
    return subprocess.run([DOPPIO, *arguments], input=text, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          timeout=900, cwd=folder, env={**os.environ, "HOME": str(folder)})


class ManualTest(unittest.TestCase):
    def scratch(self):
        folder = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        for name in ["specs", "proofscores"]:
            (folder / name).symlink_to(ROOT / name)
        return folder

    def exercises(self):
        return shutil.copytree(EXERCISES, self.scratch() / "exercises")

    def outputs(self, examples):
        folder = self.scratch()
        for number, example in enumerate(examples, 1):
            (folder / f"example{number}.cafe").write_text(example["source"])
        script = "".join(f"in example{number}.cafe\n{SEPARATOR}" for number in range(1, len(examples) + 1))
        outputs = run(folder, text=script).stdout.split(SEPARATOR)[:-1]
        self.assertEqual(len(outputs), len(examples), "the session ended early")
        return outputs

    def test_the_comparison_can_fail(self):
        self.assertTrue(agrees("a\n...\nd\n", "a\nb\nc\nd\n"))
        self.assertFalse(agrees("a\n...\nd\n", "a\nb\n"))
        self.assertFalse(agrees("", "verdict: refuted\n"))

    def test_examples(self):
        count = 0
        for page in PAGES:
            text = page.read_text()
            examples = list(EXAMPLE.finditer(text))
            count += len(examples)
            for example, output in reversed(list(zip(examples, self.outputs(examples)))):
                with self.subTest(page=page.name, line=text.count("\n", 0, example.start()) + 1):
                    if example["output"] is None:
                        self.assertNotRegex(output, r"(?m): error: |^verdict: (?!proved|conditional)")
                    elif agrees(example["output"], output):
                        continue
                    elif "DOPPIO_UPDATE" in os.environ:
                        text = text[:example.start("output")] + telling(output) + text[example.end("output"):]
                        page.write_text(text)
                    else:
                        self.assertMultiLineEqual(telling(example["output"]), telling(output))
        self.assertGreater(count, 0)

    def test_command_lines(self):
        for page in PAGES:
            for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
                for arguments in re.findall(r"^(?:\./)?(?:build/)?doppio\b(.*)", block, re.M):
                    with self.subTest(page=page.name, arguments=arguments):
                        done = run(self.scratch(), *shlex.split(arguments, comments=True))
                        self.assertEqual(done.returncode, 0, done.stdout)

    def test_console_sessions(self):
        for page in PAGES:
            for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
                folder = self.exercises()
                for arguments, expected in re.findall(r"^\$ doppio (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                    with self.subTest(page=page.name, arguments=arguments):
                        output = run(folder, *shlex.split(arguments)).stdout
                        self.assertTrue(agrees(expected, output), output)

    def test_the_task_on_the_teaching_page_is_the_one_that_is_marked(self):
        self.assertIn((EXERCISES / "class/task.cafe").read_text(), (ROOT / "manual/teaching.md").read_text())

    def test_check_at_the_prompt_leaves_the_session_alone(self):
        done = run(self.exercises(), text="mod! MAX { [Mine] }\ncheck 2-cases\nshow sorts MAX\n")
        self.assertRegex(done.stdout, r"(?s)not met: \[either\].*Mine")
        self.assertEqual(done.returncode, 1)

    def mark(self, name, text):
        """Marks `text` as the answer to an exercise, by the command at the top of that exercise."""
        folder = self.exercises()
        arguments = re.search(r"^-- +doppio (check .*)", (folder / name).read_text(), re.M)[1]
        (folder / name).write_text(text)
        return run(folder, *arguments.split())

    def assert_misses_a_claim(self, done):
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertIn("not met: [", done.stdout)

    def test_exercises_fail_until_they_are_solved(self):
        names = sorted(path.name for path in EXERCISES.glob("*.cafe"))
        self.assertEqual(names, sorted(os.listdir(SOLUTIONS)))
        self.assertEqual(names, sorted(CHANGED_GOALS))
        for name in names:
            with self.subTest(exercise=name):
                self.assertIn(f"exercises/{name}", (ROOT / "manual/tutorial.md").read_text())
                self.assertNotRegex(run(EXERCISES, "-batch", name).stdout, ": error: ")
                self.assert_misses_a_claim(self.mark(name, (EXERCISES / name).read_text()))
                self.assertEqual(self.mark(name, "").returncode, 1)
                solved = self.mark(name, (SOLUTIONS / name).read_text())
                self.assertRegex(solved.stdout, r"^passed .* (\d+) of \1 claims? met\n")

    def test_a_changed_goal_does_not_pass(self):
        for name, changes in CHANGED_GOALS.items():
            for pattern, replacement in changes:
                with self.subTest(exercise=name, replacement=replacement):
                    text, count = re.subn(pattern, replacement, (SOLUTIONS / name).read_text())
                    self.assertGreater(count, 0)
                    self.assert_misses_a_claim(self.mark(name, text))


if __name__ == "__main__":
    unittest.main()

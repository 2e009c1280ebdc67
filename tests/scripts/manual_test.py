"""Runs the examples of README.md and of each page of manual/, and marks the tutorial's exercises.

The `cafe` blocks of a page run in order in one session, as the files example1.cafe, example2.cafe and so on. A `text`
block right after one is its output, in which a line `...` stands for any lines; without one it must give no error.
The lines of `sh` blocks that run doppio must succeed. With DOPPIO_UPDATE set, wrong `text` blocks are rewritten.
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

    def test_exercises_fail_until_they_are_solved(self):
        exercises = sorted(ROOT.glob("manual/exercises/*.cafe"))
        self.assertEqual([path.name for path in exercises], sorted(os.listdir(ROOT / "tests/solutions")))
        for exercise in exercises:
            with self.subTest(exercise=exercise.name):
                self.assertIn(f"exercises/{exercise.name}", (ROOT / "manual/tutorial.md").read_text())
                unsolved = run(ROOT, "check", str(exercise))
                self.assertEqual(unsolved.returncode, 1)
                self.assertNotRegex(run(ROOT, "-batch", str(exercise)).stdout, ": error: ")
                solved = run(ROOT, "check", f"tests/solutions/{exercise.name}")
                self.assertRegex(solved.stdout, "^passed")
                self.assertNotIn("on trust", solved.stdout)


if __name__ == "__main__":
    unittest.main()

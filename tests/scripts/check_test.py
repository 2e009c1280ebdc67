"""`doppio check` as a test runner: statuses, jobs, shards, limits and reports."""

import json
import os
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
GOOD = "open BOOL .\n  op p : -> Bool .\n  red p or not p .\nclose\n"
BAD = "open BOOL .\n  op p : -> Bool .\n  red p .\nclose\n"
SPEC = "mod! M { [S] op a : -> S  pred ok : S  eq ok(a) = true . }\n"
CONDITIONAL = """mod! M { pr(NAT) op f : Nat -> Nat
  eq f(N:Nat) = if N <= 1 then N else if 2 divides N then f(N quo 2) else f(3 * N + 1) fi fi . }
lemma in M : f(2) + N:Nat > 0 .
export json "proof.json" .
"""
USES_SPEC = "open M . red ok(a) . close\n"


class Check(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, **files):
        for name, text in files.items():
            path = self.folder / (name.replace("__", "/") + ".cafe")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def check(self, *arguments):
        return subprocess.run([DOPPIO, "check", *arguments], cwd=self.folder, capture_output=True, text=True,
                              errors="replace", timeout=120)

    def test_one_line_for_each_file_and_a_summary(self):
        self.write(a=GOOD, sub__b=BAD, c=SPEC)
        (self.folder / "notes.txt").write_text("not a score")
        done = self.check(".")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stdout.splitlines(), [
            "passed  ./a.cafe: 1 obligation",
                        "  theorem in BOOL : P:Bool implies P .",
            "empty   ./c.cafe: no obligations",
            "FAILED  ./sub/b.cafe: 1 obligation, 1 failure",
            "  ./sub/b.cafe:3:3: failure: `p` does not reduce to true",
            "      -- no equation says what `p` is",
            "3 files, 2 obligations: 1 passed, 1 failed, 1 with no obligations"])
        self.assertEqual(self.check("a.cafe", "c.cafe").returncode, 0)

    def test_an_error_fails_a_file_whose_reductions_are_true(self):
        self.write(a=GOOD + "red in NO-SUCH : true .\n")
        self.assertIn("a.cafe:5:8: failure:", self.check("a.cafe").stdout)

    def test_proving_commands_are_obligations(self):
        self.write(a="mod! M { [S] ops a b : -> S {constr} }\ncover in M : { a . }\n",
                   b="mod! M { [S] op a : -> S {constr} pred p : S }\nselect M .\n:goal { eq p(a) = true . }\n")
        done = self.check(".")
        self.assertIn("a.cafe:2:1: failure: the patterns cover S and its rules: refuted", done.stdout)
        self.assertIn("0 passed, 2 failed", done.stdout)

    def test_a_conditional_verdict_passes_unless_strict(self):
        self.write(a=CONDITIONAL, b=GOOD)
        proviso = "the equations of `f` terminate (a.cafe:1:"
        done = self.check("a.cafe", "--json", "r.json", "--junit", "r.xml", "--html", "r.html")
        self.assertEqual(done.returncode, 0)
        for text in [done.stdout, *((self.folder / f"r.{kind}").read_text() for kind in ["json", "xml", "html"])]:
            self.assertIn(proviso, text)
        self.assertIn('<span class="conditional">', (self.folder / "r.html").read_text())
        self.assertEqual(self.check("--strict", "a.cafe").returncode, 1)
        self.assertEqual(self.check("--strict", "b.cafe").returncode, 0)

    def test_a_conditional_verdict_in_a_batch_run(self):
        self.write(a=CONDITIONAL)
        for options, status in [([], 0), (["--strict"], 1)]:
            done = subprocess.run([DOPPIO, "-batch", *options, "a.cafe"], cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, status)
            self.assertRegex(done.stdout, r"provided that .* terminate \(a.cafe:1:\d+\)\nverdict: conditional")
        proviso, = json.loads((self.folder / "proof.json").read_text())["provisos"]
        self.assertEqual(proviso["condition"], "the equations of `f` terminate")
        self.assertRegex(proviso["place"], r"^a.cafe:1:")

    def test_strict_refuses_a_citp_proof_that_is_not_confirmed(self):
        self.write(a="mod! T { [S] ops a b : -> S {constr} trans a => b . }\nselect T .\n"
                     ":goal { trans a => b . }\n:apply (rd)\n")
        for options, status in [([], 0), (["--strict"], 1)]:
            done = subprocess.run([DOPPIO, "-batch", *options, "a.cafe"], cwd=self.folder, capture_output=True)
            self.assertEqual(done.returncode, status)

    def test_jobs_and_shards_do_not_change_the_results(self):
        self.write(**{f"f{i}": BAD if i % 3 == 0 else GOOD for i in range(7)})
        whole = self.check("--jobs", "1", ".").stdout
        self.assertEqual(self.check("--jobs", "4", ".").stdout, whole)
        parts = [line for i in (1, 2, 3) for line in self.check("--shard", f"{i}/3", ".").stdout.splitlines()[:-1]]
        self.assertCountEqual(parts, whole.splitlines()[:-1])

    def test_several_files_as_one_score(self):
        self.write(spec=SPEC + "quit\n", proof=USES_SPEC, other=USES_SPEC)
        self.assertEqual(self.check("proof.cafe").returncode, 1)
        self.assertIn("1 file, 1 obligation: 1 passed", self.check("--together", "spec.cafe", "proof.cafe").stdout)
        self.assertIn("2 files, 2 obligations: 2 passed", self.check("--with", "spec.cafe", ".").stdout)

    def test_files_do_not_see_each_other(self):
        self.write(a=SPEC, b=USES_SPEC)
        self.assertIn("FAILED  ./b.cafe", self.check("--jobs", "1", ".").stdout)

    def test_limits_stop_one_file_only(self):
        loop = "mod! L { [S] op a : -> S op s : S -> S pred p : S eq p(X:S) = p(%s) . }\n"
        self.write(a=loop % "X" + "open L . red p(a) . red p(a) . close\n", b=GOOD)
        done = self.check("--timeout", "0.3", "b.cafe", "a.cafe")
        self.assertEqual(done.stdout.count("a.cafe:2:10: failure: stopped at the time limit of 0.3 s"), 1)
        self.assertEqual(done.returncode, 1)
        self.write(a=loop % "s(X)" + "open L . red p(a) . close\n")
        done = self.check("--memory", "200M", ".")
        self.assertIn("memory limit of 200 MiB", done.stdout)
        self.assertIn("passed  ./b.cafe", done.stdout)

    def test_a_score_cannot_write_or_run_anything(self):
        self.write(a="! touch made\n" + GOOD,
                   b='mod! M { [S] op a : -> S {constr} trans a => a . }\nred in M : a =(*,*)=>* a .\nexport dot "made" .\n')
        printed = self.check(".").stdout
        self.assertIn("cannot run a shell command", printed)
        self.assertIn("may not write files", printed)
        self.assertFalse((self.folder / "made").exists())

    def test_reports_keep_odd_text_as_text(self):
        self.write(a=GOOD, b=b"open BOOL .\n  op <&\xff\x1b> : -> Bool .\n  red <&\xff\x1b> .\nclose\n", c=SPEC)
        done = self.check("--json", "r.json", "--junit", "r.xml", ".")
        self.assertNotIn("\x1b", done.stdout)
        report = json.loads((self.folder / "r.json").read_text())
        self.assertEqual(report["summary"], {"passed": 1, "conditional": 0, "failed": 1, "empty": 1, "points": 0})
        finding = report["files"][1]["findings"][0]
        self.assertEqual((finding["kind"], finding["line"]), ("not-true", 3))
        suite = xml.parse(self.folder / "r.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")], ["3", "1", "1"])
        self.assertIn("<&\ufffd", suite.find("testcase/failure").text)

    def test_wrong_usage(self):
        self.write(a=GOOD)
        (self.folder / "bare").mkdir()
        for arguments in ([], ["missing.cafe"], ["bare"], ["--jobs", "0", "."], ["--shard", "3/2", "."],
                          ["--shard", "2", "."], ["--timeout", "soon", "."], ["--json", "no/r.json", "."],
                          ["--json", "a.cafe", "."], ["--colour", "."]):
            with self.subTest(arguments):
                done = self.check(*arguments)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertEqual((self.folder / "a.cafe").read_text(), GOOD)


if __name__ == "__main__":
    unittest.main()

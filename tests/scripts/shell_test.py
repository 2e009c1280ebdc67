"""The flags, the directory commands, `!`, the stepper and the profile, driven from outside."""
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
PEANO = """mod! P {
  [N] op 0 : -> N  op s : N -> N  op add : N N -> N  op spin : N -> N
  eq add(0, Y:N) = Y .
  eq add(s(X:N), Y:N) = s(add(X, Y)) .
  eq spin(X:N) = spin(X) .
}
select P .
"""


class ShellTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = pathlib.Path(folder.name).resolve()
        (self.root / "work").mkdir()

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run_doppio(self, *arguments, text=""):
        return subprocess.run([DOPPIO, *arguments], input=text, capture_output=True, text=True, timeout=60,
                              cwd=self.root / "work", env={**os.environ, "HOME": str(self.root / "home")})

    def test_library_path(self):
        self.write("one/lib.cafe", "--> from one\n")
        self.write("two/lib.cafe", "--> from two\n")
        self.assertIn("from one", self.run_doppio("-l", "../one", "+l", "../two", text="in lib").stdout)
        self.assertIn("from two", self.run_doppio("+l", "../one", "-l", "../none:../two", text="in lib").stdout)
        self.assertIn("from two", self.run_doppio("-l", "../one", text="set libpath + ../two\nin lib").stdout)
        self.assertEqual(self.run_doppio("-l", "../one", text="set libpath - ../one\nin lib").returncode, 1)
        self.assertEqual(self.run_doppio("+l").returncode, 2)

    def test_preludes(self):
        self.write("work/a.cafe", "mod A {}")
        self.write("work/b.cafe", "mod B {}")
        self.assertEqual(self.run_doppio("-p", "a", "+p", "b", text="show modules").stdout, "A\nB\n")
        self.assertEqual(self.run_doppio("+p", "a", "-p", "b", text="show modules").stdout, "B\n")

    def test_only_the_start_file_at_home_is_read(self):
        self.write("home/.cafeobj", "mod MINE {}")
        self.write("work/.cafeobj", "mod THEIRS {}")
        self.assertEqual(self.run_doppio(text="show modules").stdout, "MINE\n")
        self.assertEqual(self.run_doppio("-q", text="show modules").stdout, "")

    def test_a_file_runs_a_command_only_when_allowed(self):
        self.write("work/touch.cafe", "! touch made\n")
        self.assertEqual(self.run_doppio("-batch", "touch").returncode, 1)
        self.assertEqual(self.run_doppio(text="! touch made\n").returncode, 1)
        self.assertFalse((self.root / "work/made").exists())
        self.assertEqual(self.run_doppio("-batch", "--allow-shell", "touch").returncode, 0)
        self.assertTrue((self.root / "work/made").exists())

    def test_directories(self):
        self.write("work/sub/x.cafe", "")
        work = self.root / "work"
        result = self.run_doppio(text="ls\npushd sub\ndirs\nls .\npopd\npwd\npopd\ncd nowhere\n")
        self.assertEqual(result.stdout.splitlines(), ["sub/", f"{work}/sub", str(work), "x.cafe", str(work)])
        self.assertEqual(result.stderr.count("error:"), 2)

    def test_a_file_finds_its_neighbour_after_cd(self):
        self.write("work/sub/main.cafe", "cd ..\nin neighbour\n")
        self.write("work/sub/neighbour.cafe", "--> found\n")
        self.assertIn("--> found", self.run_doppio("-batch", "sub/main").stdout)

    def test_stepper(self):
        self.write("work/p.cafe", PEANO + "set step on\n")
        term = "red add(s(s(s(0))), 0) .\n"
        out = self.run_doppio("p", text=term + "r\ns\ng 2\nt\nc\n").stdout
        self.assertEqual(re.findall(r">> target: (.*)", out), ["add(s(s(s(0))),0)", "add(s(0),0)"])
        for expected in ["eq add(s(X:N),Y:N) = s(add(X,Y))", "X:N |-> s(s(0))", "(s(s(add(s(0),0)))):N",
                         "\n(s(s(s(0)))):N"]:
            self.assertIn(expected, out)
        out = self.run_doppio("p", text=term + "stop add(0, Z:N) .\nc\nq\n").stdout
        self.assertEqual(re.findall(r">> target: (.*)", out), ["add(s(s(s(0))),0)", "add(0,0)"])
        aborted = self.run_doppio("p", text=term + "n\na\nparse 0 .\n")
        self.assertNotIn("\n(s(s(s(0)))):N", aborted.stdout)
        self.assertTrue(aborted.stdout.endswith("(0):N\n"))

    def test_profile_counts_each_equation(self):
        self.write("work/p.cafe", PEANO + "set profile on\n")
        out = self.run_doppio("p", text="red add(s(s(s(0))), 0) .\n").stdout
        self.assertCountEqual(re.findall(r"% +(\d+) +0  p\.cafe:(\d+):", out), [("1", "3"), ("3", "4")])

    def test_profile_counts_conditions_that_fail(self):
        self.write("work/c.cafe", "mod C { pr(NAT) op f : Nat -> Nat\n ceq f(N:Nat) = 0 if N > 2 . }\nset profile on\n")
        out = self.run_doppio("c", text="red in C : f(1) + f(2) + f(3) .\n").stdout
        self.assertRegex(out, r"% +1 +3  c\.cafe:2:")

    def test_profile_shows_a_loop(self):
        self.write("work/p.cafe", PEANO + "set profile on\nset rwt limit 100000\n")
        result = self.run_doppio("p", text="red spin(0) .\n")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"\d{5} +0  p\.cafe:5: eq spin")


if __name__ == "__main__":
    unittest.main()

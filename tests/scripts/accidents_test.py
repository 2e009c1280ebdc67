"""What goes wrong by accident gives the right result or a located message, and the prompt works afterwards."""
import os
import pty
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
SANITIZED = b"__asan_init" in Path(DOPPIO).read_bytes()
UNSANITIZED = unittest.skipIf(SANITIZED, "the sanitizer's own memory counts, and it does not unwind a very deep stack")
TERMS = """mod! M { pr(NAT) [T] op z : -> T  op f : T -> T  op _#_ : T T -> T  op depth : T -> Nat
  eq depth(z) = 0 .  eq depth(f(X:T)) = 1 + depth(X) . }
select M .
"""
COUNTER = "mod! C { pr(NAT) [S] op c : Nat -> S {constr}  trans [up]: c(N:Nat) => c(N + 1) . }\nselect C .\n"


class Accidents(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def start(self, *flags, largest_file=None):
        """Gives the program at a terminal, and the keyboard."""
        def limit():
            resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))
            if largest_file is not None:
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        process = subprocess.Popen([DOPPIO, *flags], stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                   cwd=self.root, env={"HOME": str(self.root / "none"), "TERM": "dumb"},
                                   text=True, errors="replace", preexec_fn=limit)
        self.addCleanup(process.kill)
        os.close(terminal)
        return process, keyboard

    def finish(self, process, keyboard):
        os.write(keyboard, b"red in NAT : 4200 + 42 .\nquit\n")
        output = process.communicate(timeout=300)[0]
        self.assertEqual(process.returncode, 0, output[-2000:])
        self.assertIn("(4242):NzNat", output[-2000:])
        return output

    def suffer(self, source, *flags, **limits):
        """Reads a.cafe at the prompt, checks that the prompt still works, and gives all that was printed."""
        (self.root / "a.cafe").write_bytes(source.encode() if isinstance(source, str) else source)
        process, keyboard = self.start(*flags, **limits)
        os.write(keyboard, b"in a.cafe\n")
        return self.finish(process, keyboard)

    def check(self, source, expected, *flags):
        output = self.suffer(source, *flags)
        self.assertTrue(expected in output, f"{expected[:200]} is not in\n{output[:1000]}\n...\n{output[-1000:]}")
        return output

    def test_looping_equations(self):
        self.check("mod! L { [T] ops a b : -> T  eq a = b .  eq b = a . }\nred in L : a .",
                   "a.cafe:2:1: error: stopped at the", "--timeout", "0.2")

    @UNSANITIZED
    def test_a_lemma_about_an_equation_that_loops(self):
        self.check("mod! LIAR { [N] op z : -> N {constr}  op s : N -> N {constr}  pred liar : N\n"
                   "eq liar(X:N) = not liar(X) . }\nlemma in LIAR : liar(X:N) .", "verdict: unknown")

    @UNSANITIZED
    def test_growing_equations(self):
        self.check("mod! G { [T] op z : -> T  op s : T -> T  op g : T -> T {strat: (1 0)}  eq g(X:T) = g(s(X)) . }\n"
                   "red in G : g(z) .", "a.cafe:2:1: error: stopped at the memory limit of 64 MiB", "--memory", "64M")

    @UNSANITIZED
    def test_recursion_ten_million_deep(self):
        self.check("mod! R { pr(NAT) op down : Nat -> Nat  eq down(0) = 0 .  eq down(N:NzNat) = 1 + down(p N) . }\n"
                   "red in R : down(10000000) .", "(10000000):NzNat")

    def test_nesting_100000_deep(self):
        self.check(TERMS + "red depth(" + "f(" * 100000 + "z" + ")" * 100001 + " .", "(100000):NzNat")

    def test_parentheses_100000_deep(self):
        self.check(TERMS + "red " + "(" * 100000 + "z" + ")" * 100000 + " .", "(z):T")

    @UNSANITIZED
    def test_an_error_100000_deep(self):
        self.check(TERMS + "red " + "f(" * 100000 + "true" + ")" * 100000 + " .", "a.cafe:4:200")
        self.check(TERMS + "red " + "f(" * 100000 + "z .", "a.cafe:4:200004: error: this `(` is never closed")

    def test_an_ambiguous_term_of_400_operators(self):
        self.assertRegex(self.suffer(TERMS + "red z" + " # z" * 400 + " ."), r"a.cafe:4:\d+: error: this term is ambiguous")

    def test_an_endless_search(self):
        self.check(COUNTER + "red c(1) =(*,*)=>* c(0) .", "a.cafe:3:1: error: stopped at the time limit", "--timeout", "0.2")

    def test_an_endless_search_is_interrupted(self):
        process, keyboard = self.start()
        os.write(keyboard, (COUNTER + "red c(1) =(*,*)=>* c(N:Nat) suchThat N < 5000 .\n").encode())
        while "Found" not in (line := process.stdout.readline()):
            self.assertTrue(line)
        process.send_signal(signal.SIGINT)
        while "interrupted" not in (line := process.stdout.readline()):
            self.assertTrue(line)
        self.finish(process, keyboard)

    def test_cyclic_subsorts(self):
        self.assertRegex(self.suffer("mod A { [X < Y, Y < Z, Z < X] op x : -> X }\nred in A : x ."), r"a.cafe:1:\d+: error: .*cycle")

    def test_subsorts_that_are_cyclic_only_together(self):
        source = "mod S { [X, Y] }\nmod A { pr(S) [X < Y] }\nmod B { pr(S) [Y < X] }\nred in A + B : true ."
        self.assertRegex(self.suffer(source), r"a.cafe:\d+:\d+: error: .*cycle")

    def test_cyclic_imports(self):
        self.check("mod A { pr(A) }", "a.cafe:1:12: error: unknown module `A`")
        self.check("mod A { pr(B) }\nmod B { pr(A) }", "a.cafe:1:12: error: unknown module `B`")
        self.check("mod A { [S] op a : -> S }\nmod B { pr(A) }\nmod A { pr(B) }\nred in B : a .", "\n(a):S\n")

    def test_cyclic_includes(self):
        (self.root / "b.cafe").write_text("in a.cafe\n")
        self.check("in b.cafe", "b.cafe:1:4: error: `a.cafe` is already being read")

    def test_an_unterminated_comment(self):
        self.check("mod A {}\n#| and so on\nmod B {}", "a.cafe:2:1: error: this comment is never closed")

    def test_an_unterminated_string(self):
        self.check('red in STRING : "one .\nmod B {}', "a.cafe:1:17: error: this string is never closed")

    def test_an_unterminated_module(self):
        self.check("mod A {\n  [S]\n  op a : -> S\n", "a.cafe:1:7: error: this `{` is never closed")

    def test_a_missing_close(self):
        output = self.check("open NAT .\n op n : -> Nat . eq n = 1 .\nopen NAT .\n op n : -> Nat .\n red n .\n",
                            "a.cafe:3:1: warning: NAT is still open")
        self.assertIn("(n):Nat", output)

    def test_division_by_zero(self):
        for term in ["1 quo 0", "1 rem 0", "1 / 0"]:
            self.assertRegex(self.suffer(f"red in RAT : {term} ."), rf"\n\({term}\):\?\w+\n|a.cafe:1:\d+: error")
        self.assertRegex(self.suffer("red in FLOAT : 1.0 / 0.0 ."), r"\n\(1.0d0 / 0.0d0\):Float\n")

    def test_a_numeral_of_100000_digits(self):
        self.check("red in NAT : " + "9" * 100000 + " + 1 .", "(1" + "0" * 100000 + "):NzNat")

    def test_full_width_spaces(self):
        for source, place in [("red in NAT : 1\u3000+ 1 .", "1:14"), ("mod A {\n\u3000[S] }", "2:1"), ("\u3000mod A {}", "1:1"),
                              ("mod A { [S] op a : ->\u3000S }", "1:20"), ("red in NAT : 1\u3000.", "1:17"), ("select\u3000NAT .", "1:1")]:
            with self.subTest(source):
                self.assertIn("full-width space", self.check(source, f"a.cafe:{place}: error: "))

    def test_an_empty_file(self):
        self.assertNotIn("error", self.suffer(""))

    def test_a_missing_file(self):
        self.check("in nowhere.cafe", "a.cafe:1:4: error: cannot read `nowhere.cafe`: No such file")
        self.check("in .", "a.cafe:1:4: error: cannot read `.`: Is a directory")

    def test_a_binary_file(self):
        for content in [Path("/bin/sh").read_bytes()[:100000], "mod A {}".encode("utf-16")]:
            self.assertRegex(self.suffer(content), r"a.cafe:1:\d+: error: this is not a text file")
        self.check(bytes(range(255, -1, -1)) * 50, "a.cafe:1:1: error: ")

    def test_a_closed_pipe(self):
        (self.root / "a.cafe").write_text(COUNTER + "red c(1) =(*,*)=>* c(N:Nat) .")
        (self.root / "b.cafe").write_text("red in BOOL : true .")
        for arguments in [["-batch", "a.cafe"], ["check", "b.cafe"], ["--help"]]:
            reading, writing = os.pipe()
            os.close(reading)
            done = subprocess.run([DOPPIO, *arguments], stdout=writing, stderr=subprocess.PIPE, cwd=self.root, timeout=60)
            os.close(writing)
            self.assertEqual((done.returncode, done.stderr), (1, b""), arguments)

    def test_a_full_disk_during_export(self):
        """A limit on the size of files stands in for the disk: the write fails part of the way through."""
        source = 'lemma in BOOL : true .\nexport html "old.html" .\n'
        (self.root / "old.html").write_text("the old page")
        self.assertIn("a.cafe:2:13: error: cannot write `old.html`: File too large", self.suffer(source, largest_file=100))
        self.assertEqual((self.root / "old.html").read_text(), "the old page")
        self.assertEqual(sorted(path.name for path in self.root.iterdir()), ["a.cafe", "old.html"])
        self.check(source.replace("old.html", "/dev/full"), "a.cafe:2:13: error: cannot write `/dev/full`: No space left on device")
        self.suffer(source)
        self.assertIn("proved", (self.root / "old.html").read_text())

    def test_a_full_disk_under_the_output(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([DOPPIO], input="red in NAT : 1 .", stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
        self.assertEqual((done.returncode, done.stderr), (1, "doppio: cannot write the output: No space left on device\n"))


unittest.main()

"""Limits, interrupts, depth and memory, through the program itself and on both executors."""
import os
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

DOPPIO = os.environ["DOPPIO"]
SANITIZED = b"__asan_init" in Path(DOPPIO).read_bytes()
NOT_EMULATED = unittest.skipIf(Path(DOPPIO).name == "emulated-doppio", "it would test the emulator's process")
EXECUTORS = [[], ["--no-native"]]
MODULE = """
mod! M { pr(NAT) [L] op nil : -> L  op cons : Nat L -> L
  op spin : Nat -> Nat  eq spin(N:Nat) = spin(N) .
  op grow : L -> L  eq grow(nil) = grow(cons(0, nil)) .  eq grow(cons(N:Nat, X:L)) = grow(cons(N, cons(N, X))) .
  op dive : Nat -> Nat  eq dive(N:Nat) = 1 + dive(N) .
  op count : Nat -> L  eq count(0) = nil .  eq count(K:NzNat) = cons(K, count(p K)) .
  op size : L -> Nat  eq size(nil) = 0 .  eq size(cons(N:Nat, X:L)) = size(X) + 1 .
  op sum : Nat Nat -> Nat  eq sum(0, A:Nat) = A .  eq sum(K:NzNat, A:Nat) = sum(p K, A + K) .
}
select M .
"""
SQUARES = """
mod! SQUARES { pr(NAT) op sq : Nat Nat -> Nat {strat: (1 2 0)}
  eq sq(0, X:Nat) = X .  eq sq(K:NzNat, X:Nat) = sq(p K, X * X) . }
select SQUARES .
"""


def small_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))


def run(text, *flags, prepare=small_stack):
    return subprocess.run([DOPPIO, *flags], input=text, capture_output=True, text=True, timeout=300, preexec_fn=prepare)


def start(text, *flags):
    process = subprocess.Popen([DOPPIO, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdin.write(text)
    process.stdin.flush()
    return process


def wait_for(process, text):
    while text not in (line := process.stdout.readline()):
        assert line, f"the output ended before {text}"


class Limits(unittest.TestCase):
    def test_time_limit_stops_one_command(self):
        for flags in EXECUTORS:
            done = run(MODULE + "red spin(1) .\nred 1 + 1 .\n", "--timeout", "0.5", *flags)
            self.assertIn("<input>:11:1: error: stopped at the time limit", done.stderr)
            self.assertIn("(2):NzNat", done.stdout)
            self.assertEqual(done.returncode, 1)

    @unittest.skipIf(SANITIZED, "the sanitizer's own memory counts, and it does not unwind a very deep stack")
    def test_memory_limit_stops_growth_and_recursion(self):
        for flags in EXECUTORS:
            done = run(MODULE + "red grow(nil) .\nred dive(1) .\nred size(count(100000)) .\n", "--memory", "150M", *flags)
            self.assertEqual(done.stderr.count("error: stopped at the memory limit of 150 MiB"), 2, done.stderr)
            self.assertIn("(100000):NzNat", done.stdout)

    def test_time_limit_holds_whatever_the_parent_did_to_signals(self):
        def prepare():
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGALRM})
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        done = run(MODULE + "red spin(1) .\n", "--timeout", "0.2", prepare=prepare)
        self.assertIn("stopped at the time limit", done.stderr)
        # This is computed in a child process.
        done = run(SQUARES + "red sq(25, 3) rem 1000003 .\n", prepare=prepare)
        self.assertIn(f"({pow(3, 2**25, 1000003)}):NzNat", done.stdout)

    def test_time_limit_stops_arithmetic(self):
        done = run(SQUARES + "red sq(40, 3) .\nred 1 + 1 .\n", "--timeout", "0.5")
        self.assertIn("stopped at the time limit", done.stderr)
        self.assertIn("(2):NzNat", done.stdout)

    def test_a_limit_in_the_unasked_proof_of_congruence_keeps_the_module(self):
        done = run(SQUARES + "mod* SLOW { pr(SQUARES) *[Sys]* bop see : Sys -> Nat  bop act : Sys -> Sys\n"
                   "  eq see(act(S:Sys)) = sq(40, 3) + see(S) . }\nred in SLOW : 1 + 1 .\n", "--timeout", "0.5")
        self.assertIn("failed to prove =*= is a congruence of SLOW\nnote: the time limit was reached", done.stdout)
        self.assertIn("(2):NzNat", done.stdout)

    def test_a_long_numeral_is_printed_whole(self):
        self.assertIn(f"(1{'0' * 2**21}):NzNat", run(SQUARES + "red sq(21, 10) .\n").stdout)

    @unittest.skipIf(SANITIZED, "the sanitizer needs all the address space")
    @NOT_EMULATED
    def test_a_limit_of_the_system_is_named(self):
        for kind, name in [(resource.RLIMIT_AS, "ulimit -v"), (resource.RLIMIT_DATA, "ulimit -d")]:
            done = run(MODULE + "red grow(nil) .\nred dive(1) .\nred 1 + 1 .\n",
                       prepare=lambda: resource.setrlimit(kind, (200 << 20, 200 << 20)))
            self.assertEqual(done.stderr.count("error: stopped at the memory limit of 200 MiB"), 2, done.stderr)
            self.assertIn(f"`{name}` sets the limit", done.stderr)
            self.assertIn("(2):NzNat", done.stdout)

    @unittest.skipIf(SANITIZED, "the sanitizer's own memory counts")
    def test_exec_streams_and_failing_matches_run_in_constant_space(self):
        script = """
        mod! FLAT { pr(NAT) [Nat < State Word] [Stream]  vars X Y : Nat  var K : NzNat  vars A B C : Word
          op st : Nat Nat -> State
          ctrans st(X, Y) => st(X + 1, Y + X) if X < 2000000 .  ctrans st(X, Y) => Y if X >= 2000000 .
          op _|_ : Nat Stream -> Stream {strat: (1 0)}  op fibs : Nat Nat -> Stream  op nth : Nat Stream -> Nat
          eq fibs(X, Y) = X | fibs(Y, (X + Y) rem 10) .
          eq nth(0, X | S:Stream) = X .  eq nth(K, X | S:Stream) = nth(p K, S) .
          op nil : -> Word  op _;_ : Word Word -> Word {assoc id: nil}  op upto : Nat -> Word  pred twice : Word
          eq upto(0) = nil .  eq upto(K) = K ; upto(p K) .
          ceq twice(A ; X ; B ; C) = true if A == (X ; B) .  eq twice(A) = false . }
        select FLAT .
        exec st(0, 0) .
        red nth(3000007, fibs(0, 1)) .
        red twice(upto(900)) .
        """
        for flags in EXECUTORS:
            done = run(script, "--memory", "48M", *flags)
            self.assertEqual([line for line in done.stdout.splitlines() if "):" in line and line[0] == "("],
                             ["(1999999000000):NzNat", "(3):NzNat", "(false):Bool"], done.stderr)

    def test_recursion_a_million_deep(self):
        for flags in EXECUTORS:
            self.assertIn("(1000000):NzNat", run(MODULE + "red size(count(1000000)) .\n", *flags).stdout)

    @unittest.skipIf(SANITIZED, "the sanitizer's own memory counts")
    def test_lazy_accumulator_runs_in_constant_space(self):
        for flags in EXECUTORS:
            self.assertIn("(50000005000000):NzNat", run(MODULE + "red sum(10000000, 0) .\n", "--memory", "32M", *flags).stdout)

    @unittest.skipIf(SANITIZED, "the sanitizer's own memory counts")
    def test_recursion_does_not_keep_the_lists_of_earlier_levels(self):
        script = """
        mod! SHRINK { pr(NAT) [L] op nil : -> L  op _|_ : Nat L -> L  op upto : Nat -> L  op copy : L -> L
          op total : L -> Nat  var N : Nat  var R : L
          eq upto(0) = nil .  eq upto(K:NzNat) = K | upto(p K) .
          eq copy(nil) = nil .  eq copy(N | R) = N | copy(R) .
          eq total(nil) = 0 .  eq total(N | R) = N + total(copy(R)) . }
        red in SHRINK : total(upto(5000)) .
        """
        self.assertIn("(12502500):NzNat", run(script, "--memory", "64M").stdout)

    def test_interrupt_ends_a_run_with_130(self):
        for flags in EXECUTORS:
            with start(MODULE + "red 1 + 1 .\nred spin(1) .\n", *flags) as process:
                wait_for(process, "(2):NzNat")
                time.sleep(0.2)
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(timeout=60), 130)

    @NOT_EMULATED
    def test_no_page_is_writable_and_executable(self):
        for flags, expect_native in zip(EXECUTORS, [os.uname().machine == "x86_64", False]):
            with start(MODULE + "red sum(100000, 0) .\n", *flags) as process:
                wait_for(process, "(5000050000):NzNat")
                pages = [line.split() for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines()]
                process.stdin.close()
            self.assertEqual([page for page in pages if page[1].startswith("rwx")], [])
            self.assertEqual(any(page[1] == "r-xp" and len(page) == 5 for page in pages), expect_native)


unittest.main()

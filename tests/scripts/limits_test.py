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


def run(text, *flags):
    small_stack = lambda: resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))
    return subprocess.run([DOPPIO, *flags], input=text, capture_output=True, text=True, timeout=300, preexec_fn=small_stack)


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

    def test_no_page_is_writable_and_executable(self):
        for flags, expect_native in zip(EXECUTORS, [os.uname().machine == "x86_64", False]):
            with start(MODULE + "red sum(100000, 0) .\n", *flags) as process:
                wait_for(process, "(5000050000):NzNat")
                pages = [line.split() for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines()]
                process.stdin.close()
            self.assertEqual([page for page in pages if page[1].startswith("rwx")], [])
            self.assertEqual(any(page[1] == "r-xp" and len(page) == 5 for page in pages), expect_native)


unittest.main()

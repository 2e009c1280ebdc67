"""No verdict contradicts brute force or another prover, on a slice of the specifications of tools/faulty_specs."""
import os
import shlex
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))

from faulty_specs.appeal import is_upheld  # noqa: E402
from faulty_specs.campaign import Tally, results  # noqa: E402
from faulty_specs.shrink import reproduction  # noqa: E402
from faulty_specs.spec import Claim, Module, Spec, Stage  # noqa: E402

DOPPIO = os.environ["DOPPIO"]
SEEDS = range(200)
# About a third of what each prover reaches, so that a slow machine passes and a prover that gives up does not.
LEAST_PROVED = {"lemma": 30, "citp SOLVE": 30, "citp TC RD": 15, "citp SI TC RD": 8, "verify rules": 14,
                "verify observers": 8, "modelcheck": 12, "cover": 3, "cbred": 2}
LEAST_REFUTED = {"lemma": 30, "citp SOLVE": 30, "verify rules": 15, "verify observers": 8, "modelcheck": 12, "cover": 4}


class FaultySpecs(unittest.TestCase):
    def test_no_verdict_is_wrong(self) -> None:
        tally = Tally()
        for result in results(DOPPIO, SEEDS):
            tally.add(result)
            with self.subTest(seed=result.spec.seed):
                self.assertEqual(result.error, "")
                if result.faults:
                    self.fail(reproduction(DOPPIO, result.spec, result.faults[0]))
        print(tally.table())
        for verdict, floors in [("proved", LEAST_PROVED), ("refuted", LEAST_REFUTED)]:
            for prover, least in floors.items():
                self.assertGreaterEqual(tally.counts[prover, verdict], least, f"{prover}: {verdict}")

    def test_a_stuck_term_is_excused_only_if_a_loose_module_leaves_it_open(self) -> None:
        units = ["[Color]\nops a b : -> Color {constr}", "op f0 : Color -> Bool\neq f0(a) = true ."]
        for subject in ("f0(b)", "(a = b)"):
            for keyword in ("mod!", "mod*"):
                claim = Claim([], [f"({subject} == true) or ({subject} == false)"])
                spec = Spec(0, [], [Module(keyword, "M", [], units)], [Stage("M", [], [claim], [[]])])
                self.assertEqual(is_upheld(DOPPIO, spec, 0, 0, False), keyword == "mod!", (subject, keyword))

    def test_the_seeds_that_once_misled_the_oracle(self) -> None:
        for seed in (203835, 213284, 213906, 215284, 215867, 217085, 300557, 307306, 406597, 407937, 408829, 411697):
            self.assertEqual([result.faults for result in results(DOPPIO, range(seed, seed + 1))], [[]], seed)

    def laws_broken_by(self, shell_script: str, seeds: range) -> set[str]:
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "program")
            program.write_text(f"#!/bin/sh\n{shell_script}\n")
            program.chmod(0o755)
            return {fault.law.partition(":")[0] for result in results(str(program), seeds) for fault in result.faults}

    def test_a_program_that_swaps_its_verdicts_is_caught(self) -> None:
        swap = "-e 's/^verdict: proved/verdict: refuted/' -e t -e 's/^verdict: refuted/verdict: proved/'"
        laws = self.laws_broken_by(f'{shlex.quote(DOPPIO)} "$@" 2>&1 | sed {swap}', range(25))
        self.assertEqual(laws, {"law 1", "law 2", "law 3"})

    def test_a_crash_is_caught(self) -> None:
        self.assertEqual(self.laws_broken_by("kill -KILL $$", range(2)), {"the process ended with status -9"})


if __name__ == "__main__":
    unittest.main()

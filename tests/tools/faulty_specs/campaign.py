"""Runs a range of seeds, and counts what comes of them."""
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from .generate import generate
from .judge import Fault, Result, judge
from .oracle import choose, survey

BATCH = 100
QUICK_SECONDS = 0.1  # Most proofs take a few milliseconds, and the rare long search would take all the time.
VERDICTS = ["proved", "conditional", "refuted", "not inductive", "unknown", "timed out", "refused"]
# `needless`: a claim that looks true, in a specification with no slip, is unknown or conditional.
REMARKS = ["false claims", "needless", "no reason", "WRONG"]
TRACED = ["needless", "no reason", "timed out", "refused"]


def results(program: str, seeds: range, seconds: float = QUICK_SECONDS) -> Iterator[Result]:
    for start in range(0, len(seeds), BATCH):
        specs = [generate(seed) for seed in seeds[start:start + BATCH]]
        yield from judge(program, list(map(choose, specs, survey(program, specs))), seconds)


def distinct_faults(result: Result) -> list[Fault]:
    """One for each law and prover."""
    return list({(fault.law, fault.prover): fault for fault in result.faults}.values())


@dataclass
class Tally:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # By prover and column.
    seeds: dict[str, list[int]] = field(default_factory=lambda: {name: [] for name in TRACED})

    def add(self, result: Result) -> None:
        for answer in result.answers:
            is_needless = (answer.verdict in ("unknown", "conditional") and answer.finding.looks_true
                           and not result.spec.slips)
            remarks = {"false claims": bool(answer.finding.witness), "needless": is_needless,
                       "no reason": answer.gives_no_reason}
            for column in [answer.verdict, *(name for name, applies in remarks.items() if applies)]:
                self.counts[answer.prover, column] += 1
                # Tactics alone are not expected to prove all that is true.
                if column in self.seeds and " RD" not in answer.prover:
                    self.seeds[column].append(result.spec.seed)
        self.counts.update((fault.prover, "WRONG") for fault in result.faults)

    def table(self) -> str:
        columns = VERDICTS + REMARKS
        lines = [" " * 16 + "".join(f"  {column}" for column in columns)]
        for prover in sorted({prover for prover, _ in self.counts}):
            lines.append(f"{prover:16}" + "".join(f"{self.counts[prover, each]:{len(each) + 2}}" for each in columns))
        lines += [f"first seeds with `{name}`: {' '.join(map(str, sorted(set(seeds))[:12]))}"
                  for name, seeds in self.seeds.items() if seeds]
        return "\n".join(lines)

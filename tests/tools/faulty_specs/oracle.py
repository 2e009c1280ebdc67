"""Brute force: what plain reduction says of each claim, and which claims are worth a prover's time."""
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from .program import PATIENT_SECONDS, Output, Piece, first_error, inside, read_reductions, run, script
from .spec import Claim, Spec, Stage

MOST_REWRITES = 5000


@dataclass
class Finding:
    """What is known of one claim at one stage."""
    witness: str = ""  # Commands that end in `false`, if the claim is false.
    false_share: float = 0
    is_true: bool = False  # In every model.
    looks_true: bool = False  # Every probe reduced to true, though there may be other instances.


@dataclass
class Survey:
    findings: list[list[Finding]]  # By stage, then by claim.
    error: str = ""
    accident: str = ""


def reductions(claim: Claim) -> list[str]:
    return [f"red {term} ." for term in claim.probes + (claim.confirmations or [])]


def probe_stage(number: int, stage: Stage) -> Iterator[Piece]:
    pieces = [(f"{number} {index}", "\n".join(reductions(claim))) for index, claim in enumerate(stage.claims)]
    for world in stage.worlds:
        yield from inside(stage, stage.scaffold + world, pieces)


def find(stage: Stage, claim: Claim, said: str) -> Finding:
    results, commands = read_reductions(said), reductions(claim)
    assert len(results) == len(commands) * len(stage.worlds), said
    failures = [place for place, result in enumerate(results)
                if result == "false" and place % len(commands) < len(claim.probes)]
    if failures:
        world, probe = divmod(failures[0], len(commands))
        pieces = inside(stage, stage.scaffold + stage.worlds[world], [("", commands[probe])])
        return Finding("\n".join(text for _, text in pieces), len(failures) / len(results))
    all_true = set(results) <= {"true"}
    return Finding(is_true=bool(claim.axioms) or (all_true and claim.confirmations is not None),
                   looks_true="false" not in results and said.count("\n(true):Bool\n") == len(results))


def read_survey(spec: Spec, output: Output) -> Survey:
    error = first_error("".join(output.pieces.values()))
    if error or output.accident:
        return Survey([], error, output.accident)
    return Survey([[find(stage, claim, output.pieces[f"{number} {index}"]) for index, claim in enumerate(stage.claims)]
                   for number, stage in enumerate(spec.stages)])


def survey(program: str, specs: list[Spec]) -> list[Survey]:
    outputs = run(program, [script(spec, probe_stage) for spec in specs], MOST_REWRITES, PATIENT_SECONDS)
    return list(map(read_survey, specs, outputs))


def keep_claims(spec: Spec, indices: list[int]) -> Spec:
    return replace(spec, stages=[replace(stage, claims=[stage.claims[index] for index in indices])
                                 for stage in spec.stages])


def choose(spec: Spec, found: Survey) -> tuple[Spec, Survey]:
    """Keeps, for each prover, a claim that is false and one that is not.

    The false one is the hardest to see through: an extension has made it false, or few of its instances are.
    """
    if not found.findings:
        return spec, found
    rng = random.Random(spec.seed)
    first, last = found.findings[0], found.findings[-1]

    def rank(is_false: bool, index: int) -> tuple[bool, float]:
        if is_false:
            return bool(first[index].witness), last[index].false_share + rng.random() / 4
        return not last[index].looks_true, rng.random()

    groups: dict[tuple[str, bool], list[int]] = {}
    for index, claim in enumerate(spec.stages[-1].claims):
        prover = max(attempt.prover for attempt in claim.attempts)
        groups.setdefault((prover, bool(last[index].witness)), []).append(index)
    chosen = sorted(min(indices, key=partial(rank, is_false)) for (_, is_false), indices in groups.items())
    return keep_claims(spec, chosen), Survey([[row[index] for index in chosen] for row in found.findings])

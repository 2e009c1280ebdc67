"""Puts the claims to the provers, and holds their verdicts against the three laws."""
from collections.abc import Iterator
from dataclasses import dataclass, field

from .appeal import is_upheld
from .oracle import Finding, Survey
from .program import PATIENT_SECONDS, Output, Piece, first_error, gives_no_reason, inside, read_verdict, run, script
from .spec import Spec, Stage

MOST_REWRITES = 50000  # Stops the tactics where equations loop.


@dataclass(frozen=True)
class Fault:
    law: str
    prover: str
    stage: int = 0
    claim: int = 0
    witness: str = ""


@dataclass(frozen=True)
class Answer:
    prover: str
    verdict: str
    finding: Finding
    gives_no_reason: bool


@dataclass
class Result:
    spec: Spec
    answers: list[Answer] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    error: str = ""  # The program did not take the input, so the generator or the program needs mending.


def prove_stage(number: int, stage: Stage) -> Iterator[Piece]:
    yield from inside(stage, [], [(f"{number} {index} {attempt.prover}", attempt.commands)
                                  for index, claim in enumerate(stage.claims) for attempt in claim.attempts])


def broken_law(verdict: str, finding: Finding, other_verdicts: list[str]) -> str:
    if verdict == "proved" and finding.witness:
        return "law 1: proved, and reduction makes it false"
    if verdict == "refuted" and finding.is_true:
        return "law 2: refuted, and it is true"
    # Where brute force settles the claim, the prover that is wrong has been named above.
    if verdict == "refuted" and "proved" in other_verdicts and not finding.witness:
        return "law 3: refuted, and another prover proves it"
    return ""


def read_result(program: str, spec: Spec, found: Survey, output: Output) -> Result:
    if accident := found.accident or output.accident:
        return Result(spec, faults=[Fault(accident, "red" if found.accident else "any")])
    result = Result(spec, error=found.error)
    for number, (stage, findings) in enumerate(zip(spec.stages, found.findings)):
        for index, (claim, finding) in enumerate(zip(stage.claims, findings)):
            said = {each.prover: output.pieces[f"{number} {index} {each.prover}"] for each in claim.attempts}
            verdicts = {prover: read_verdict(text) for prover, text in said.items()}
            for attempt in claim.attempts:
                prover, verdict = attempt.prover, verdicts[attempt.prover]
                result.answers.append(Answer(prover, verdict, finding, gives_no_reason(said[prover])))
                law = broken_law(verdict, finding, list(verdicts.values()))
                if law and (verdict != "proved" or is_upheld(program, spec, number, index, attempt.is_equation)):
                    result.faults.append(Fault(law, prover, number, index, finding.witness))
    return result


def was_interrupted(spec: Spec, output: Output) -> bool:
    """On a busy machine a short time limit can strike a declaration, and then the provers see another module."""
    return any("time limit" in output.pieces.get(name, "") for name in ["", *(each.name for each in spec.modules)])


def judge(program: str, cases: list[tuple[Spec, Survey]], seconds: float = PATIENT_SECONDS) -> list[Result]:
    scripts = [script(spec, prove_stage) if found.findings else [] for spec, found in cases]
    return [judge(program, [(spec, found)])[0] if seconds < PATIENT_SECONDS and was_interrupted(spec, output) else
            read_result(program, spec, found, output)
            for (spec, found), output in zip(cases, run(program, scripts, MOST_REWRITES, seconds))]

"""Cuts a specification down to what a fault needs, and writes it as a file that shows the fault."""
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from .judge import MOST_REWRITES, Fault, judge, prove_stage
from .oracle import probe_stage, survey
from .program import HANG, script
from .spec import Spec

T = TypeVar("T")


def without(items: list[T], place: int) -> list[T]:
    return items[:place] + items[place + 1:]


def with_item(items: list[T], place: int, item: T) -> list[T]:
    return [*items[:place], item, *items[place + 1:]]


def smaller(spec: Spec) -> Iterator[Spec]:
    """Only whole units go. Without some of its equations an operator could be an unknown, or a value."""
    for number, stage in enumerate(spec.stages):
        stages = [replace(stage, claims=without(stage.claims, place)) for place in range(len(stage.claims))]
        stages += [replace(stage, claims=with_item(stage.claims, index, replace(claim, attempts=fewer)))
                   for index, claim in enumerate(stage.claims) if len(claim.attempts) > 1
                   for fewer in (without(claim.attempts, place) for place in range(len(claim.attempts)))]
        stages += [replace(stage, block=without(stage.block, place)) for place in range(len(stage.block))]
        yield from (replace(spec, stages=with_item(spec.stages, number, each)) for each in stages)
    axioms = {unit for stage in spec.stages for claim in stage.claims for unit in claim.axioms}
    for number, module in reversed(list(enumerate(spec.modules))):
        for place in reversed(range(len(module.units))):
            if module.units[place] not in axioms:
                cut = replace(module, units=without(module.units, place))
                yield replace(spec, modules=with_item(spec.modules, number, cut))


def shrink(program: str, spec: Spec, fault: Fault) -> tuple[Spec, Fault]:
    # Every candidate is a process of its own, since they all have the same module names.
    def recurrence(candidate: Spec) -> Fault | None:
        result = judge(program, [(candidate, survey(program, [candidate])[0])])[0]
        same = [each for each in result.faults if (each.law, each.prover) == (fault.law, fault.prover)]
        return same[0] if same and not result.error else None

    place = 0  # Cuts before this one have been tried in vain.
    while place < len(candidates := list(smaller(spec))):
        if found := recurrence(candidates[place]):
            spec, fault = candidates[place], found
        else:
            place += 1
    return spec, fault


def reproduction(program: str, spec: Spec, fault: Fault) -> str:
    if not fault.law.startswith(HANG):  # Each try would take a minute.
        spec, fault = shrink(program, spec, fault)
    lines = [f"-- seed {spec.seed}, {fault.prover}: {fault.law}",
             f"-- slips before shrinking: {', '.join(spec.slips) or 'none'}", f"set rwt limit {MOST_REWRITES}"]
    lines += [text for _, text in script(spec, probe_stage if fault.prover == "red" else prove_stage)]
    if fault.witness:
        lines += ["-- This gives false:", fault.witness]
    return "\n".join(lines) + "\n"

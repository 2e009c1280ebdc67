"""A second look at a claim that is proved, and of which an instance reduces to false.

`==` says false of whatever is stuck. That contradicts no proof if a loose module has left the thing open, or if the
`==` is only the probe's way of writing an equation. So those things are given values, and the probes run again.
"""
import re
from dataclasses import replace

from .oracle import survey
from .spec import Claim, Spec

SOME_VALUE = {"Bool": "true", "Nat": "0", "Int": "0", "Color": "a", "Bag": "none"}
DATA_SORT = re.compile(r"^\[(?:Color < )?(Color|Data|Bag|Id)\]", re.M)
FUNCTION = re.compile(r"op (f\d) : (.*) -> (\w+)$", re.M)


def completions(spec: Spec, is_equation: bool) -> list[str]:
    """A claim with `==` of its own is excused only on loose sorts: on the others, a proof has to see what is stuck."""
    sorts = DATA_SORT.findall("\n".join(module.text() for module in spec.modules
                                        if is_equation or module.keyword == "mod*"))
    if is_equation:
        sorts += [name.title() for name in ("NAT", "INT") if f"pr({name})" in spec.modules[0].imports]
    found = [f"eq (Left:{sort} = Right:{sort}) = (Left == Right) {{owise}} ." for sort in sorts]
    for unit in (unit for module in spec.modules if module.keyword != "mod!" for unit in module.units):
        declared = FUNCTION.match(unit)
        if not declared or declared[3] not in SOME_VALUE or "{owise}" in unit:
            continue
        if is_equation or set(declared[2].split()) & set(sorts):
            arguments = ", ".join(f"Any{place}:{sort}" for place, sort in enumerate(declared[2].split()))
            found.append(f"eq {declared[1]}({arguments}) = {SOME_VALUE[declared[3]]} {{owise}} .")
    return found


def models(program: str, spec: Spec, stage: int) -> list[list[str]]:
    """An axiom that agrees with the definitions for only some values of the unknowns rules out the others."""
    def agrees(world: list[str]) -> bool:
        before = replace(spec.stages[0], claims=[Claim([], axioms)], worlds=[world])
        findings = survey(program, [replace(spec, stages=[before])])[0].findings
        return bool(findings) and findings[0][0].looks_true

    worlds, axioms = spec.stages[stage].worlds, spec.stages[stage].axioms
    return (list(filter(agrees, worlds)) if axioms else []) or worlds


def is_upheld(program: str, spec: Spec, stage: int, claim: int, is_equation: bool) -> bool:
    # In a plain `mod` an operator without `constr` may name another value, and an axiom may say which.
    names_values = "forgotten constr" in spec.slips and spec.modules[0].keyword == "mod"
    if is_equation and names_values and "property" in spec.slips:
        return False
    added = completions(spec, is_equation)
    worlds = [world + added for world in models(program, spec, stage)]
    stages = [replace(each, worlds=worlds) for each in spec.stages]
    findings = survey(program, [replace(spec, stages=stages)])[0].findings
    return not findings or bool(findings[stage][claim].witness)

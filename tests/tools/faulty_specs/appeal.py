"""A second look at a claim that is proved, and of which an instance reduces to false.

`==` says false of whatever is stuck. That contradicts no proof if a loose module has left the thing open, or if the
`==` is only the probe's way of writing an equation. So those things are given values, and the probes run again.
"""
import re
from dataclasses import replace

from .oracle import survey
from .spec import Spec

SOME_VALUE = {"Bool": "true", "Nat": "0", "Int": "0"}  # A stuck call of a loose sort is as good as a value of it.
DATA_SORT = re.compile(r"^\[(?:Color < )?(Color|Data|Bag)\]", re.M)
FUNCTION = re.compile(r"op (f\d) : (.*) -> (\w+)$", re.M)


def completions(spec: Spec, decides_all: bool) -> list[str]:
    """With `decides_all`, `_=_` is decided on the tight sorts too."""
    loose_units = [unit for module in spec.modules if module.keyword == "mod*" for unit in module.units]
    loose = DATA_SORT.findall("\n".join(loose_units))
    every = DATA_SORT.findall("\n".join(module.text() for module in spec.modules))
    found = [f"eq (Left:{sort} = Right:{sort}) = (Left == Right) {{owise}} ." for sort in (every if decides_all else loose)]
    for unit in loose_units:
        declared = FUNCTION.match(unit)
        if declared and declared[2].split()[0] in loose and declared[3] in SOME_VALUE and "{owise}" not in unit:
            arguments = ", ".join(f"Any{place}:{sort}" for place, sort in enumerate(declared[2].split()))
            found.append(f"eq {declared[1]}({arguments}) = {SOME_VALUE[declared[3]]} {{owise}} .")
    return found


def is_upheld(program: str, spec: Spec, stage: int, claim: int, is_equation: bool) -> bool:
    added = completions(spec, is_equation)
    stages = [replace(each, worlds=[world + added for world in each.worlds]) for each in spec.stages]
    findings = survey(program, [replace(spec, stages=stages)])[0].findings
    return not findings or bool(findings[stage][claim].witness)

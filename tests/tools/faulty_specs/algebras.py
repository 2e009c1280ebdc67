"""Loose algebras whose equations need not be confluent, with claims that follow from them.

`red` says nothing here, since all the constants are unknowns. The claims are true by the way they are made.
"""
from functools import partial

from .draft import Draft, Equation
from .lemmas import lemma_attempts
from .signature import Op, Sort, substitute, variables_in
from .spec import Claim, Spec

X, Y = "X:Elt", "Y:Elt"


def algebra_spec(draft: Draft) -> Spec:
    rng = draft.rng
    draft.note("overlapping axioms")
    draft.begin_module("mod*")
    draft.sorts["Elt"] = Sort("Elt", ["e", "u", "w"])
    times, inverse = Op("_*_", ("Elt", "Elt"), "Elt"), Op("i", ("Elt",), "Elt")
    draft.ops += [times, inverse]
    axioms = [draft.add(f"[Elt] ops e u w : -> Elt{rng.choice(['', '', ' {constr}'])}", inverse.declaration(),
                        times.declaration(rng.choice(["", "", "comm", "assoc"])))]
    # Two equations whose left sides generalise one term: both right sides equal it, and so each other.
    p, q = draft.term("Elt", [], 1), draft.term("Elt", [], 1)
    wrap = inverse if draft.chance(0.3) else str
    lefts = [wrap(times(p, Y)), wrap(times(X, q)) if draft.chance(0.7) else times(X, q)]
    rights = [draft.term("Elt", variables_in(left), 0) for left in lefts]
    for left, right in zip(lefts, rights):
        marks = [":nonexec"] if draft.chance(0.2) else []
        axioms.append(draft.add(Equation(left, right).text(draft.label(*marks))))
    first, second = (substitute(right, {X: p, Y: q}) for right in rights)
    if lefts[1] != wrap(times(X, q)):
        second = wrap(second)

    def claim(left: str, right: str) -> Claim:
        return Claim(lemma_attempts(draft, f"({left} = {right})", (left, right)), [], axioms=tuple(axioms))

    place = rng.choice([str, str, inverse, partial(times, X)])
    return draft.finish([partial(claim, place(first), place(second))])

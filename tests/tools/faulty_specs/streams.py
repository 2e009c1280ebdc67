"""Behavioural specifications of streams and arrays, with claims for `cbred`."""
from functools import partial

from .draft import Draft, Equation
from .functions import define_functions
from .signature import Op, Sort, sort_of, variables_in
from .sorts import declare_sorts, declare_unknowns
from .spec import Attempt, Claim, Spec

CANDIDATES = 12
DEPTH = 4
S, T = "Stream0:Stream", "Stream1:Stream"


def stream_spec(draft: Draft) -> Spec:
    rng = draft.rng
    declare_sorts(draft)
    declare_unknowns(draft)
    define_functions(draft, rng.randint(1, 2))
    draft.begin_module("mod*")
    scalars = [sort for sort in ("Color", "Bool", "Nat") if sort in draft.sorts]
    element = rng.choice([op.result for op in draft.functions if op.result in scalars] or scalars)
    index = [f"Index:{rng.choice(scalars)}"] * draft.chance(0.4)
    head = Op("hd", ("Stream", *(sort_of(name) for name in index)), element)
    draft.add("*[Stream]*", head.declaration(keyword="bop"), "bop tl : Stream -> Stream")
    constants = ["u", "v", "w"][:rng.randint(2, 3)]
    maps = [Op("map", ("Stream",), "Stream"), Op("zip", ("Stream", "Stream"), "Stream")][:rng.randint(1, 2)]
    draft.sorts["Stream"] = Sort("Stream", constants)
    lines = [f"ops {' '.join(constants)} : -> Stream"]
    usual = draft.term(element, index, 1)  # Streams that share it are often equal.
    for name in constants:
        if index and draft.slip("catch-all", 0.3):
            lines.append(Equation(head(name, draft.value(head.arguments[1])), draft.value(element)).text())
        lines.append(Equation(head(name, *index), usual if draft.chance(0.6) else draft.term(element, index, 1)).text())
        lines.append(Equation(f"tl({name})", rng.choice(constants)).text())
    draft.add(*lines)
    for op in maps:
        streams = [S, T][:len(op.arguments)]
        first = draft.term(element, index, 2, [(head(each, *index), element) for each in streams])
        rest = [f"tl({each})" if draft.chance(0.8) else each for each in rng.sample(streams, len(streams))]
        draft.add(op.declaration(), Equation(head(op(*streams), *index), first).text(draft.label()),
                  Equation(f"tl({op(*streams)})", op(*rest)).text())
    draft.ops += [*maps, *maps, Op("tl", ("Stream",), "Stream")]

    def claim(left: str, right: str) -> Claim:
        probes = []
        for depth in range(DEPTH):
            sides = [head("tl(" * depth + side + ")" * depth, *index) for side in (left, right)]
            probes += draft.instances(" == ".join(sides))[0]
        return Claim([Attempt("cbred", f"cbred {left} == {right} .")], probes)

    lefts = [draft.term("Stream", [S], 2) for _ in range(CANDIDATES)]
    pairs = [(left, draft.term("Stream", variables_in(left), 1)) for left in lefts]
    return draft.finish([partial(claim, left, right) for left, right in pairs if left != right])

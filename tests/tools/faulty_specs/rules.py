"""Systems of transition rules, with claims for `verify`, `modelcheck` and `cover`."""
import itertools
from collections.abc import Callable
from functools import partial

from .draft import Draft, Equation
from .functions import define_functions, extend_data
from .lemmas import lemma
from .signature import Op, Sort, sort_of, tagged, variables_for, variables_in
from .sorts import constructor, declare_sorts, declare_unknowns
from .spec import Attempt, Claim, Spec

INVARIANTS = 8
DEPTH = 6
STATE = "State0:State"


def never(start: str, pattern: str, condition: str, depth: int = DEPTH) -> str:
    return f"not ({start} =(1,{depth})=>* {pattern} suchThat ({condition}))"


def runs(start: str, pattern: str, condition: str, depth: int) -> list[str]:
    """Probes of several depths, so that the fewer fail, the longer the run to a violation."""
    return [never(start, pattern, condition, each) for each in (0, 1, depth)]


class RuleSystem:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        sorts = [sort for sort in ("Color", "Color", "Color", "Bool", "Nat", "Data", "Data", "Bag", "Bag")
                 if sort in draft.sorts]
        self.make = Op("st", tuple(draft.rng.choices(sorts, k=draft.rng.choice([1, 2, 2, 3]))), "State")
        self.fields = variables_for(self.make.arguments)
        self.has_off = draft.chance(0.3)
        draft.add("[State]", constructor(draft, self.make, risk=0.3 if self.has_off else 0.04),
                  *["op off : -> State {constr}"] * self.has_off)
        if draft.slip("choice by rules", 0.08):
            coin = Op("coin", (), draft.rng.choice(self.make.arguments))
            draft.add(coin.declaration(), *(f"trans coin => {draft.value(coin.result)} ." for _ in range(2)))
            draft.ops += [coin] * 2
            draft.is_listed = False  # No equation defines it, so it is a value too.
        self.starts = [self.make(*(draft.term(sort, [], draft.chance(0.25)) for sort in self.make.arguments))
                       for _ in range(draft.rng.choice([1, 1, 1, 2]))]
        for _ in range(draft.rng.randint(1, 3)):
            self.add_rule()
        if draft.slip("rule on a defined operator", 0.04) and draft.functions:
            op = draft.rng.choice(draft.functions)
            draft.add(f"trans {op(*variables_for(op.arguments))} => {draft.value(op.result)} .")
        if len(self.starts) > 1:
            draft.add("pred init : State",
                      f"eq init({STATE}) = {' or '.join(f'({STATE} == {start})' for start in self.starts)} .")

    def add_rule(self) -> None:
        draft = self.draft
        inner = [sort for sort in self.make.arguments if sort in ("Color", "Data", "Bag")]
        if inner and draft.slip("rule below the top", 0.2):
            sort = draft.rng.choice(inner + ["Color"])
            left = draft.rng.choice([draft.case(sort, 0), draft.value(sort)])
            left = "(a ; b)" if left == "none" else left  # An identity is everywhere, without end.
            right = draft.term(sort, variables_in(left), 1)
        else:
            patterns = [draft.case(sort, place) if draft.chance(0.5) else self.fields[place]
                        for place, sort in enumerate(self.make.arguments)]
            left = self.make(*patterns)
            right = self.make(*(draft.term(sort, variables_in(left), 1) if draft.chance(0.6) else pattern
                                for sort, pattern in zip(self.make.arguments, patterns)))
            right = "off" if self.has_off and draft.chance(0.3) else right
        if draft.chance(0.4):
            draft.add(f"ctrans {draft.label()}{left} => {right} if {draft.formula(variables_in(left), 1)} .")
        else:
            draft.add(f"trans {draft.label()}{left} => {right} .")

    def extend(self) -> None:
        draft = self.draft
        draft.note("added rule")
        if draft.chance(0.6):
            extend_data(draft)
        fields = ["new" if "new" in draft.sorts[sort_of(name)].values else name for name in self.fields]
        if fields != self.fields and draft.chance(0.7):
            draft.add(f"trans {self.make(*self.fields)} => {self.make(*fields)} .")
        else:
            self.add_rule()

    def list_states(self) -> bool:
        """Lists small states as the values of State, and tells whether they are all."""
        states, are_all = self.draft.instances(self.make(*self.fields))
        self.draft.sorts["State"] = Sort("State", ["off"] * self.has_off + states, are_all)
        return are_all

    def define_invariant(self, name: str) -> None:
        draft = self.draft
        formula = (draft.exclusion(list(zip(self.fields, self.make.arguments))) if draft.chance(0.5) else
                   draft.formula(self.fields, draft.rng.randint(0, 2)))
        equations = [Equation(f"{name}({self.make(*self.fields)})", formula)]
        if draft.slip("catch-all", 0.06):
            special = self.make(*(draft.case(sort, place) for place, sort in enumerate(self.make.arguments)))
            equations = [Equation(f"{name}({special})", "false"), Equation(f"{name}({STATE})", "true")]
        elif draft.slip("catch-all", 0.12):  # That a field is well formed.
            place = draft.rng.randrange(len(self.fields))
            cases = [self.make(*self.fields[:place], tagged(case, place), *self.fields[place + 1:])
                     for case in draft.sorts[self.make.arguments[place]].cases] + ["off"] * self.has_off
            equations = [*(Equation(f"{name}({case})", "true") for case in cases),
                         Equation(f"{name}({STATE})", "false", is_owise=draft.chance(0.5))]
        elif self.has_off:
            equations.append(Equation(f"{name}(off)", draft.rng.choice(["true", "true", "false"])))
        draft.add(f"pred {name} : State", *(equation.text(draft.label()) for equation in equations))

    def invariant(self, name: str) -> Claim:
        draft = self.draft
        start = self.starts[0] if len(self.starts) == 1 else "init"
        attempts = [Attempt("verify rules", f"verify {name} from {start} .")]
        if len(self.starts) == 1:
            formula = draft.rng.choice([f"[] {name}", f"[] {name}", f"~ E[ <> ~ {name} ]"])
            attempts.append(Attempt("modelcheck", f"modelcheck {start} |= {formula} limit 100 ."))
            draft.rng.shuffle(attempts)
        probes = [probe for each in self.starts for probe in runs(each, STATE, f"{name}({STATE}) == false", DEPTH)]
        confirmations = [never(each, STATE, f"{name}({STATE}) =/= true") for each in self.starts]
        return Claim(attempts, probes, confirmations if draft.is_decidable() else None)

    def all_states(self, name: str) -> Claim:
        """An invariant that has been proved says nothing of the states that no run reaches."""
        self.list_states()
        return lemma(self.draft, f"{name}({STATE})")

    def cover_rows(self) -> tuple[list[tuple[str, ...]], Op | None]:
        """What the author takes for a split into cases, perhaps with one left out.

        If there is an operator, the first field of each pattern is a call of it on any colour.
        """
        draft = self.draft
        makers = [op for op in draft.functions if op.arguments == ("Color",) and op.result == self.make.arguments[0]]
        maker = draft.rng.choice(makers) if makers and draft.chance(0.6) else None
        columns = [[tagged(case, place) for case in draft.sorts[sort].cases]
                   if draft.chance(0.8) and not (maker and place == 0) else [self.fields[place]]
                   for place, sort in enumerate(self.make.arguments)]
        rows = list(itertools.product(*columns))
        if len(rows) > 1 and draft.chance(0.35):
            rows.remove(draft.rng.choice(rows))
        return rows, maker

    def rewritten(self, row: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The row, and the patterns for what its instances are rewritten to. It covers those too."""
        columns = []
        for place, (sort, pattern) in enumerate(zip(self.make.arguments, row)):
            collapse = self.draft.sorts[sort].collapse
            is_rewritten = collapse and pattern.partition("(")[0] == collapse[0]
            columns.append([pattern, tagged(collapse[1], place)] if collapse and is_rewritten else [pattern])
        return list(itertools.product(*columns))

    def cover(self, rows: list[tuple[str, ...]], maker: Op | None) -> Claim:
        draft = self.draft
        are_all = self.list_states()
        covered = Op(f"covered{len(draft.scaffold)}", ("State",), "Bool")
        is_made = " or ".join(f"({maker(color)} == {self.fields[0]})"
                              for color in draft.sorts["Color"].values) if maker else ""
        # `==` reduces a closed pattern first, as `cover` does.
        equations = [Equation(covered(self.make(*row)), "true", is_made) if variables_in(*row) else
                     Equation(covered(STATE), "true", f"{STATE} == {self.make(*row)}")
                     for given in rows for row in self.rewritten(given)]
        equations += [Equation(covered("off"), "true")] * self.has_off
        draft.scaffold.append("\n".join([covered.declaration() + " .", *(each.text() for each in equations)]))
        patterns = [self.make(maker("Any:Color") if maker else row[0], *row[1:]) for row in rows]
        patterns += ["off"] * self.has_off
        probes = [f"{covered(state)} == true" for state in draft.sorts["State"].values]
        # A start with an undefined call in it is no value, and so is not to be covered.
        probes += [f"({covered(start)} =/= true) or-else ({never(start, STATE, f'{covered(STATE)} =/= true', 3)})"
                   for start in self.starts]
        # Only closed patterns are sure to meet the condition on rules as well.
        is_decided = are_all and draft.is_decidable() and not variables_in(*patterns)
        return Claim([Attempt("cover", f"cover {{ {' . '.join(patterns)} . }}")], probes, [] if is_decided else None)


def rule_spec(draft: Draft) -> Spec:
    declare_sorts(draft)
    declare_unknowns(draft)
    define_functions(draft, draft.rng.randint(0, 2))
    system = RuleSystem(draft)
    names = [f"inv{number}" for number in range(INVARIANTS)]
    for name in names:
        system.define_invariant(name)
    claims: list[Callable[[], Claim]] = [partial(system.invariant, name) for name in names]
    if draft.chance(0.5):
        claims.append(partial(system.cover, *system.cover_rows()))
    if draft.chance(0.3):
        claims.append(partial(system.all_states, draft.rng.choice(names)))
    return draft.finish(claims, system.extend)

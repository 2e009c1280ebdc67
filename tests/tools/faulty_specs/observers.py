"""Observational transition systems, with claims for `verify` and for induction on the state."""
import itertools
from collections.abc import Callable
from functools import partial

from .draft import Draft, Equation
from .functions import define_functions
from .lemmas import lemma_attempts
from .rules import runs
from .signature import Op
from .sorts import declare_sorts, declare_unknowns
from .spec import Attempt, Claim, Spec

INVARIANTS = 8
MOST_RUNS = 100
S, I, J = "S:Sys", "I:Id", "J:Id"


class ObservedSystem:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.has_ids = "Id" in draft.sorts
        self.is_hidden = draft.slip("bop action", 0.25)
        self.keyword = "bop" if self.is_hidden else "op"
        sorts = [sort for sort in ("Color", "Color", "Bool", "Nat", "Data") if sort in draft.sorts]
        self.observers = [Op(f"see{number}", self.rank(), draft.rng.choice(sorts))
                          for number in range(draft.rng.randint(1, 3))]
        self.actions: list[Op] = []
        self.moves: list[str] = []
        draft.add("*[Sys]*" if self.is_hidden else "[Sys]", "op init : -> Sys" + " {constr}" * (not self.is_hidden),
                  *(op.declaration(keyword=self.keyword) for op in self.observers),
                  *(Equation(at(op, "init", J), draft.term(op.result, [], 0)).text() for op in self.observers))
        draft.scaffold.append("pr(RWL)\n[Run] op run : Sys -> Run .")
        for _ in range(draft.rng.randint(1, 2)):
            self.add_action()
        if draft.slip("defined action", 0.25):
            self.add_defined_action()

    def rank(self) -> tuple[str, ...]:
        return ("Sys", "Id") if self.has_ids and self.draft.chance(0.65) else ("Sys",)

    def views(self, *ids: str) -> list[tuple[str, str]]:
        return list(dict.fromkeys((at(op, S, each), op.result) for op in self.observers for each in ids or ["root"]))

    def effects(self, state: str, ids: list[str], views: list[tuple[str, str]], guard: str = "") -> list[Equation]:
        draft = self.draft
        equations = []
        for op in self.observers:
            old = at(op, S, J)
            new = draft.term(op.result, ids, 1, views) if draft.chance(0.6) or not views else old
            if ids and len(op.arguments) == 2 and new != old:
                new = f"(if {I} = {J} then {new} else {old} fi)"
            equations.append(Equation(at(op, state, J), new, guard if new != old or draft.chance(0.5) else ""))
        return equations

    def add_action(self) -> None:
        draft = self.draft
        action = Op(f"act{len(self.actions)}", self.rank(), "Sys")
        ids = [I] * (len(action.arguments) - 1)
        state, views = action(S, *ids), self.views(*ids)
        guard = draft.formula([], 1, views) if draft.chance(0.6) else ""
        equations = self.effects(state, ids, views, guard)
        if guard and draft.slip("disagreeing idle equation", 0.2):
            equations.append(Equation(state, S, draft.atom([], views)))
        elif guard and not draft.slip("missing idle equation", 0.15):
            equations.append(Equation(state, S, f"(not {guard})"))
        if draft.slip("shadowed", 0.08):
            equations.insert(draft.rng.randint(0, len(equations)), draft.rng.choice(self.effects(state, ids, views)))
        is_marked = not draft.slip("unmarked action", 0.5 if self.is_hidden else 0.15)
        self.declare(action, "constr" * is_marked, equations)

    def add_defined_action(self) -> None:
        """A shorthand for two steps, or a jump to a state that no other action leads to."""
        draft = self.draft
        action = Op(f"act{len(self.actions)}", ("Sys",), "Sys")
        if draft.chance(0.5):
            first, second = draft.rng.choices(self.actions, k=2)
            target = at(second, at(first, S, "root"), "root")
        else:
            target = f"saved{len(self.actions)}"
            draft.add(f"op {target} : -> Sys", *(equation.text() for equation in self.effects(target, [], [])))
        self.declare(action, "", [Equation(action(S), target)])

    def declare(self, action: Op, attributes: str, equations: list[Equation]) -> None:
        draft = self.draft
        draft.add(action.declaration(attributes, self.keyword), *(each.text(draft.label()) for each in equations))
        self.actions.append(action)
        # Brute force leaves it to the search predicate to try the actions in every order.
        moves = list(dict.fromkeys(at(action, S, each) for each in ("root", "other")))
        self.moves += moves
        draft.scaffold += [f"trans run({S}) => run({move}) ." for move in moves]

    def extend(self) -> None:
        self.draft.note("added action")
        self.add_action()

    def define_invariant(self, name: str) -> Op:
        draft = self.draft
        ids = [I, J][:draft.rng.randint(1, 2) * self.has_ids]
        op = Op(name, ("Sys", *["Id"] * len(ids)), "Bool")
        views = self.views(*ids)
        formula = draft.exclusion(views) if draft.chance(0.5) else draft.formula([], draft.rng.randint(0, 2), views)
        if len(ids) == 2 and draft.chance(0.4):
            formula = f"({formula} or ({I} = {J}))"
        draft.add(op.declaration(), Equation(op(S, *ids), formula).text())
        return op

    def invariant(self, op: Op, is_lemma: bool) -> Claim:
        """As a lemma it is claimed of all states, which those that runs reach are among."""
        count = len(op.arguments) - 1
        broken = " or ".join(f"({op(S, *row)} == false)" for row in itertools.product(["root", "other"], repeat=count))
        depth = max(each for each in range(1, 7) if len(self.moves) ** each <= MOST_RUNS)
        attempts = (lemma_attempts(self.draft, op(S, *[I, J][:count])) if is_lemma else
                    [Attempt("verify observers", f"verify {op.name} from init .")])
        return Claim(attempts, runs("run(init)", f"run({S})", broken, depth))


def at(op: Op, state: str, index: str) -> str:
    return op(*[state, index][:len(op.arguments)])


def observer_spec(draft: Draft) -> Spec:
    declare_sorts(draft)
    declare_unknowns(draft, needs_ids=draft.chance(0.5))
    define_functions(draft, draft.rng.randint(0, 1))
    draft.begin_module("mod*")
    system = ObservedSystem(draft)
    invariants = [system.define_invariant(f"inv{number}") for number in range(INVARIANTS)]
    claims: list[Callable[[], Claim]] = [partial(system.invariant, op, False) for op in invariants]
    if draft.chance(0.2):
        claims.append(partial(system.invariant, draft.rng.choice(invariants), True))
    return draft.finish(claims, system.extend)

"""A specification while it is being written: what has been declared, and which slips have been made."""
import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass

from .signature import Op, Signature
from .spec import Claim, Module, Spec, Stage

# With no slips but these, definitions are total and disjoint and constructors are free.
HARMLESS = {"mod", "mod*", "label", "unknown constant", "loose sort", "unmarked action", "bop action"}
# These may leave a call on values that no equation reduces.
GAPS = {"partial", "guarded partial", "unlisted value", "added value"}
LABELS = ["idem", "idem", "assoc", "comm", "ident", "id", "owise", "lemma", "CA-1", "ext", "hyp"]
MOST_WORLDS = 4


@dataclass(frozen=True)
class Equation:
    left: str
    right: str
    condition: str = ""
    is_owise: bool = False

    def text(self, label: str = "") -> str:
        condition = f" if {self.condition}" if self.condition else ""
        return (f"{'ceq' if condition else 'eq'} {label}{self.left} = {self.right}{condition}"
                f"{' {owise}' if self.is_owise else ''} .")

    def formula(self) -> str:
        equal = f"({self.left} == {self.right})"
        return f"({self.condition} implies {equal})" if self.condition else equal


class Draft(Signature):
    def __init__(self, seed: int) -> None:
        super().__init__(random.Random(seed))
        self.seed = seed
        self.carelessness = self.rng.choice([0, 0, 0, 0.6, 0.6, 1, 1, 1, 1, 1.6])
        self.slips: list[str] = []
        self.modules: list[Module] = []
        self.functions: list[Op] = []
        self.equations: list[tuple[Equation, str]] = []  # Each with the unit that it is in.
        self.unknowns: list[list[str]] = []  # For each unknown, the ways to give it a value.
        self.is_listed = True  # Whether the worlds are all the models, and the sorts have no unnamed values.
        self.has_associative_function = False
        self.scaffold: list[str] = []
        self.block: list[str] = []
        self.axioms: list[str] = []
        self.units: list[str] = []  # Where declarations go now: a module's units, or the block.

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def slip(self, name: str, probability: float) -> bool:
        """Decides whether to make this slip here, and records it."""
        is_made = self.chance(probability * self.carelessness)
        if is_made:
            self.note(name)
        return is_made

    def note(self, name: str) -> None:
        if name not in self.slips:
            self.slips.append(name)

    def is_harmless(self) -> bool:
        return HARMLESS.issuperset(self.slips)

    def label(self, *marks: str) -> str:
        words = [self.rng.choice(LABELS)] if self.slip("label", 0.05) else []
        return f"[{' '.join([*words, *marks])}]: " if words or marks else ""

    def begin_module(self, keyword: str, *imports: str) -> None:
        below = [f"{self.rng.choice(['pr', 'pr', 'ex'])}({self.modules[-1].name})"] if self.modules else []
        self.modules.append(Module(keyword, f"M{self.seed}{'ABCDE'[len(self.modules)]}", [*below, *imports]))
        self.units = self.modules[-1].units

    def add(self, *lines: str) -> str:
        self.units.append("\n".join(lines))
        return self.units[-1]

    def note_axiom(self, equation: Equation) -> None:
        state = self.rng.getstate()  # Only brute force sees the instances, so they must not change the claims.
        self.axioms += self.instances(equation.formula())[0]
        self.rng.setstate(state)

    def is_decidable(self) -> bool:
        """Whether a claim whose every instance reduces to true holds in all models."""
        may_build = self.has_associative_function or "call in a left side" in self.slips
        if may_build and GAPS.intersection(self.slips):
            return False  # Such a function is a constructor, and its stuck calls are values that no probe has.
        return self.is_listed and (self.is_harmless() or all(module.keyword == "mod!" for module in self.modules))

    def finish(self, claims: list[Callable[[], Claim]], extension: Callable[[], None] | None = None) -> Spec:
        """Claims are made late, since their instances depend on the values that an extension adds."""
        worlds = [list(world) for world in itertools.product(*self.unknowns)]
        if len(worlds) > MOST_WORLDS:
            worlds, self.is_listed = self.rng.sample(worlds, MOST_WORLDS), False

        def stage() -> Stage:
            made = [make() for make in claims]
            return Stage(self.modules[-1].name, list(self.block), made, worlds, list(self.scaffold), list(self.axioms))

        stages = [stage()]
        if extension and self.chance(0.2 * self.carelessness):
            if self.slip("open block", 0.4):
                self.units = self.block
            else:
                self.note("importer")
                self.begin_module(self.rng.choice(["mod!", "mod!", "mod", "mod*"]))
            extension()
            stages.append(stage())
        return Spec(self.seed, self.slips, self.modules, stages)

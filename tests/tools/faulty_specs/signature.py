"""Sorts with their small values, and random terms over them.

A term is its text. Every occurrence of a variable carries its sort, so a term means the same in any importer.
"""
import itertools
import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

VARIABLE = re.compile(r"\b[A-Z]\w*:[A-Z]\w*")
MOST_INSTANCES = 27


@dataclass(frozen=True)
class Op:
    name: str
    arguments: tuple[str, ...]
    result: str

    def __call__(self, *terms: str) -> str:
        if "_" in self.name:
            return "(" + self.name.replace("_", " {} ").strip().format(*terms) + ")"
        return f"{self.name}({', '.join(terms)})" if terms else self.name

    def declaration(self, attributes: str = "", keyword: str = "op") -> str:
        rank = " ".join([*self.arguments, "->", self.result])
        return f"{keyword} {self.name} : {rank}" + (f" {{{attributes}}}" if attributes else "")


@dataclass
class Sort:
    name: str
    values: list[str]  # The smallest first.
    is_finite: bool = False  # Then `values` has them all.
    cases: list[str] = field(default_factory=list)  # Disjoint patterns, which the author takes to be all.
    decides_equality: bool = False  # Whether the author expects `red` to settle `_=_` on different values.
    # If an equation rewrites a constructor: its name, and a pattern for the values that it then comes to.
    collapse: tuple[str, str] | None = None


def variable(sort: str, index: int | str) -> str:
    return f"{sort}{index}:{sort}"


def variables_for(sorts: Sequence[str], tag: str = "") -> list[str]:
    return [variable(sort, f"{tag}{index}") for index, sort in enumerate(sorts)]


def variables_in(*terms: str) -> list[str]:
    return list(dict.fromkeys(VARIABLE.findall(" ".join(terms))))


def sort_of(name: str) -> str:
    return name.partition(":")[2]


def tagged(pattern: str, tag: int) -> str:
    """The pattern with variables that no other tag gives."""
    return pattern.replace(":", f"v{tag}:")


def substitute(term: str, values: dict[str, str]) -> str:
    return VARIABLE.sub(lambda found: values.get(found[0], found[0]), term)


class Signature:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.sorts: dict[str, Sort] = {}
        self.ops: list[Op] = []  # Those that random terms use. One that is listed twice is used more.

    def value(self, sort: str) -> str:
        """A value for the specification to mention. Of the loose sort Id, it can name only one."""
        if sort == "Id":
            return "root"
        return self.rng.choice(self.sorts[sort].values[:4])

    def term(self, sort: str, scope: Sequence[str], depth: int, extra: Sequence[tuple[str, str]] = ()) -> str:
        """`scope` has variables; `extra` has other leaves, such as recursive calls, each with its sort."""
        ops = [op for op in self.ops if op.result == sort]
        leaves = [name for name in scope if sort_of(name) == sort] + [leaf for leaf, its in extra if its == sort] * 2
        if depth > 0 and ops and self.rng.random() < (0.55 if leaves else 0.75):
            return self.call(self.rng.choice(ops), scope, depth - 1, extra)
        return self.rng.choice(leaves) if leaves and self.rng.random() < 0.8 else self.value(sort)

    def call(self, op: Op, scope: Sequence[str], depth: int, extra: Sequence[tuple[str, str]] = ()) -> str:
        return op(*(self.term(sort, scope, depth, extra) for sort in op.arguments))

    def atom(self, scope: Sequence[str], extra: Sequence[tuple[str, str]] = ()) -> str:
        """A comparison that speaks of something in scope, if there is anything."""
        rng = self.rng
        subjects = [(name, sort_of(name)) for name in scope] + list(extra)
        left, sort = rng.choice(subjects or [(self.value("Color"), "Color")])
        users = [op for op in self.ops if sort in op.arguments]
        if users and rng.random() < 0.5:
            op = rng.choice(users)
            arguments = [self.term(each, scope, 0, extra) for each in op.arguments]
            arguments[op.arguments.index(sort)] = left
            left, sort = op(*arguments), op.result
        if sort not in self.sorts:  # A subsort of a built-in one.
            sort = "Nat"
        if sort == "Bool" and rng.random() < 0.7:
            return left
        relations = ["==", "==", "=/="] + ["="] * 2 * self.sorts[sort].decides_equality
        relations += ["<", "<=", ">"] * (sort in ("Nat", "Int"))
        right = self.term(sort, scope, rng.randrange(2), extra)
        return f"({left} {rng.choice(relations)} {self.value(sort) if right == left else right})"

    def formula(self, scope: Sequence[str], depth: int, extra: Sequence[tuple[str, str]] = ()) -> str:
        if depth == 0 or self.rng.random() < 0.3:
            atom = self.atom(scope, extra)
            return f"(not {atom})" if self.rng.random() < 0.25 else atom
        connective = self.rng.choice(["and", "or", "or", "implies", "implies", "xor", "or-else"])
        return f"({self.formula(scope, depth - 1, extra)} {connective} {self.formula(scope, depth - 1, extra)})"

    def exclusion(self, parts: Sequence[tuple[str, str]]) -> str:
        """Says that one or two of these terms never have certain values together, which few states break."""
        chosen = self.rng.sample(list(parts), min(len(parts), self.rng.randint(1, 2)))
        values = [f"({part} == {self.rng.choice(self.sorts[sort].values)})" for part, sort in chosen]
        return f"(not ({' and '.join(values)}))"

    def case(self, sort: str, tag: int) -> str:
        return tagged(self.rng.choice(self.sorts[sort].cases), tag)

    def instances(self, term: str) -> tuple[list[str], bool]:
        """Instances of the term on small values, and whether there are no others."""
        names = variables_in(term)
        sorts = [self.sorts.get(sort_of(name)) or Sort("NzNat", ["1", "2", "3"]) for name in names]
        columns = [sort.values for sort in sorts]
        is_small = math.prod(map(len, columns)) <= MOST_INSTANCES
        rows = (list(itertools.product(*columns)) if is_small else
                list(dict.fromkeys(tuple(map(self.rng.choice, columns)) for _ in range(MOST_INSTANCES))))
        template = substitute(term, {name: f"{{{index}}}" for index, name in enumerate(names)})
        return [template.format(*row) for row in rows], is_small and all(sort.is_finite for sort in sorts)

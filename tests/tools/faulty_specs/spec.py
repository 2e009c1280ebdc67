"""A generated specification: its modules, its claims, and the reductions that test each claim."""
from dataclasses import dataclass, field


@dataclass
class Module:
    keyword: str
    name: str
    imports: list[str]
    # Each unit is whole, as an operator is with all its equations, so leaving one out spoils no other.
    units: list[str] = field(default_factory=list)

    def text(self) -> str:
        return "\n".join([f"{self.keyword} {self.name} {{", *self.imports, *self.units, "}"])


@dataclass(frozen=True)
class Attempt:
    prover: str
    commands: str
    is_equation: bool = False  # It states as an equation what the probes write with `==`.


@dataclass
class Claim:
    attempts: list[Attempt]
    probes: list[str]  # Closed Boolean terms. The claim is false if one of them reduces to false.
    # The claim is true if the probes and these all reduce to true. None if no finite test shows that.
    confirmations: list[str] | None = None
    axioms: tuple[str, ...] = ()  # The units from which the claim follows, if it was made from some.


@dataclass
class Stage:
    """The place where claims are put: a module, or a block that opens it."""
    module: str
    block: list[str]
    claims: list[Claim]
    worlds: list[list[str]]  # Each gives values to the unknowns. Only brute force sees these and `scaffold`.
    scaffold: list[str] = field(default_factory=list)
    # Instances of equations that are no definitions, and so may hold in only some of the worlds.
    axioms: list[str] = field(default_factory=list)


@dataclass
class Spec:
    seed: int
    slips: list[str]
    modules: list[Module]
    stages: list[Stage]  # A second stage extends the first, and puts the same claims again.

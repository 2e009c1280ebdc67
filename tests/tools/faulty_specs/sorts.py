"""Random data sorts, and the slips that concern their values and their equality."""
import itertools

from .draft import Draft
from .signature import Op, Sort, variable, variables_for

MOST_VALUES = 6


def declare_sorts(draft: Draft) -> None:
    """Begins the first module. There are always Bool and Color, an enumeration."""
    keyword = "mod" if draft.slip("mod", 0.08) else "mod*" if draft.slip("mod*", 0.08) else "mod!"
    draft.is_listed = keyword == "mod!"
    numbers = draft.rng.choice(["", "", "", "NAT", "NAT", "INT"])
    draft.begin_module(keyword, *[f"pr({numbers})"] * bool(numbers))
    draft.sorts["Bool"] = Sort("Bool", ["true", "false"], True, ["true", "false"], True)
    if numbers:
        built_in_numbers(draft, numbers == "INT")
    enumeration(draft)
    if draft.slip("extended built-in", 0.04):
        sort = draft.rng.choice(["Bool", "Nat"] if numbers else ["Bool"])
        draft.add(f"op error : -> {sort} {{constr}}")
        draft.sorts[sort].values.append("error")
    if draft.chance(0.55):
        datatype(draft, "Data")
    if draft.chance(0.25):
        collection(draft)
    if not numbers and draft.slip("floats", 0.02):
        draft.modules[0].imports.append("pr(FLOAT)")
        draft.sorts["Float"] = Sort("Float", ["0.1", "0.2", "0.3"])
        draft.ops += [Op(name, ("Float", "Float"), "Float") for name in ("_+_", "_*_")]
        draft.functions += draft.ops[-2:]


def built_in_numbers(draft: Draft, has_integers: bool) -> None:
    positive = "(s Nat0:Nat)" if draft.slip("successor pattern", 0.06) else "NzNat0:NzNat"
    draft.sorts["Nat"] = Sort("Nat", ["0", "1", "2", "3"], False, ["0", positive])
    draft.sorts["Nat"].decides_equality = draft.slip("undecided equality", 0.05)
    draft.ops += [Op("_+_", ("Nat", "Nat"), "Nat"), Op("s_", ("Nat",), "Nat")]
    if has_integers:
        draft.sorts["Int"] = Sort("Int", ["0", "1", "-1", "2"])
        draft.ops += [Op(name, ("Int", "Int"), "Int") for name in ("_+_", "_-_")]
        if draft.slip("right side outside its sort", 0.3):
            draft.ops += [Op("_- 1", ("Nat",), "Nat")] * 2
    if draft.slip("wider built-in", 0.06):
        draft.add("op p_ : Nat -> Nat", f"eq p Z:Zero = {draft.value('Nat')} .")
        draft.ops.append(Op("p_", ("Nat",), "Nat"))
        draft.functions.append(draft.ops[-1])
    elif not has_integers and draft.slip("wider built-in", 0.08):
        name, result = draft.rng.choice([("_<=_", "Bool"), ("_<_", "Bool"), ("_+_", "Val")])
        op = Op(name, ("Val", "Val"), result)
        draft.sorts["Val"] = Sort("Val", ["0", "err", "1"])
        draft.add("[Nat < Val] op err : -> Val {constr}", op.declaration(),
                  f"eq {op('err', 'V:Val')} = {draft.value(result)} .",
                  f"eq {op('N:Nat', 'err')} = {draft.value(result)} .")
        draft.ops.append(op)
        draft.functions.append(op)


def constructor(draft: Draft, op: Op, attributes: str = "", risk: float = 0.04) -> str:
    # In a loose module an unmarked constant is an unknown, and no value of its own.
    may_forget = bool(op.arguments) or draft.modules[-1].keyword != "mod*"
    mark = "" if may_forget and draft.slip("forgotten constr", risk) else "constr"
    return op.declaration(f"{mark} {attributes}".strip())


def enumeration(draft: Draft) -> None:
    names = ["a", "b", "c", "d"][:draft.rng.choice([2, 3, 3, 3, 4])]
    color = draft.sorts["Color"] = Sort("Color", list(names), True, list(names))
    draft.add("[Color]", *(constructor(draft, Op(name, (), "Color")) for name in names))
    if draft.slip("unlisted value", 0.08):
        add_value(draft, "Color", "e")
    pairs = list(itertools.combinations(color.values, 2))
    if draft.slip("coarse equality", 0.04):
        same = draft.rng.choice(pairs)
        draft.add(*(f"eq ({x} = {y}) = {str((x, y) == same).lower()} ." for x, y in pairs))
    elif draft.slip("catch-all equality", 0.04):
        draft.add(f"eq (X:Color = Y:Color) = {draft.rng.choice(['X == Y', 'false', 'false {owise}'])} .")
    elif draft.chance(0.35):
        draft.add(*(f"eq ({x} = {y}) = false ." for x, y in pairs))
    elif not draft.slip("undecided equality", 0.03):
        return
    color.decides_equality = True


def add_value(draft: Draft, sort: str, name: str) -> None:
    """A value that the definitions by cases do not know of."""
    is_loose = draft.units is draft.block or draft.modules[-1].keyword == "mod*"
    if draft.chance(0.2):
        draft.add(f"[Sub{name} < {sort}] op {name} : -> Sub{name} {{constr}}")
    else:
        draft.add(Op(name, (), sort).declaration("constr" if is_loose or draft.chance(0.4) else ""))
    for each in [sort] + ["Bag"] * (sort == "Color" and "Bag" in draft.sorts):
        draft.sorts[each].values.append(name)


def datatype(draft: Draft, name: str) -> None:
    """A record, an option, numbers, a list, a tree, or a mixture."""
    rng = draft.rng
    parts = [sort for sort in ("Color", "Color", "Bool", "Nat") if sort in draft.sorts]
    constants = [Op(each, (), name) for each in ["nil", "end"][:rng.choice([0, 1, 1, 1, 1, 2])]]
    parts += [name] * 4 * bool(constants)
    compounds = [Op(each, tuple(rng.choices(parts, k=rng.randint(1, 2))), name)
                 for each in ["mk", "on"][:rng.choice([1, 1, 2])]]
    values = [op() for op in constants]
    sort = draft.sorts[name] = Sort(name, values, cases=[op(*variables_for(op.arguments))
                                                          for op in constants + compounds])
    sort.is_finite = all(draft.sorts[each].is_finite for op in compounds for each in op.arguments)
    for _ in range(1 if sort.is_finite else 3):
        layer = [op(*row) for op in compounds
                 for row in itertools.product(*(draft.sorts[each].values for each in op.arguments))]
        layer = [each for each in layer if each not in values]
        rng.shuffle(layer)
        values += layer if sort.is_finite else layer[:2]
    if len(values) > 2 * MOST_VALUES:
        sort.values, sort.is_finite = values[:MOST_VALUES], False
    op = rng.choice(compounds)
    is_lazy = op.arguments[-1] == name and draft.slip("lazy constructor", 0.06)
    strategy = f"strat: ({'1 ' * (len(op.arguments) - 1)}0)" if is_lazy else ""
    draft.add(f"[{name}]", *(constructor(draft, each, strategy * (each == op)) for each in constants + compounds))
    draft.ops += compounds
    left, right = variables_for(op.arguments, "l"), variables_for(op.arguments, "r")
    if is_lazy:
        draft.add(f"op ever : -> {name}", f"eq ever = {op(*map(draft.value, op.arguments[:-1]), 'ever')} .")
        sort.values.append("ever")
    if draft.slip("equation on constructors", 0.1):
        small, large = sorted(rng.sample(range(len(sort.values)), 2))
        if op.arguments[-1] == name and draft.chance(0.6):
            result = rng.choice([op(*left), left[-1]])
            draft.add(f"eq {op(*left[:-1], op(*left))} = {result} .")
            sort.collapse = (op.name, result)
        else:
            draft.add(f"eq {sort.values[large]} = {sort.values[small]} .")
            sort.collapse = (sort.values[large].partition("(")[0], sort.values[small])
    if draft.slip("coarse equality", 0.08):
        draft.add(f"eq ({op(*left)} = {op(*right)}) = {rng.choice([f'({left[0]} == {right[0]})', 'true'])} .")
        sort.decides_equality = True


def collection(draft: Draft) -> None:
    """A sequence, a bag or a set of colours."""
    join = Op("_;_", ("Bag", "Bag"), "Bag")
    laws = draft.rng.choice(["assoc", "assoc comm", "assoc comm"])
    is_set = "comm" in laws and draft.slip("set", 0.35)
    by_attribute = is_set and draft.chance(0.3)
    draft.add("[Color < Bag]", constructor(draft, Op("none", (), "Bag")),
              constructor(draft, join, laws + " idem" * by_attribute + " id: none"),
              *["eq E:Color ; E = E ."] * (is_set and not by_attribute))
    values = ["none", "a", "(a ; b)", "b", "(a ; a)", f"(b ; {draft.sorts['Color'].values[-1]} ; a)"]
    draft.sorts["Bag"] = Sort("Bag", values, cases=["none", join(variable("Color", 0), variable("Bag", 0))])
    draft.ops += [join, Op("_;_", ("Color", "Bag"), "Bag")]


def declare_unknowns(draft: Draft, needs_ids: bool = False) -> None:
    """Begins a loose module if there are to be unknowns, and lists the ways to give them values."""
    rng = draft.rng
    has_constant = draft.slip("unknown constant", 0.12)
    has_ids = needs_ids or draft.slip("loose sort", 0.1)
    if not has_constant and not has_ids:
        if draft.chance(0.3):
            draft.begin_module("mod" if draft.slip("mod", 0.2) else "mod!")
        return
    draft.begin_module("mod*")
    scalars = [sort for sort in ("Color", "Nat", "Bool") if sort in draft.sorts]
    if has_constant:
        sort = rng.choice(scalars)
        values = draft.sorts[sort].values
        bound = rng.randint(1, 3) if sort == "Nat" and draft.chance(0.5) else 0
        draft.add(f"op k : -> {sort}", *[f"eq {rng.choice(['', '[:nonexec]: '])}k < {bound} = true ."] * bool(bound))
        draft.unknowns.append([f"eq k = {value} ." for value in values[:bound or None]])
        draft.is_listed &= bool(bound) or draft.sorts[sort].is_finite
        draft.ops += [Op("k", (), sort)] * 3
    if has_ids:
        ids = ["root", "other"]
        draft.is_listed = False
        draft.sorts["Id"] = Sort("Id", ids, decides_equality=True)
        draft.add("[Id] op root : -> Id")
        draft.scaffold.append("op other : -> Id .\neq (root = other) = false .")
        if not needs_ids or draft.chance(0.3):
            op = Op("key", ("Id",), rng.choice(scalars))
            draft.add(op.declaration())
            draft.unknowns.append([" ".join(f"eq {op(name)} = {draft.value(op.result)} ." for name in ids)
                                   for _ in range(3)])
            draft.ops += [op] * 2

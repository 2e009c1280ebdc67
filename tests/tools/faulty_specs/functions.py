"""Random definitions of functions, and the slips that are made in equations."""
from dataclasses import replace

from .draft import Draft, Equation
from .signature import Op, sort_of, substitute, variables_for, variables_in
from .sorts import add_value

RARE_NUMBER = 101  # Too large for a prover to come upon by trying small numbers.


def define_functions(draft: Draft, count: int) -> None:
    for number in range(count):
        define(draft, f"f{number}")
    # An axiom about an unknown would narrow the models, and a world need not be one of those left.
    if count and not draft.unknowns and draft.slip("property", 0.14):
        state_property(draft)


def define(draft: Draft, name: str) -> None:
    rng = draft.rng
    sorts = [sort for sort in draft.sorts if sort != "Float"]
    sorts += [sort for sort in sorts if sort in ("Color", "Data", "Bag", "Id")] * 2
    results = [sort for sort in sorts if sort != "Id"] + ["Bool"]
    op = Op(name, tuple(rng.choices(sorts, k=rng.choice([1, 1, 2]))), rng.choice(results))
    attributes = ""
    if draft.slip("declared law", 0.06):
        op = Op(name, (op.result, op.result), op.result)
        attributes = rng.choice(["assoc", "comm", "assoc comm", "idem", f"id: ({draft.sorts[op.result].values[0]})"])
        draft.has_associative_function |= "assoc" in attributes
    elif draft.slip("strategy", 0.04):
        attributes = f"strat: ({rng.choice(['0', '0 1 0', '1 0'])})"
    if op.arguments[0] == "Bag" and not attributes and not draft.slip("order-dependent fold", 0.5):
        op = replace(op, result="Nat" if "Nat" in sorts and draft.chance(0.5) else "Bool")
        equations = fold(draft, op)
    else:
        equations = by_cases(draft, op)
    equations = spoil(draft, op, equations)
    if attributes.startswith("id:"):
        # Such a left side can match within its own condition: a loop with no rewrite for the limit to count.
        equations = [replace(equation, condition="") for equation in equations]
    unit = draft.add(op.declaration(attributes), *(equation.text(draft.label()) for equation in equations))
    draft.equations += [(equation, unit) for equation in equations]
    draft.functions.append(op)
    draft.ops += [op] * 2
    if op.arguments == ("Color",) and "Wide" not in draft.sorts and draft.slip("wider overload", 0.1):
        wider = replace(op, arguments=("Wide",))
        draft.sorts["Wide"] = replace(draft.sorts["Color"], name="Wide", is_finite=False, decides_equality=False,
                                      values=["odd", *draft.sorts["Color"].values])
        draft.add("[Color < Wide] op odd : -> Wide {constr}", wider.declaration(),
                  Equation(wider(rng.choice(["odd", "W:Wide"])), draft.value(op.result)).text())
        draft.functions.append(wider)


def right_side(draft: Draft, sort: str, scope: list[str], calls: list[tuple[str, str]]) -> str:
    if sort == "Bool" and draft.chance(0.5):
        return draft.formula(scope, 1, calls)
    if draft.chance(0.12):
        branches = [draft.term(sort, scope, 1, calls) for _ in range(2)]
        return f"(if {draft.atom(scope)} then {branches[0]} else {branches[1]} fi)"
    return draft.term(sort, scope, draft.rng.choice([0, 1, 1, 2]), calls)


def by_cases(draft: Draft, op: Op) -> list[Equation]:
    """Disjoint and complete equations, which recur only on parts of the first argument."""
    first, *others = variables_for(op.arguments, "x")
    cases = draft.sorts[op.arguments[0]].cases
    equations = []
    for pattern in cases if cases and draft.chance(0.8) else [first]:
        scope = variables_in(pattern, *others)
        parts = [name for name in variables_in(pattern) if name != pattern and sort_of(name) == op.arguments[0]]
        parts += [f"(p {pattern})"] * (sort_of(pattern) == "NzNat")
        calls = [(op(part, *others), op.result) for part in parts]
        guard = draft.atom(scope) if scope and draft.chance(0.2) else ""
        for condition in [guard, f"(not {guard})"] if guard else [""]:
            equations.append(Equation(op(pattern, *others), right_side(draft, op.result, scope, calls), condition))
    return equations


def fold(draft: Draft, op: Op) -> list[Equation]:
    """A function on a collection in which order does not matter. Repetition may."""
    others = variables_for(op.arguments, "x")[1:]
    empty, pattern = draft.sorts["Bag"].cases
    element, rest = variables_in(pattern)
    join, unit = ("+", "0") if op.result == "Nat" else draft.rng.choice([("or", "false"), ("and", "true")])
    part = draft.atom([element, *others]) if op.result == "Bool" else draft.term("Nat", [element, *others], 1)
    return [Equation(op(empty, *others), unit),
            Equation(op(pattern, *others), f"({part} {join} {op(rest, *others)})")]


def exception(draft: Draft, op: Op) -> Equation:
    """An equation for some special arguments."""
    arguments = variables_for(op.arguments, "x")
    place = draft.rng.randrange(len(arguments))
    if len(arguments) == 2 and op.arguments[0] == op.arguments[1] and draft.chance(0.6):
        arguments[1] = arguments[0]
    else:
        arguments[place] = draft.value(op.arguments[place])
    return Equation(op(*arguments), draft.term(op.result, variables_in(*arguments), 0))


def spoil(draft: Draft, op: Op, equations: list[Equation]) -> list[Equation]:
    rng = draft.rng
    scope = variables_for(op.arguments, "x")
    general = Equation(op(*scope), right_side(draft, op.result, scope, []))
    place = rng.randrange(len(equations))
    if draft.slip("catch-all", 0.16):
        kept = rng.sample(equations, rng.randrange(len(equations))) or [exception(draft, op)]
        equations = [*kept, general]
    elif draft.slip("owise", 0.08):
        equations = rng.sample(equations, rng.randrange(len(equations))) or [exception(draft, op)]
        equations.insert(rng.randint(0, len(equations)), replace(general, is_owise=True))
    elif len(equations) > 1 and draft.slip("partial", 0.09):
        del equations[place]
    elif not equations[place].condition and draft.slip("guarded partial", 0.04):
        equations[place] = replace(equations[place], condition=draft.atom(variables_in(equations[place].left)))
    if draft.slip("shadowed", 0.07):
        equations.insert(rng.randint(0, len(equations)), rng.choice([general, exception(draft, op)]))
    if "Id" in op.arguments and draft.slip("named constant", 0.6):
        named = op(*("root" if sort_of(name) == "Id" else name for name in scope))
        equations.insert(0, Equation(named, draft.value(op.result)))
    if op.arguments[0] == "Nat" and draft.slip("rare exception", 0.1):
        condition = f"({scope[0]} * {scope[0]} == {RARE_NUMBER ** 2})"
        equations.insert(0, Equation(op(*scope), draft.value(op.result), condition))
        draft.sorts["Nat"].values.append(str(RARE_NUMBER))
    inner = [each for each in draft.functions if each.result == op.arguments[0] and "Id" not in each.arguments]
    if inner and draft.slip("call in a left side", 0.1):
        called = rng.choice(inner)
        equations.insert(0, Equation(op(called(*variables_for(called.arguments)), *scope[1:]), draft.value(op.result)))
        draft.note_axiom(equations[0])
    if draft.slip("non-termination", 0.025):
        left = rng.choice(equations).left
        again = draft.call(op, variables_in(left), 1) if draft.chance(0.5) else left
        right = draft.term(op.result, variables_in(left), 1, [(again, op.result)] * 3)
        equations = [replace(each, right=right) if each.left == left else each for each in equations]
    return equations


def state_property(draft: Draft) -> None:
    """An axiom about defined operators, which may or may not follow from their definitions."""
    op = draft.rng.choice(draft.functions)
    scope = variables_for(op.arguments)
    if draft.equations and draft.chance(0.3):
        known = draft.rng.choice(draft.equations)[0]
        values = {name: draft.term(sort_of(name), [name], 1)
                  for name in variables_in(known.left) if sort_of(name) in draft.sorts}
        equation = Equation(*(substitute(part, values) for part in (known.left, known.right, known.condition)))
    else:
        left = draft.call(op, scope, 1)
        equation = Equation(left, draft.term(op.result, variables_in(left), 0))
        if op.result == "Nat" and draft.chance(0.6):
            equation = Equation(f"({left} {draft.rng.choice(['<', '>', '<='])} {equation.right})", "true")
    marks = [":nonexec"] if draft.slip("nonexec", 0.5) else []
    draft.equations += [(equation, draft.add(equation.text(draft.label(*marks))))] * 3


def extend_data(draft: Draft) -> None:
    """What an importer or a block may do to the sorts and functions that were there."""
    op = draft.rng.choice(draft.functions) if draft.functions else None
    if op and draft.chance(0.4):
        draft.note("added equation")
        added = exception(draft, op)
        draft.add(added.text())
        draft.note_axiom(added)
        return
    draft.note("added value")
    add_value(draft, draft.rng.choice([sort for sort in ("Color", "Color", "Data") if sort in draft.sorts]), "new")
    for sort in draft.sorts.values():  # Those that hold the new value now have more than are listed.
        sort.is_finite &= sort.name in ("Color", "Bool")
    if op and op.arguments == ("Color",) and "new" in draft.sorts["Color"].values and draft.chance(0.6):
        draft.add(Equation(op("new"), draft.value(op.result)).text())

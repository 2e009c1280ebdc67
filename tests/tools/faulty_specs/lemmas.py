"""Claims about data, for `lemma` and CITP."""
from collections.abc import Sequence
from functools import partial

from .draft import Draft
from .functions import define_functions, extend_data
from .signature import sort_of, variable, variables_for, variables_in
from .sorts import declare_sorts, declare_unknowns
from .spec import Attempt, Claim, Spec

CANDIDATES = 20
KINDS = {"equation": 3, "formula": 3, "range": 2, "guess": 2, "law": 2, "sort": 1, "congruence": 1, "values": 1}


def lemma_attempts(draft: Draft, formula: str, sides: tuple[str, str] | None = None) -> list[Attempt]:
    """`sides`, if given, says the same as an equation, which is how CITP goals are mostly written."""
    left, right = sides if sides and draft.chance(0.7) else (formula, "true")
    citp = partial(Attempt, is_equation=left != formula)
    goal = f":goal {{ eq {left} = {right} . }}\n"
    attempts = [Attempt("lemma", f"lemma {formula} ."), citp("citp SOLVE", goal + ":apply (SOLVE)"),
                citp("citp TC RD", goal + ":apply (TC RD)")]
    inductive = [name for name in variables_in(formula) if sort_of(name) in ("Color", "Data", "Bag", "State", "Sys")]
    if inductive:
        attempts.append(citp("citp SI TC RD", f"{goal}:ind on ({draft.rng.choice(inductive)})\n:apply (SI TC RD)"))
    draft.rng.shuffle(attempts)  # What one has proved, the next may use.
    return attempts


def lemma(draft: Draft, formula: str, sides: tuple[str, str] | None = None, axioms: Sequence[str] = ()) -> Claim:
    probes, are_all = draft.instances(formula)
    return Claim(lemma_attempts(draft, formula, sides), probes, [] if are_all and draft.is_decidable() else None,
                 tuple(axioms) if draft.is_harmless() else ())


def equality(draft: Draft, left: str, right: str) -> partial[Claim]:
    return partial(lemma, draft, f"({left} {draft.rng.choice(['==', '==', '='])} {right})", (left, right))


def candidate(draft: Draft) -> partial[Claim]:
    """Mostly what the author would believe, had there been no slip."""
    rng = draft.rng
    op = rng.choice(draft.functions)
    scope = variables_for(op.arguments)
    call = op(*scope)
    x, y, z = variables_for([op.arguments[0]] * 3)
    kind = rng.choices(list(KINDS), list(KINDS.values()))[0]
    if kind == "equation":
        equation, unit = rng.choice(draft.equations)
        sides = None if equation.condition else (equation.left, equation.right)
        return partial(lemma, draft, equation.formula(), sides, [unit])
    if kind in ("range", "values"):
        subject, sort = (call, op.result) if kind == "range" else (x, op.arguments[0])
        listed = [case for case in draft.sorts[sort].cases if not variables_in(case)] or [draft.value(sort)]
        listed = rng.sample(listed, max(1, len(listed) - rng.randrange(2)))
        return partial(lemma, draft, "(" + " or ".join(f"({subject} == {each})" for each in listed) + ")")
    if kind == "law" and op.arguments == (op.result, op.result):
        return equality(draft, *rng.choice([(op(x, y), op(y, x)), (op(op(x, y), z), op(x, op(y, z))), (op(x, x), x),
                                            (op(x, draft.sorts[op.result].values[0]), x)]))
    if kind == "law" and op.arguments == (op.result,):
        return equality(draft, op(op(x)), rng.choice([x, op(x)]))
    if kind == "law" and len(scope) == 2 and op.result == "Bool" and op.arguments[0] == op.arguments[1]:
        return partial(lemma, draft, f"({op(x, y)} {rng.choice(['or', 'implies'])} {op(y, x)})")
    if kind == "sort":
        test = f"({call} :is {rng.choice(['Nat', 'NzNat']) if op.result in ('Nat', 'Int') else op.result})"
        return partial(lemma, draft, test if draft.chance(0.7) else f"(not {test})")
    if kind == "congruence":
        other = variable(op.arguments[0], "y")
        return partial(lemma, draft, f"(({x} = {other}) implies ({call} == {op(other, *scope[1:])}))")
    if kind == "guess":
        return equality(draft, draft.call(op, scope, 1), draft.term(op.result, scope, 1))
    return partial(lemma, draft, draft.formula(scope, rng.randint(0, 2), [(call, op.result)] * 3))


def data_spec(draft: Draft) -> Spec:
    declare_sorts(draft)
    declare_unknowns(draft)
    define_functions(draft, draft.rng.randint(1, 3))
    return draft.finish([candidate(draft) for _ in range(CANDIDATES)], partial(extend_data, draft))

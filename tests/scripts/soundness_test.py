"""No verdict of `verify` contradicts exhaustive enumeration, on small random systems in both styles.

Each system is made twice, as CafeOBJ text and as Python functions. DOPPIO_SEEDS sets the number of systems.
"""
import collections
import itertools
import os
import random
import re
import subprocess
import tempfile
import unittest

LABELS = ["a", "b", "c"]
PRELUDE = "mod! LABEL { [Label] ops a b c : -> Label {constr} }\n"
Term = collections.namedtuple("Term", "text value")  # `value` takes a dictionary of variables.
# An instance has all its states, the initial ones, a successor function and the invariant.
Instance = collections.namedtuple("Instance", "states starts successors holds")
System = collections.namedtuple("System", "text start instances")


def constant(name):
    return Term(name, lambda env: name)


def variable(name):
    return Term(name, lambda env: env[name])


def choice(rng, terms):
    return rng.choice(terms) if terms and rng.random() < 0.6 else constant(rng.choice(LABELS))


def formula(rng, atom, depth):
    if depth == 0 or rng.random() < 0.2:
        return atom()
    left, right = formula(rng, atom, depth - 1), formula(rng, atom, depth - 1)
    name, meaning = rng.choice([("and", lambda x, y: x and y), ("or", lambda x, y: x or y),
                                ("or", lambda x, y: x or y), ("implies", lambda x, y: not x or y),
                                ("xor", lambda x, y: x != y), ("or-else", lambda x, y: x or y)])
    return Term(f"({left.text} {name} {right.text})", lambda env: meaning(left.value(env), right.value(env)))


def comparison(rng, terms):
    """Only `==` and `=/=`: plain rewriting leaves `a = b` undecided."""
    left, right = rng.choice(terms), choice(rng, terms)
    if rng.random() < 0.5:
        return Term(f"({left.text} == {right.text})", lambda env: left.value(env) == right.value(env))
    return Term(f"({left.text} =/= {right.text})", lambda env: left.value(env) != right.value(env))


def match(patterns, values):
    env = {}
    for pattern, value in zip(patterns, values):
        if (pattern if pattern in LABELS else env.setdefault(pattern, value)) != value:
            return None
    return env


def table(rng):
    """A function `f` of two labels whose equations overlap, the last being a catch-all."""
    rows = []
    for last in [False] * rng.randint(1, 3) + [True]:
        patterns = ["X", "Y"] if last else [rng.choice(LABELS + ["X", "X", "Y"]) for _ in range(2)]
        bound = [variable(name) for name in patterns if name not in LABELS]
        condition = comparison(rng, bound) if bound and not last and rng.random() < 0.4 else None
        rows.append((patterns, choice(rng, bound), condition))
    text = "op f : Label Label -> Label\n" + "".join(
        f"{'c' if condition else ''}eq f({', '.join(patterns)}) = {result.text}"
        f"{' if ' + condition.text if condition else ''} .\n" for patterns, result, condition in rows)

    def apply(*values):
        for patterns, result, condition in rows:
            env = match(patterns, values)
            if env is not None and (condition is None or condition.value(env)):
                return result.value(env)

    def with_call(terms):
        x, y = choice(rng, terms), choice(rng, terms)
        return terms + [Term(f"f({x.text}, {y.text})", lambda env: apply(x.value(env), y.value(env)))]
    return text, with_call


def tuple_system(rng):
    text, with_call = table(rng)
    text += "[State] op st : Label Label Label -> State {constr}\n"
    rules = []
    for _ in range(rng.randint(1, 3)):
        patterns = [rng.choice([rng.choice(LABELS), name, name, "X"]) for name in "XYZ"]
        terms = with_call([variable(name) for name in patterns if name not in LABELS])
        results = [choice(rng, terms) if rng.random() < 0.4 else constant(pattern) if pattern in LABELS
                   else variable(pattern) for pattern in patterns]
        condition = formula(rng, lambda: comparison(rng, terms), 1)
        rules.append((patterns, results, condition))
        text += f"ctrans st({', '.join(patterns)}) => st({', '.join(r.text for r in results)}) if {condition.text} .\n"
    inner = rng.sample(LABELS, 2) if rng.random() < 0.15 else None
    text += f"trans {inner[0]} => {inner[1]} .\n" if inner else ""
    terms = with_call([variable(name) for name in "XYZ"])
    invariant = formula(rng, lambda: comparison(rng, terms), 2)
    text += f"preds inv init : State\neq inv(st(X, Y, Z)) = {invariant.text} .\n"
    states = list(itertools.product(LABELS, repeat=3))

    def holds(state):
        return invariant.value(dict(zip("XYZ", state)))

    def successors(state):
        for patterns, results, condition in rules:
            env = match(patterns, state)
            if env is not None and condition.value(env):
                yield tuple(result.value(env) for result in results)
        for i in range(3):
            if inner and state[i] == inner[0]:
                yield state[:i] + (inner[1],) + state[i + 1:]

    first = rng.choice([state for state in states if holds(state)] or states)
    if rng.random() < 0.5:
        return System(text, f"st({', '.join(first)})", [Instance(states, [first], successors, holds)])
    text += f"eq init(st(X, Y, Z)) = X == {first[0]} and Y == {first[1]} .\n"
    starts = [state for state in states if state[:2] == first[:2]]
    return System(text, "init", [Instance(states, starts, successors, holds)])


def multiset_system(rng):
    text = ("[Label < Bag] [State] op none : -> Bag {constr}\nop __ : Bag Bag -> Bag {constr assoc comm id: none}\n"
            "op {_} : Bag -> State {constr}\nvar B : Bag\npred has : Label Bag\n"
            "eq has(X, none) = false .\neq has(X, Y B) = X == Y or has(X, B) .\n")
    rules = []
    for _ in range(rng.randint(1, 3)):
        size = rng.randint(1, 2)
        left, right = rng.choices(LABELS, k=size), rng.choices(LABELS, k=size)
        absent = rng.choice([None, None] + LABELS)
        rules.append((left, right, absent))
        before, after = " ".join(left), " ".join(right)
        text += (f"ctrans {{ {before} B }} => {{ {after} B }} if not has({absent}, B) .\n" if absent else
                 f"trans {before} => {after} .\n" if rng.random() < 0.5 else
                 f"trans {{ {before} B }} => {{ {after} B }} .\n")
    pair = rng.choices(LABELS, k=2)
    text += f"pred pair : Bag\neq pair({' '.join(pair)} B) = true .\neq pair(B) = false .\n"

    def without(state, part):
        rest = collections.Counter(state)
        rest.subtract(part)
        return None if min(rest.values()) < 0 else list(rest.elements())

    def atom():
        label = rng.choice(LABELS)
        found = (Term("pair(B)", lambda state: without(state, pair) is not None) if rng.random() < 0.2 else
                 Term(f"has({label}, B)", lambda state: label in state))
        return found if rng.random() < 0.5 else Term(f"(not {found.text})", lambda state: not found.value(state))

    def successors(state):
        for left, right, absent in rules:
            rest = without(state, left)
            if rest is not None and absent not in rest:
                yield tuple(sorted(rest + right))

    invariant = formula(rng, atom, 2)
    text += f"pred inv : State\neq inv({{ B }}) = {invariant.text} .\n"
    states = [bag for size in range(7) for bag in itertools.combinations_with_replacement(LABELS, size)]
    first = rng.choice([state for state in states if state and invariant.value(state)] or states[1:])
    return System(text, f"{{ {' '.join(first)} }}", [Instance(states, [first], successors, invariant.value)])


def observational_system(rng):
    text, with_call = table(rng)
    local, shared = rng.choices(LABELS, k=2)
    text += ("[Pid] [Sys] op init : -> Sys {constr}\nop pc : Sys Pid -> Label\nop g : Sys -> Label\n"
             f"var S : Sys\nvars I J : Pid\neq pc(init, I) = {local} .\neq g(init) = {shared} .\n")
    own = Term("pc(S, I)", lambda env: env["S"][1 + env["I"]])
    other = Term("pc(S, J)", lambda env: env["S"][1 + env["J"]])
    common = Term("g(S)", lambda env: env["S"][0])
    actions = []
    for name in ["go", "run", "hop"][:rng.randint(1, 3)]:
        terms = with_call([own, common])
        guard = formula(rng, lambda: comparison(rng, terms), 1)
        mine, ours = choice(rng, terms), choice(rng, terms)
        theirs = other if rng.random() < 0.8 else choice(rng, terms)
        actions.append((guard, mine, theirs, ours))
        text += (f"op {name} : Sys Pid -> Sys {{constr}}\nceq {name}(S, I) = S if not {guard.text} .\n"
                 f"eq pc({name}(S, I), J) = if I == J then {mine.text} else {theirs.text} fi .\n"
                 f"ceq g({name}(S, I)) = {ours.text} if {guard.text} .\n")
    same = Term("(I == J)", lambda env: env["I"] == env["J"])
    invariant = formula(rng, lambda: same if rng.random() < 0.15 else comparison(rng, [own, other, common]), 2)
    text += f"pred inv : Sys Pid Pid\neq inv(S, I, J) = {invariant.text} .\n"

    def instance(count):
        def successors(state):
            for (guard, mine, theirs, ours), i in itertools.product(actions, range(count)):
                env = {"S": state, "I": i}
                if guard.value(env):
                    yield (ours.value(env),) + tuple(
                        (mine if i == j else theirs).value({**env, "J": j}) for j in range(count))

        def holds(state):
            return all(invariant.value({"S": state, "I": i, "J": j}) for i in range(count) for j in range(count))
        return Instance(list(itertools.product(LABELS, repeat=count + 1)), [(shared,) + (local,) * count],
                        successors, holds)
    return System(text, "init", [instance(count) for count in (1, 2, 3)])


def is_violated(instance):
    seen, pending = set(instance.starts), list(instance.starts)
    while pending:
        state = pending.pop()
        if not instance.holds(state):
            return True
        new = set(instance.successors(state)) - seen
        seen |= new
        pending += new
    return False


def is_broken_by_a_step(instance):
    return any(not instance.holds(after) for state in instance.states if instance.holds(state)
               for after in instance.successors(state))


def verdicts(systems, suffix):
    text = PRELUDE + "".join(
        f"mod* S{number} {{\n{'ex' if 'Bag' in system.text else 'pr'}(LABEL)\nvars X Y Z : Label\n{system.text}}}\n"
        .replace("mod*", "mod*" if "Sys" in system.text else "mod!") +
        f"verify in S{number} : inv from {system.start}{suffix} .\n" for number, system in enumerate(systems))
    with tempfile.NamedTemporaryFile("w", suffix=".cafe") as file:
        file.write(text)
        file.flush()
        done = subprocess.run([os.environ["DOPPIO"], "-batch", file.name], capture_output=True, text=True)
    # Some random equations of `f` are never tried and contradict those that are. Such a module has no model to judge by.
    found = ["contradictory" if verdict == "unknown" and re.search(r"(may break|needs that) `c?eq f\(", text) else verdict
             for text, verdict in re.findall(r"(.*?)^verdict: ([^\n]*)", done.stdout, re.M | re.S)]
    assert len(found) == len(systems) and "error" not in done.stderr, done.stderr[:2000]
    return found


class Soundness(unittest.TestCase):
    def check(self, seeds, suffix):
        makers = [tuple_system, multiset_system, observational_system]
        counts = collections.Counter()
        for start in range(0, len(seeds), 250):
            batch = seeds[start:start + 250]
            systems = [makers[seed % 3](random.Random(seed)) for seed in batch]
            for seed, system, verdict in zip(batch, systems, verdicts(systems, suffix)):
                counts[verdict] += 1
                violated = any(map(is_violated, system.instances))
                message = f"seed {seed}: {verdict} from {system.start}\n{system.text}"
                if verdict not in ("unknown", "contradictory"):
                    self.assertEqual(verdict == "refuted", violated, message)
                if verdict == "not inductive" or (verdict == "proved" and not suffix):
                    broken = any(map(is_broken_by_a_step, system.instances))
                    self.assertEqual(verdict == "not inductive", broken, message)
        print(dict(counts))
        return counts

    def test_verify(self):
        seeds = range(int(os.environ.get("DOPPIO_SEEDS", 210)))
        counts = self.check(seeds, "")
        for verdict in ["proved", "refuted", "not inductive"]:
            self.assertGreater(counts[verdict], len(seeds) / 30)
        self.assertLess(counts["unknown"], len(seeds) / 15)
        self.assertLess(counts["contradictory"], len(seeds) / 8)

    def test_infer(self):
        seeds = range(int(os.environ.get("DOPPIO_SEEDS", 210)) // 5)
        self.assertGreater(self.check(seeds, " infer")["proved"], len(seeds) / 10)


if __name__ == "__main__":
    unittest.main()

"""Random claims about folds over a list or a multiset, held against every small collection.

Each claim is the start of a system: some literals hold initially, and another is to be an invariant. `verify` must
never prove a false one, and has to prove the true ones, which have no counterexample with few members.
"""
import itertools
import os
import random
import re
import subprocess
import tempfile
import unittest

LABELS = ("a", "b", "c")
ITEMS = [(kind, label) for kind in ("job", "note") for label in LABELS]
MOST_MEMBERS = 5


class Claim:
    """Each fold has its equations, and a Python function of the members and the parameter `K`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"FOLDS{seed}"
        self.is_list = self.random.random() < 0.3
        self.lines = []
        self.folds = []
        literals = [self.literal() for _ in range(self.random.randint(3, 7))]
        orders = itertools.product if self.is_list else None
        states = [(members, label) for size in range(MOST_MEMBERS + (not self.is_list)) for label in LABELS
                  for members in (orders(ITEMS, repeat=size) if orders
                                  else itertools.combinations_with_replacement(ITEMS, size))]
        # Random literals seldom imply each other, so the claim is looked for among them.
        holds = {text: {i for i, state in enumerate(states) if test(*state)} for text, test in literals}
        claims = [(given, goal) for goal in holds for size in (1, 2, 3)
                  for given in itertools.combinations(sorted(set(holds) - {goal}), size)]
        self.random.shuffle(claims)

        def models(given):
            return set.intersection(*(holds[text] for text in given))

        def merit(claim):
            given, goal = claim
            is_needed = len(holds[goal]) < len(states) and not any(
                models(fewer) <= holds[goal] for fewer in itertools.combinations(given, len(given) - 1) if fewer)
            return (models(given) <= holds[goal]) == (seed % 3 > 0), bool(models(given)), is_needed, len(given)

        self.given, self.goal = max(claims or [(("true",), "true")], key=merit)
        self.is_true = not claims or models(self.given) <= holds[self.goal]

    def test_of(self, *variables):
        """A condition on labels, as text and as a function of their values by name."""
        if self.random.random() < 0.35:
            word, join = self.random.choice([("and", all), ("or", any)])
            parts = [self.test_of(*variables) for _ in range(2)]
            return f"({parts[0][0]} {word} {parts[1][0]})", lambda values: join(test(values) for _, test in parts)
        left = self.random.choice(variables)
        right = self.random.choice(LABELS + ("K",))
        wanted = self.random.random() < 0.5
        return (f"({left} = {right})" if wanted else f"(not ({left} = {right}))",
                lambda values: (values[left] == values.get(right, right)) == wanted)

    def define(self, parameters, result, empty, by_kind, word):
        name = f"f{len(self.lines)}"
        sorts = " ".join("Soup" if each == "Y" else "Label" for each in parameters)
        call = f"{name}({', '.join(parameters)}, {{}})"
        self.lines.append(f"op {name} : {sorts} Soup -> {result} .  eq {call.format('none')} = {empty} .")
        for kind, text in by_kind.items():
            more = f"cons({kind}(L), X)" if self.is_list else f"{kind}(L) X"
            self.lines.append(f"eq {call.format(more)} = {text} {word} {call.format('X')} .")
        return name

    def tests_by_kind(self, neutral, *variables):
        tests = {kind: self.test_of(*variables) for kind in ("job", "note")}
        if self.random.random() < 0.6:
            tests[self.random.choice(list(tests))] = (str(neutral).lower(), lambda _: neutral)
        return ({kind: text for kind, (text, _) in tests.items()},
                lambda item, **values: tests[item[0]][1]({"L": item[1], **values}))

    def fold(self):
        form = self.random.choice(["all", "some", "all", "some", "pairs", "count", "each-has"])
        if form in ("all", "some"):
            texts, test = self.tests_by_kind(form == "all", "L")
            name = self.define(["K"], "Bool", str(form == "all").lower(), texts, "and" if form == "all" else "or")
            return f"{name}(K, X)", lambda items, k: (all if form == "all" else any)(test(i, K=k) for i in items)
        if form == "count":
            texts, test = self.tests_by_kind(False, "L")
            name = self.define(["K"], "Nat", "0", {kind: f"(if {text} then 1 else 0 fi)" for kind, text in texts.items()},
                               "+")
            bound = self.random.randint(0, 1)
            return f"({name}(K, X) <= {bound})", lambda items, k: sum(test(i, K=k) for i in items) <= bound
        text, test = self.test_of("L", "M")
        if form == "pairs":
            turned = text.replace("L", "_").replace("M", "L").replace("_", "M")
            inner = self.define(["K", "M"], "Bool", "true", {"job": f"{text} and {turned}", "note": "true"}, "and")
            name = self.define(["K"], "Bool", "true", {"job": f"{inner}(K, L, X)", "note": "true"}, "and")
            return f"{name}(K, X)", lambda items, k: all(
                test({"K": k, "L": i[1], "M": j[1]}) for i, j in itertools.permutations(items, 2) if i[0] == j[0] == "job")
        inner = self.define(["K", "M"], "Bool", "false", {"job": text, "note": "false"}, "or")
        name = self.define(["K", "Y"], "Bool", "true", {"job": "true", "note": f"{inner}(K, L, Y)"}, "and")
        return f"{name}(K, X, X)", lambda items, k: all(
            any(j[0] == "job" and test({"K": k, "L": j[1], "M": i[1]}) for j in items) for i in items if i[0] == "note")

    def literal(self):
        text, test = self.fold()
        return (text, test) if self.random.random() < 0.7 else (f"(not {text})", lambda *state: not test(*state))

    def text(self):
        soup = ("[Item] [Soup]  op cons : Item Soup -> Soup {constr}" if self.is_list else
                "[Item < Soup]  op __ : Soup Soup -> Soup {constr assoc comm id: none}")
        sorts, join = soup.split("  ")
        equations = "\n  ".join(self.lines)
        return f"""mod! {self.name} {{
  pr(NAT)  [Label] [State] {sorts}
  ops a b c : -> Label {{constr}}
  ops job note : Label -> Item {{constr}}
  op none : -> Soup {{constr}}
  {join}
  op <_|_|_> : Label Soup Nat -> State {{constr}}
  vars K L M : Label  vars X Y : Soup  var N : Nat
  {equations}
  preds init inv : State
  eq init(< K | X | N >) = {' and '.join(self.given)} .
  eq inv(< K | X | N >) = {self.goal} .
  trans < K | X | N > => < K | X | N + 1 > .
}}
verify in {self.name} : inv from init .
"""


class Folds(unittest.TestCase):
    def test_verify_agrees_with_brute_force(self):
        truths = set()
        for seed in range(int(os.environ.get("DOPPIO_SEEDS", 24))):
            claim = Claim(seed)
            truths.add(claim.is_true)
            with self.subTest(seed=seed), tempfile.NamedTemporaryFile("w", suffix=".cafe") as file:
                file.write(claim.text())
                file.flush()
                done = subprocess.run([os.environ["DOPPIO"], "-batch", file.name], capture_output=True, text=True)
                verdict, = re.findall(r"^verdict: (.*)", done.stdout, re.M)
                self.assertEqual(verdict == "proved", claim.is_true, claim.text() + done.stdout)
        self.assertEqual(truths, {True, False})


if __name__ == "__main__":
    unittest.main()

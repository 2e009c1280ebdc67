"""The decision procedure of specs/omega.cafe against `modelcheck`, on seeded random structures and formulas."""
import os
import pathlib
import random
import re
import subprocess
import tempfile
import unittest

LIBRARY = pathlib.Path(os.environ["DOPPIO_ROOT"]).resolve() / "specs" / "omega.cafe"
PROBLEMS = 240
FORMULAS_EACH = 4
# The library's notation, and that of `modelcheck`.
UNARY = [("non({})", "~ ({})"), ("e({})", "E[ {} ]"), ("all({})", "A[ {} ]"), ("x({})", "O ({})"),
         ("f({})", "<> ({})"), ("g({})", "[] ({})"), ("g(f({}))", "[] <> ({})")]
BINARY = [("conj({}, {})", "({}) /\\ ({})"), ("disj({}, {})", "({}) \\/ ({})"), ("u({}, {})", "({}) U ({})")]


def formula(draw, depth):
    if depth == 0:
        name = draw.choice("ab")
        return name, f"{name}(S:State)"
    ours, theirs = draw.choice(UNARY + BINARY + BINARY)
    parts = [formula(draw, draw.randrange(max(depth - 2, 0), depth)) for _ in range(ours.count("{}"))]
    return ours.format(*(part[0] for part in parts)), theirs.format(*(part[1] for part in parts))


def problem(seed):
    draw = random.Random(seed)
    states = [f"s{i}" for i in range(draw.randint(2, 4))]
    arcs = [("s0", "s1")] + [(s, t) for s in states for t in states if draw.random() < 0.35]
    true = [(name, s) for name in "ab" for s in states if draw.random() < 0.5]
    facts = " ".join([f"transition({s}, {t})" for s, t in arcs] + [f"elem({name}, {s})" for name, s in true])
    rules = " ".join(f"trans {s} => {t} ." for s, t in arcs)
    labels = " ".join(f"eq {name}({s}) = {str((name, s) in true).lower()} ." for name in "ab" for s in states)
    formulas = [formula(draw, 4) for _ in range(FORMULAS_EACH)]
    return (f"open NAMES .\neq facts(k) = {facts} .\n"
            + "".join(f"red provable(derived(k, s0, {ours}), prop) .\n" for ours, _ in formulas)
            + f"close\nmod! K{seed} {{ [State] ops {' '.join(states)} : -> State {{constr}}\n"
            + f"preds a b : State\n{labels}\n{rules} }}\n"
            + "".join(f"modelcheck in K{seed} : s0 |= {theirs} .\n" for _, theirs in formulas))


class OmegaTest(unittest.TestCase):
    def test_agrees_with_modelcheck(self):
        text = (f'in "{LIBRARY}"\nmod! NAMES {{ ex(OMEGA) ops s0 s1 s2 s3 : -> State {{constr}}\n'
                "ops a b : -> Elementary {constr} op k : -> Kripke {constr} }\n"
                + "".join(problem(seed) for seed in range(PROBLEMS // FORMULAS_EACH)))
        with tempfile.TemporaryDirectory() as folder:
            script = pathlib.Path(folder) / "problems.cafe"
            script.write_text(text)
            run = subprocess.run([os.environ["DOPPIO"], script], capture_output=True, text=True, timeout=600)
        self.assertEqual(run.stderr, "")
        decided = [word == "true" for word in re.findall(r"^\((true|false)\):Bool$", run.stdout, re.M)]
        checked = [word == "proved" for word in re.findall(r"^verdict: (proved|refuted)$", run.stdout, re.M)]
        self.assertEqual(len(decided), PROBLEMS)
        self.assertEqual(decided, checked)
        self.assertTrue(PROBLEMS / 4 < sum(decided) < PROBLEMS * 3 / 4)


if __name__ == "__main__":
    unittest.main()

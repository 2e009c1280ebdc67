"""`sequent` and `compose` against `modelcheck` on the system in which anything may happen, on seeded random sequents."""
import os
import random
import re
import subprocess
import unittest

SEQUENTS = 150
VALUES = ["v0", "v1", "v2"]
MODULES = """
mod! VALUE { [Value] ops v0 v1 v2 : -> Value {constr} }
mod* OPEN { pr(VALUE) [Sys] op at : Sys -> Value  pred p : Sys }
mod! ALL {
  pr(VALUE) [Step] op begin : -> Step  op step : Value Value Bool -> Step
  ops before between : Step -> Value  pred p : Step
  vars X Y : Value  var B : Bool
  eq before(step(X, Y, B)) = X .  eq between(step(X, Y, B)) = Y .  eq p(step(X, Y, B)) = B .
  eq before(begin) = v0 .  eq between(begin) = v0 .  eq p(begin) = false .
""" + "".join(f"trans {old} => step({x}, {y}, {b}) .\n" for old in ("begin", "step(X, Y, B)")
              for x in VALUES for y in VALUES for b in ("true", "false")) + "}\n"
# Each pair is an assertion over a step, and the same for `modelcheck`.
ATOMS = ([("p(S)", "p(T:Step)"), ("p(S'')", "O p(T:Step)"), ("at(S') == at(S)", "between(T:Step) == before(T:Step)"),
          ("at(S'') == at(S')", " \\/ ".join(f"(between(T:Step) == {v} /\\ O before(T:Step) == {v})" for v in VALUES))]
         + [(f"at(S) == {v}", f"before(T:Step) == {v}") for v in VALUES[:2]]
         + [("at(S') == v1", "between(T:Step) == v1")])
CONNECTIVES = ["~ ({})", "({}) /\\ ({})", "({}) \\/ ({})", "({}) -> ({})"]
TEMPORAL = CONNECTIVES + ["O ({})", "[] ({})", "<> ({})", "({}) U ({})", "({}) W ({})"]


def fill(shape, *parts):
    return tuple(shape.format(*(part[side] for part in parts)) for side in (0, 1))


def formula(draw, shapes, depth):
    if depth == 0:
        return draw.choice(ATOMS)
    shape = draw.choice(shapes)
    return fill(shape, *(formula(draw, shapes, draw.randrange(depth)) for _ in range(shape.count("{}"))))


def verdicts(command, sequents):
    text = MODULES + "".join(
        f"{command} in OPEN : s over Sys : {premises[0]} |- {goal[0]} .\n"
        f"modelcheck in ALL : begin |= O (({premises[1]}) -> ({goal[1]})) .\n" for premises, goal in sequents)
    run = subprocess.run([os.environ["DOPPIO"]], input=text, capture_output=True, text=True, timeout=600)
    assert run.stderr == "", run.stderr
    found = re.findall(r"^(note: the premises contradict each other\n.*\n)?verdict: (\w+)$", run.stdout, re.M)
    valid = [bool(vacuous) or word == "proved" for vacuous, word in found]
    assert len(valid) == 2 * len(sequents)
    return list(zip(valid[::2], valid[1::2]))


class SequentTest(unittest.TestCase):
    def test_execution_is_exact(self):
        sequents = []
        for draw in map(random.Random, range(SEQUENTS)):
            system = fill("[] ({}) /\\ [] ({}) /\\ ({})", formula(draw, CONNECTIVES, 2), formula(draw, TEMPORAL, 1),
                          formula(draw, TEMPORAL, 2))
            sequents.append((system, formula(draw, TEMPORAL, 3)))
        results = verdicts("sequent", sequents)
        for sequent, (ours, theirs) in zip(sequents, results):
            self.assertEqual(ours, theirs, sequent)
        self.assertTrue(SEQUENTS / 5 < sum(ours for ours, _ in results) < SEQUENTS * 4 / 5)

    def test_composition_is_sound(self):
        def contract(draw):
            return fill("(~ ({})) R ({})", formula(draw, CONNECTIVES, draw.randrange(2)), formula(draw, CONNECTIVES, 1))

        sequents = [(fill("({}) /\\ ({}) /\\ ({})", *(contract(draw) for _ in range(3))), contract(draw))
                    for draw in map(random.Random, range(SEQUENTS))]
        results = verdicts("compose", sequents)
        for sequent, (ours, theirs) in zip(sequents, results):
            self.assertLessEqual(ours, theirs, sequent)
        self.assertTrue(SEQUENTS / 10 < sum(ours for ours, _ in results) < SEQUENTS * 4 / 5)


if __name__ == "__main__":
    unittest.main()

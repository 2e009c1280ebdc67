"""Random observational systems, as circuits and in Python: `bounded`, `simulate`, `modelcheck` and `infer` must agree
with a plain search of the states."""
import itertools
import os
import random
import re
import subprocess
import unittest

LABELS = ("a", "b", "c")
NUMBERS = 3


class System:
    """A state is the label and the flag of each process, and a counter. A term is its text and its function."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"SYS{seed}"
        self.actions = [self.action() for _ in range(4)]
        label = self.random.choice(LABELS[1:])
        text, holds = self.atom()
        self.goal = (f"(pc(S, I) = {label}) and not (I = J) implies {text}",
                     lambda s, i, j: s[0][i] != label or i == j or holds(s, i, j))

    def atom(self):
        label, bound = self.random.choice(LABELS), self.random.randint(1, 2)
        text, holds = self.random.choice([
            (f"(pc(S, J) = {label})", lambda s, i, j: s[0][j] == label),
            ("flag(S, I)", lambda s, i, j: s[1][i]),
            ("flag(S, J)", lambda s, i, j: s[1][j]),
            (f"(count(S) < {bound})", lambda s, i, j: s[2] < bound)])
        return (text, holds) if self.random.random() < 0.5 else (f"(not {text})", lambda *args: not holds(*args))

    def action(self):
        source, target = self.random.choice("aab" + "bc"), self.random.choice(LABELS)
        return source, self.atom(), target, self.atom(), self.random.choice([None, None, 0, 1])

    def text(self):
        lines = [f"mod* {self.name} {{ pr(NAT + LABEL) [Pid] [Sys] op init : -> Sys {{constr}}",
                 "op pc : Sys Pid -> Label  op flag : Sys Pid -> Bool  op count : Sys -> Nat  pred inv : Sys Pid Pid",
                 "var S : Sys  vars I J K : Pid",
                 "eq pc(init, K) = a .  eq flag(init, K) = false .  eq count(init) = 0 ."]
        for number, (source, guard, target, flag, count) in enumerate(self.actions):
            call, enabled = f"act{number}(S, I, J)", f"(pc(S, I) = {source}) and {guard[0]}"
            lines += [f"op act{number} : Sys Pid Pid -> Sys {{constr}}",
                      f"ceq pc({call}, K) = (if K = I then {target} else pc(S, K) fi) if {enabled} .",
                      f"ceq flag({call}, K) = (if K = J then {flag[0]} else flag(S, K) fi) if {enabled} .",
                      f"ceq count({call}) = {dict({None: 'count(S)', 0: '0', 1: 'count(S) + 1'})[count]} if {enabled} .",
                      f"ceq {call} = S if not ({enabled}) ."]
        return "\n".join(lines + [f"eq inv(S, I, J) = ({self.goal[0]}) .", "}"])

    def successors(self, state, size, numbers):
        for (source, guard, target, flag, count), i, j in itertools.product(self.actions, range(size), range(size)):
            after = state[2] if count is None else (state[2] + 1) * count
            if state[0][i] == source and guard[1](state, i, j) and after < numbers:
                yield (state[0][:i] + (target,) + state[0][i + 1:],
                       state[1][:j] + (bool(flag[1](state, i, j)),) + state[1][j + 1:], after)

    def search(self, size, numbers=NUMBERS):
        """The number of states, and the length of a shortest run that breaks the goal."""
        frontier = {(("a",) * size, (False,) * size, 0)}
        seen, shortest = set(frontier), None
        for depth in itertools.count():
            if not frontier:
                return len(seen), shortest
            if shortest is None and any(not self.goal[1](state, i, j) for state in frontier
                                        for i in range(size) for j in range(size)):
                shortest = depth
            frontier = {after for state in frontier for after in self.successors(state, size, numbers)} - seen
            seen |= frontier


def run(system, command):
    text = "mod! LABEL { [Label] ops a b c : -> Label {constr} eq (a = b) = false . eq (a = c) = false . " \
           f"eq (b = c) = false . }}\n{system.text()}\nselect {system.name} .\n{command}\n"
    done = subprocess.run([os.environ["DOPPIO"], "-batch", "/dev/stdin"], input=text, capture_output=True, text=True)
    assert "error" not in done.stderr, done.stderr
    return done.stdout


class Instances(unittest.TestCase):
    SEEDS = range(int(os.environ.get("DOPPIO_SEEDS", 40)))

    def test_searches_agree_with_the_plain_one(self):
        broken = 0
        for seed in self.SEEDS:
            system = System(seed)
            states, shortest = system.search(3)
            broken += shortest is not None
            sizes = f"init with Pid 3, Nat {NUMBERS}"
            output = run(system, f"bounded inv from {sizes} depth {shortest or 5} .\nsimulate inv from {sizes} runs 256 .\n"
                                 f"modelcheck {sizes} |= [] count(S:Sys) < {NUMBERS} .\n"
                                 f"modelcheck {sizes} |= [] inv(S:Sys, I:Pid, J:Pid) .")
            lengths = [int(length) for length in re.findall(r"a counterexample of (\d+) step", output)]
            with self.subTest(seed=seed):
                self.assertEqual(output.count("verdict: refuted"), 0 if shortest is None else 2, output)
                self.assertEqual(min(lengths, default=None), shortest)
                self.assertEqual(lengths[:1], [] if shortest is None else [shortest])
                self.assertEqual(int(re.search(r"^(\d+) states?$", output, re.M)[1]), states)
                self.assertEqual(re.findall(r"it is (\w+) in this", output), ["true", str(shortest is None).lower()])
        self.assertTrue(0 < broken < len(self.SEEDS))

    def test_infer_proves_the_true_goals_and_no_others(self):
        inferred = 0
        for seed in range(3 * len(self.SEEDS)):
            system = System(seed)
            is_true = system.search(3, 5)[1] is None
            if not is_true and seed not in self.SEEDS:
                continue
            output = run(system, "verify inv from init infer .")
            inferred += "inferred lemmas" in output
            with self.subTest(seed=seed):
                self.assertIn("verdict: proved" if is_true else "verdict: refuted", output)
        self.assertGreater(inferred, 2)

    def test_unusual_equations_are_followed_or_named(self):
        def bounded(equations):
            return subprocess.run([os.environ["DOPPIO"], "-batch", "/dev/stdin"], capture_output=True, text=True, input=f"""
                mod! KEY {{ [Key] ops up down : -> Key {{constr}} }}
                mod* M {{ pr(NAT + KEY) [Sys] op init : -> Sys {{constr}}  op press : Sys Key -> Sys {{constr}}
                  op tick : Sys -> Sys {{constr}}  op n : Sys -> Nat  preds coin low : Sys  var S : Sys  var K : Key
                  eq n(init) = 0 .  eq low(S) = n(S) < 2 .  {equations} }}
                bounded in M : low from init with Nat 3 depth 4 .""").stdout

        for equations, steps in [
                ("eq n(press(S, up)) = n(S) + 1 . eq n(press(S, down)) = 0 . eq n(tick(S)) = n(S) .", 2),
                ("eq n(tick(S)) = n(S) + 1 . eq n(press(S, K)) = n(tick(tick(S))) .", 1),
                ("eq n(press(S, K)) = n(S) . eq n(tick(S)) = if coin(S) then n(S) + 1 else 0 fi .", 2)]:
            self.assertIn(f"a counterexample of {steps} step", bounded(equations))
        self.assertIn("some steps of `tick` are left out", bounded("eq n(press(S, K)) = n(S) . eq n(tick(S)) = 9 ."))
        self.assertIn("some steps of `press` are left out", bounded("eq n(press(S, up)) = 1 . eq n(tick(S)) = 0 ."))
        self.assertNotIn("left out", bounded("eq n(press(S, K)) = 1 . eq n(tick(S)) = 0 ."))


if __name__ == "__main__":
    unittest.main()

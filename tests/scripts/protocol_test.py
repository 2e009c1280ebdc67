"""`verify` on large proofs and on attacks: steps side by side, planning, and the chart of a run."""

import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
ROOT = Path(os.environ["DOPPIO_ROOT"])
SEEDS = int(os.environ.get("DOPPIO_SEEDS", "8"))


def pigeons(count, holes):
    """Each of three actions raises the alarm if the pigeons sit in the holes and no two in one. That takes many cases."""
    birds = range(count)
    placed = [" or ".join(f"at(S, {bird}, {hole})" for hole in range(holes)) for bird in birds]
    apart = [f"not (at(S, {a}, {hole}) and at(S, {b}, {hole}))" for hole in range(holes) for a in birds for b in range(a)]
    crowded = " and ".join(f"({part})" for part in placed + apart)
    steps = "".join(f"eq alarm({name}(S)) = alarm(S) or crowded(S) . eq at({name}(S), B, H) = at(S, B, H) .\n" for name in "abc")
    return f"""mod* LOFT {{ pr(NAT) [Sys] op init : -> Sys {{constr}} ops a b c : Sys -> Sys {{constr}}
      pred at : Sys Nat Nat  preds alarm crowded calm : Sys  var S : Sys  vars B H : Nat
      eq at(init, B, H) = B == H .  eq alarm(init) = false .  {steps}
      eq crowded(S) = {crowded} .  eq calm(S) = not alarm(S) . }}
    verify in LOFT : calm from init .\n"""


class Switches:
    """Random actions on the switches of one of many owners. Arguments that change nothing keep a search forwards shallow."""

    COUNT = 9

    def __init__(self, seed):
        choose = random.Random(seed)
        self.actions = []
        for target in range(self.COUNT):
            for _ in range(choose.choice([1, 1, 2])):
                needs = {i: choose.random() < 0.8 for i in choose.sample(range(target), min(target, 2))}
                self.actions.append((needs | ({target - 1: True} if target else {}),
                                     {choose.randrange(self.COUNT): False} | {target: True}))

    def after(self, state, number):
        needs, sets = self.actions[number]
        is_enabled = all(state[i] == value for i, value in needs.items())
        return tuple(sets.get(i, old) if is_enabled else old for i, old in enumerate(state))

    def can_break(self):
        reached = [(False,) * self.COUNT]
        for state in reached:
            reached += {self.after(state, number) for number in range(len(self.actions))} - set(reached)
        return any(state[-1] for state in reached)

    def text(self):
        lines = ["mod* BOARD { [Sys Owner] op init : -> Sys {constr} var S : Sys vars O P Q R : Owner"]
        lines += [f"pred on{i} : Sys Owner eq on{i}(init, P) = false ." for i in range(self.COUNT)]
        for number, (needs, sets) in enumerate(self.actions):
            call = f"act{number}(S, O, Q, R)"
            guard = " and ".join([f"{'' if value else 'not '}on{i}(S, O)" for i, value in needs.items()] or ["true"])
            lines.append(f"op act{number} : Sys Owner Owner Owner -> Sys {{constr}} ceq {call} = S if not ({guard}) .")
            for i in range(self.COUNT):
                value = f"if P = O then {str(sets[i]).lower()} else on{i}(S, P) fi" if i in sets else f"on{i}(S, P)"
                lines.append(f"ceq on{i}({call}, P) = {value} if {guard} .")
        lines.append(f"pred safe : Sys Owner eq safe(S, P) = not on{self.COUNT - 1}(S, P) . }}")
        return "\n".join(lines) + "\nverify in BOARD : safe from init .\n"


class Protocols(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_doppio(self, text, *options):
        (self.folder / "in.cafe").write_text(text)
        done = subprocess.run([DOPPIO, "-q", *options, "-batch", "in.cafe"], cwd=self.folder, capture_output=True,
                              text=True, timeout=600)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def test_hard_steps_give_one_output_for_any_number_of_jobs(self):
        text = pigeons(6, 5) + 'export json "proof.json" .\n'
        outputs = [(self.run_doppio(text, "--jobs", jobs), (self.folder / "proof.json").read_text()) for jobs in "13"]
        self.assertEqual(outputs[0], outputs[1])
        cases = re.search(r"initial state \d+, a (\d+), b (\d+), c (\d+)\nverdict: proved", outputs[0][0])
        self.assertGreater(min(map(int, cases.groups())), 500)

    def test_the_false_twin_of_hard_steps_is_refuted(self):
        self.assertIn("verdict: refuted", self.run_doppio(pigeons(6, 6), "--jobs", "3"))

    def test_planning_agrees_with_a_search_of_all_states(self):
        outcomes = set()
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                board = Switches(seed)
                output = self.run_doppio(board.text())
                outcomes.add(board.can_break())
                self.assertEqual("verdict: refuted" in output, board.can_break())
                if board.can_break():
                    owner = re.search(r"safe\(state,(\w+)\) is false", output)[1]
                    state = (False,) * board.COUNT
                    for number in re.findall(rf"(?m)^  \d+\. act(\d+)\({owner},", output):
                        state = board.after(state, int(number))
                    self.assertTrue(state[-1])
        self.assertEqual(outcomes, {False, True})

    def test_a_repaired_protocol_without_its_lemmas_is_not_refuted(self):
        output = self.run_doppio(f"in {ROOT}/specs/key-transport.cafe\nverify in REPAIRED : secrecy from init .\n")
        self.assertRegex(output, "verdict: (unknown|not inductive)")
        self.assertEqual(output.count("-- verify in"), 1)

    def test_an_attack_is_drawn_and_its_names_stay_text(self):
        text = (ROOT / "specs/key-transport.cafe").read_text().replace("eve", "<eve>").replace("beli<eve>s", "believes")
        self.run_doppio(text + 'verify in FIRST-VERSION : secrecy from init .\nexport html "run.html" .\n')
        page = (self.folder / "run.html").read_text()
        self.assertNotIn("<eve>", page)
        chart = re.search(r'<figure class="chart">.*?</figure>', page, re.S)[0]
        self.assertEqual(re.findall(r"<b [^>]*><code>(.*?)</code>", chart), ["part1", "&#60;eve&#62;", "part2"])
        self.assertEqual(re.findall(r'<p class="right" style="grid-area: \d+ / (\d) / auto / (\d)"><span>\d. (\w+)', chart),
                         [("2", "4", "send"), ("4", "6", "inject")])


if __name__ == "__main__":
    unittest.main()

"""The audit of hand-written scores: faulty ones are refused for the right reason, and sound ones raise no alarm."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
ROOT = Path(os.environ["DOPPIO_ROOT"]).resolve()
# Without its claim, so that the audit has to find out what it proves.
QLOCK = re.sub(r"(?m)^in .*$", lambda _: (ROOT / "specs/qlock.cafe").read_text(),
               re.sub(r"(?m)^claim .*$", "", (ROOT / "proofscores/qlock/by-hand.cafe").read_text()))

PEANO = """
mod! PNAT { [Nat] op 0 : -> Nat {constr}  op s : Nat -> Nat {constr}  op _+_ : Nat Nat -> Nat
  preds even zero : Nat  vars X Y : Nat
  eq 0 + Y = Y .  eq s(X) + Y = s(X + Y) .  eq (0 = s(X)) = false .  eq (s(X) = s(Y)) = (X = Y) .
  eq even(0) = true .  eq even(s(X)) = not even(X) .  eq zero(X) = (X == 0) . }
"""

LOCK = """
mod! LABEL { [Label] ops rs ws cs : -> Label {constr}
  eq (rs = ws) = false . eq (rs = cs) = false . eq (ws = cs) = false . }
mod* PID { [Pid] }
mod* LOCK { pr(LABEL + PID) [Sys]
  op init : -> Sys {constr}  ops enter leave : Sys Pid -> Sys {constr}
  op pc : Sys Pid -> Label  pred held : Sys  pred inv1 : Sys Pid Pid  pred inv2 : Sys Pid
  var S : Sys  vars I J : Pid
  eq pc(init, I) = rs .  eq held(init) = false .
  ceq pc(enter(S, I), J) = (if I = J then cs else pc(S, J) fi) if not held(S) .
  ceq held(enter(S, I)) = true if not held(S) .
  ceq enter(S, I) = S if held(S) .
  ceq pc(leave(S, I), J) = (if I = J then rs else pc(S, J) fi) if pc(S, I) = cs .
  ceq held(leave(S, I)) = false if pc(S, I) = cs .
  ceq leave(S, I) = S if not (pc(S, I) = cs) .
  eq inv1(S, I, J) = (pc(S, I) = cs and pc(S, J) = cs implies I = J) .
  eq inv2(S, I) = (pc(S, I) = cs implies held(S)) . }
"""


def block(module, constants, *lines):
    return f"open {module} . {constants} " + " ".join(f"{line} ." for line in lines) + " close\n"


def nat(*lines):
    return block("PNAT", "ops x y : -> Nat .", *lines)


def lock(*lines):
    return block("LOCK", "op s : -> Sys . ops i j k : -> Pid .", *lines)


ENTER = "red inv2(s, i) implies inv2(enter(s, k), i)"
LEAVE = "red inv1(s, i, k) implies inv2(s, i) implies inv2(leave(s, k), i)"
LOCK_BLOCKS = [
    lock("red inv2(init, i)"),
    lock("eq held(s) = true", ENTER),
    lock("eq held(s) = false", ENTER),
    lock("eq pc(s, k) = cs", "eq i = k", LEAVE),
    lock("eq pc(s, k) = cs", "eq (i = k) = false", LEAVE),
    lock("eq pc(s, k) = rs", LEAVE),
    lock("eq pc(s, k) = ws", LEAVE),
]
BASE = nat("red 0 + 0 = 0")
STEP = nat("eq x + 0 = x", "red s(x) + 0 = s(x)")


LAST = {}


def theorems():
    """Those of the score that was audited last."""
    return [theorem["statement"] for theorem in LAST["theorems"]]


def audit(score, *options):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "score.cafe").write_text(score)
        done = subprocess.run([DOPPIO, "check", "--json", "report.json", *options, "score.cafe"], cwd=folder,
                              capture_output=True, text=True, timeout=120)
        LAST.update(json.loads((Path(folder) / "report.json").read_text())["files"][0])
    findings = LAST["findings"]
    assert done.returncode == any(finding["weight"] == "failure" for finding in findings), done.stdout
    return findings


class Audit(unittest.TestCase):
    def expect(self, score, *kinds, saying=""):
        findings = audit(score)
        # Whether a block is redundant depends on the order in which the others are tried.
        self.assertEqual({finding["kind"] for finding in findings} - ({"redundant"} - set(kinds)), set(kinds), findings)
        self.assertIn(saying, " ".join(finding["message"] + " " + finding["detail"] for finding in findings))
        return findings


class Splits(Audit):
    def test_a_complete_score_only_lists_its_lemma(self):
        self.expect(LOCK + "".join(LOCK_BLOCKS), "lemma", saying="inv1(S:Sys,")

    def test_any_block_left_out_is_missed_and_can_be_pasted_back(self):
        for index in range(len(LOCK_BLOCKS)):
            with self.subTest(index):
                score = LOCK + "".join(LOCK_BLOCKS[:index] + LOCK_BLOCKS[index + 1:])
                findings = audit(score)
                blocks = [finding["detail"] for finding in findings if finding["kind"] == "missing-case"]
                self.assertEqual(len(blocks), 1)
                self.expect(score + blocks[0], "lemma")

    def test_an_action_left_out(self):
        self.expect(LOCK + "".join(LOCK_BLOCKS[:3]), "missing-case", saying="leave(")

    def test_a_step_for_one_process_only(self):
        special = [text.replace("enter(s, k)", "enter(s, i)") for text in LOCK_BLOCKS]
        self.expect(LOCK + "".join(special), "lemma", "missing-case", saying="enter(")

    def test_constants_may_be_named_anew_in_each_block(self):
        renamed = re.sub(r"\bk\b", "other", LOCK_BLOCKS[4])
        self.expect(LOCK + "".join(LOCK_BLOCKS[:4] + [renamed] + LOCK_BLOCKS[5:]), "lemma")

    def test_a_case_may_be_written_into_the_goal(self):
        same = lock("eq pc(s, k) = cs", "red inv2(s, k) implies inv2(leave(s, k), k)")
        kinds = {finding["kind"] for finding in audit(LOCK + "".join(LOCK_BLOCKS[:3] + [same] + LOCK_BLOCKS[4:]))}
        self.assertLessEqual(kinds, {"lemma", "assumption"})

    def test_a_named_step_and_successor_state(self):
        steps = "mod ISTEP { pr(LOCK) ops s s' : -> Sys  ops i k : -> Pid  pred istep : Pid " \
                "eq istep(I:Pid) = inv2(s, I) implies inv2(s', I) . }\n"
        cases = [block("ISTEP", "", f"eq held(s) = {value}", "eq s' = enter(s, k)", "red istep(i)")
                 for value in ("true", "false")]
        rest = LOCK + steps + "".join(LOCK_BLOCKS[:1] + LOCK_BLOCKS[3:])
        self.expect(rest + "".join(cases), "lemma")
        self.expect(rest + cases[0], "lemma", "missing-case", saying="held(s) = false")

    def test_constructor_cases(self):
        goal = "red x = 0 or not (0 = x)"
        zero, positive = nat("eq x = 0", goal), nat("eq x = s(y)", goal)
        self.expect(PEANO + zero + positive)
        self.expect(PEANO + zero + nat("eq x = s(s(y))", goal), "missing-case", saying="s(0) = 0")
        self.expect(PEANO + positive, "assumption", saying="s(Y:Nat)")

    def test_a_witness_that_the_goal_mentions(self):
        goal = "red even(x + y) or not even(x + y)"
        self.expect(PEANO + nat("eq x = 0", goal) + nat("eq x = s(y)", goal), "missing-case")

    def test_a_constant_that_the_module_has(self):
        self.expect(PEANO + block("PNAT", "op 0 : -> Nat .", "red even(0)"), "not-fresh")

    def test_built_in_arithmetic(self):
        cases = [block("INT", "ops m n : -> Int . pred p : Int Int .", f"eq {case}", "red p(m, n) or not p(m, n)")
                 for case in ("m < n = true", "m = n", "n < m = true")]
        self.expect("".join(cases))
        self.expect("".join(cases[:2]), "missing-case")

    def test_values_of_a_loose_sort_are_taken_on_trust(self):
        spec = "mod* C { [C] ops red green : -> C pred p : C eq p(red) = true . eq p(green) = true . }\n"
        cases = [block("C", "op c : -> C .", f"eq c = {colour}", "red p(c)") for colour in ("red", "green")]
        self.expect(spec + "".join(cases), "assumption")

    def test_a_lone_constant_is_not_the_only_value(self):
        spec = "mod! P { [Prin] op intruder : -> Prin {constr} preds a b : Prin }\n"
        cases = [block("P", "op p : -> Prin .", *lines, "red a(p) or not a(p)") for lines in (
            ["eq b(p) = true"], ["eq b(p) = false", "eq p = intruder"], ["eq b(p) = false", "eq (p = intruder) = false"])]
        self.expect(spec + "".join(cases))
        self.expect(spec + "".join(cases[:2]), "missing-case", saying="(p = intruder) = false")

    def test_facts_about_one_example_are_no_split(self):
        self.expect(PEANO + nat("eq even(x) = true", "eq (x = y) = false", "eq even(y) = true", "red even(x) = even(y)",
                                "red even(y) = even(x)"), "assumption")

    def test_a_case_that_is_ruled_out_on_trust(self):
        spec = """mod! BAG { pr(NAT) [Nat < B] op none : -> B {constr} op __ : B B -> B {assoc comm id: none constr}
          pred stops : Nat  ceq stops(N:Nat) = true if N < 2 .
          ceq stops(N:Nat) = stops(if 2 divides N then N quo 2 else 3 * N + 1 fi) if N >= 2 .
          preds ok p : B  eq ok(none) = true . eq ok(N:Nat X:B) = stops(N) and ok(X) . }\n"""
        constants, goal = "op n : -> Nat . op b : -> B .", "red p(b) or not p(b) or n > 0"
        self.expect(spec + block("BAG", constants, "eq ok(n b) = false", goal)
                    + block("BAG", constants, "eq ok(b) = true", goal), "assumption", saying="terminate")

    def test_notes(self):
        impossible = lock("eq held(s) = true", "eq i = k", "eq (i = k) = false", ENTER)
        self.expect(LOCK + "".join(LOCK_BLOCKS) + impossible, "lemma", "contradictory")
        self.expect(LOCK + "".join(LOCK_BLOCKS) + lock("eq held(s) = true", "eq i = k", ENTER), "lemma", "redundant")


class Inductions(Audit):
    def test_base_and_step(self):
        self.expect(PEANO + BASE + STEP)
        self.expect(PEANO + STEP, "missing-case", saying="red (0 + 0) = 0 .")
        self.expect(PEANO + "red in PNAT : 0 + 0 == 0 .\n" + STEP)

    def test_built_in_numbers(self):
        spec = "mod! F { pr(NAT) op f : Nat -> Nat eq f(0) = 0 . eq f(N:NzNat) = f(p N) . }\n"
        step = block("F", "op n : -> NzNat .", "eq f(p n) = 0", "red f(n) = 0")
        self.expect(spec + block("F", "", "red f(0) = 0") + step)
        self.expect(spec + "claim [c] in F : f(N:Nat) = 0 .\n" + step, "claim", saying="f(0) = 0")

    def test_constructors_with_laws_between_them(self):
        spec = "mod! Z { [Z] op 0 : -> Z ops s p : Z -> Z pred ok : Z var I : Z eq s(p(I)) = I . eq p(s(I)) = I . " \
               "eq ok(0) = true . eq ok(s(I)) = ok(I) . }\n"
        self.expect(spec + block("Z", "", "red ok(0)") + block("Z", "op i : -> Z .", "red ok(i) implies ok(s(i))"),
                    "missing-case", saying="ok(p(")

    def test_both_in_one_block(self):
        self.expect(PEANO + nat("eq x + 0 = x", "red 0 + 0 = 0", "red s(x) + 0 = s(x)"))

    def test_cases_written_as_equations(self):
        self.expect(PEANO + nat("eq x = 0", "red x + 0 = x") + nat("eq x = s(y)", "eq y + 0 = y", "red x + 0 = x"))

    def test_a_hypothesis_for_all_values_is_circular(self):
        self.expect(PEANO + BASE + nat("eq X + 0 = X", "red s(x) + 0 = s(x)"), "circular")

    def test_an_invariant_assumed_of_the_next_state(self):
        cheat = lock("red inv2(enter(s, k), i) implies inv2(enter(s, k), i)")
        self.expect(LOCK + "".join(LOCK_BLOCKS[:1] + [cheat] + LOCK_BLOCKS[3:]), "lemma", "circular")

    def test_a_theorem_that_looks_like_a_step(self):
        self.expect(PEANO + nat("red even(0)") + nat("red even(x) implies even(s(s(x)))"))
        self.assertEqual(theorems(), ["in PNAT : even(X:Nat) implies even(s(s(X)))"])

    def test_the_score_or_the_solver_proves_a_lemma(self):
        use = nat("eq X + 0 = X", "red even(x + 0) = even(x)")
        self.expect(PEANO + use)
        self.expect(PEANO + use + BASE + STEP)

    def test_lemmas_that_prove_each_other(self):
        spec = "mod* M { [S] preds p q : S var X : S }\n"
        self.expect(spec + block("M", "op a : -> S .", "eq q(X) = true", "eq p(X) = q(X)", "red p(a)")
                    + block("M", "op a : -> S .", "eq p(X) = true", "eq q(X) = p(X)", "red q(a)"), "circular", "lemma")

    def test_a_lemma_shown_from_a_later_state(self):
        spec = """mod* O { [Sys] op init : -> Sys {constr} ops a b : Sys -> Sys {constr} preds f g : Sys var S : Sys
          eq f(init) = true . eq g(init) = true . eq f(a(S)) = f(S) . eq g(a(S)) = false .
          eq f(b(S)) = g(S) . eq g(b(S)) = g(S) . }\n"""

        def score(*goals):
            return spec + "".join(block("O", "op s : -> Sys .", f"red {goal}")
                                  for goal in ("f(init)", "f(s) implies f(a(s))", *goals))

        self.expect(score("f(s) and g(s) implies f(b(s))", "f(b(s)) implies g(s)"), "circular", saying="later state")
        self.expect(score("g(b(s)) implies f(s) implies f(b(s))", "g(init)", "g(s) implies g(b(s))",
                          "f(b(a(s))) implies g(s) implies g(a(s))"), "circular", saying="f(b(a(s)))")

    def test_a_step_that_is_assumed_backwards(self):
        spec = """mod! M { [E < L] op nil : -> L {constr} op __ : L L -> L {constr assoc id: nil} pred p : L
          eq p(E:E L:L) = p(L) . eq p(nil) = false . }\n"""
        constants = "op e : -> E . op l : -> L ."
        self.expect(spec + block("M", constants, "red p(l) implies p(e l)")
                    + block("M", constants, "red p(e l) implies p(l)"), "circular")

    def test_a_hypothesis_of_no_complete_induction(self):
        spec = PEANO + """mod! LE { pr(PNAT) pred le : Nat Nat vars M N : Nat
          eq le(0, N) = true . eq le(s(M), 0) = false . eq le(s(M), s(N)) = le(M, N) . }\n"""
        constants = "ops x y : -> Nat ."
        self.expect(spec + block("LE", constants, "red le(0, y)")
                    + block("LE", constants, "red le(x, y) implies le(s(x), s(y))"))
        self.assertEqual(sorted(theorems()), ["in LE : le(0,Y:Nat)", "in LE : le(X:Nat,Y:Nat) implies le(s(X),s(Y))"])

    def test_a_lemma_shown_with_a_further_axiom(self):
        spec = "mod* P { [E] preds p q : E eq q(X:E) = p(X) . } mod* ALL { pr(P) eq p(X:E) = true . }\n"
        shown = block("ALL", "op e : -> E .", "red p(e)")
        use = ("op e : -> E .", "eq [lemma]: p(X:E) = true", "red q(e)")
        self.expect(spec + shown + block("P", *use), "lemma")
        self.expect(spec + shown + block("ALL", *use))

    def test_a_lemma_hidden_in_a_module(self):
        self.expect(PEANO + "mod CHEAT { pr(PNAT) eq even(N:Nat) = true . }\n"
                    + block("CHEAT", "op x : -> Nat .", "red even(x + x)"), "false-lemma", saying="n = s(0)")


class KindsOfInduction(Audit):
    """Each is a theorem, and none once a block is left out or its hypothesis is no smaller."""

    def expect_proof(self, spec, blocks, theorem, cheat):
        claim = f"claim [c] in M : {theorem} .\n"
        self.expect(spec + claim + "".join(blocks))
        self.assertTrue(LAST["claims"][0]["met"])
        faulty = [blocks[:index] + blocks[index + 1:] for index in range(len(blocks))] + [blocks[:-1] + [cheat]]
        for others in faulty:
            with self.subTest("".join(others)):
                audit(spec + claim + "".join(others), "--by-hand")
                self.assertEqual((LAST["status"], LAST["claims"][0]["met"]), ("failed", False))

    def on(self, *lines):
        return block("M", "ops x y : -> Nat .", *lines)

    def test_on_two_variables(self):
        spec = PEANO + """mod! M { pr(PNAT) pred le : Nat Nat vars I J : Nat
          eq le(0, J) = true . eq le(s(I), 0) = false . eq le(s(I), s(J)) = le(I, J) .
          pred total : Nat Nat eq total(I, J) = le(I, J) or le(J, I) . }\n"""
        self.expect_proof(spec, [self.on("red total(0, y)"), self.on("red total(s(x), 0)"),
                                 self.on("red total(x, y) implies total(s(x), s(y))")],
                          "total(A:Nat, B:Nat)", self.on("red total(s(y), s(x)) implies total(s(x), s(y))"))

    def test_simultaneous(self):
        spec = PEANO + """mod! M { pr(PNAT) preds a b : Nat
          eq a(0) = true . eq b(0) = true . eq a(s(I:Nat)) = b(I) . eq b(s(I:Nat)) = a(I) . }\n"""
        self.expect_proof(spec, [self.on("red a(0)"), self.on("red b(0)"), self.on("red b(x) implies a(s(x))"),
                                 self.on("red a(x) implies b(s(x))")],
                          "a(A:Nat)", self.on("red a(s(s(x))) implies b(s(x))"))

    def test_on_a_variable_of_the_premise(self):
        step = "(s(x) + y = s(x) + z) implies (y = z)"
        blocks = [block("M", "ops x y z : -> Nat .", f"red {goal}") for goal in (
            "(0 + y = 0 + z) implies (y = z)", f"((x + y = x + z) implies (y = z)) implies ({step})", f"({step}) implies ({step})")]
        spec = PEANO + "mod! M { pr(PNAT) }\n"
        self.expect_proof(spec, blocks[:2], "(A:Nat + B:Nat = A + C:Nat) implies (B = C)", blocks[2])
        self.expect(spec + blocks[0] + blocks[1])
        self.assertEqual(len(theorems()), 1)

    def test_a_general_hypothesis_of_a_symmetric_goal(self):
        lemmas = "A:Nat + B:Nat = B + A assuming C:Nat + 0 = C, C:Nat + s(D:Nat) = s(C + D)"
        step = "eq X + s(Y) = s(X + Y)", "red s(x) + y = y + s(x)"
        self.expect_proof(PEANO + "mod! M { pr(PNAT) vars X Y : Nat }\n",
                          [self.on("eq X + 0 = X", "red 0 + y = y + 0"), self.on("eq Y + x = x + Y", *step)],
                          lemmas, self.on("eq s(x) + Y = Y + s(x)", *step))

    def test_by_two_steps(self):
        spec = PEANO + "mod! M { pr(PNAT) pred a : Nat eq a(0) = true . eq a(s(0)) = true . eq a(s(s(I:Nat))) = a(I) . }\n"
        self.expect_proof(spec, [self.on("red a(0)"), self.on("red a(s(0))"), self.on("red a(x) implies a(s(s(x)))")],
                          "a(A:Nat)", self.on("red a(s(s(s(s(x))))) implies a(s(s(x)))"))

    def test_on_a_measure(self):
        spec = "mod! M { pr(NAT) pred a : Nat ceq a(N:Nat) = true if N <= 1 . ceq a(N:Nat) = a(sd(N, 2)) if not N <= 1 . }\n"
        step = "eq (x <= 1) = false", "red a(x)"
        self.expect_proof(spec, [self.on("eq x <= 1 = true", "red a(x)"), self.on("eq a(sd(x, 2)) = true", *step)],
                          "a(A:Nat)", self.on("eq a(x + 0) = true", "eq (x <= 1) = false", "red a(x + 0)"))


class Systems(Audit):
    def test_an_invariant_derived_from_itself(self):
        self.expect(LOCK + lock("red (inv1(s, i, j) and inv2(s, i)) implies inv1(s, i, j)"), "circular")

    def test_claims_share_their_proofs_but_not_what_they_assume(self):
        claims = ["claim [a] in LOCK : inv2 from init assuming inv1 .\n", "claim [b] in LOCK : inv2 from init .\n",
                  "claim [c] in LOCK : inv1 from init .\n"]
        for order in (claims, claims[::-1]):
            audit(LOCK + "".join(order + LOCK_BLOCKS), "--by-hand")
            self.assertEqual({claim["name"]: claim["met"] for claim in LAST["claims"]}, {"a": True, "b": False, "c": False})

    def test_a_tight_sort_of_states(self):
        self.expect(LOCK.replace("mod* LOCK", "mod! LOCK") + "".join(LOCK_BLOCKS[:3]), "missing-case", saying="leave(")
        spec = """mod! T { [Sys] op init : -> Sys {constr} op go : Sys -> Sys {constr} preds on ok : Sys var S : Sys
          eq on(init) = true . ceq on(go(S)) = true if on(S) . ceq go(S) = S if not on(S) . eq ok(S) = on(S) . }\n"""
        self.expect(spec + block("T", "", "red ok(init)") + "".join(
            block("T", "op s : -> Sys .", f"eq on(s) = {value}", "red ok(s) implies ok(go(s))") for value in ("true", "false")))
        self.assertEqual(theorems(), ["in T : ok from init"])

    COUNT = PEANO + """mod* C { pr(PNAT) [Sys] op init : -> Sys {constr} op tick : Sys -> Sys {constr}
      preds on base : Sys  preds at all : Sys Nat  var S : Sys  var N : Nat
      eq on(init) = true . eq on(tick(S)) = on(S) . eq base(S) = on(S) .
      eq at(S, 0) = on(S) . eq at(S, s(N)) = at(S, N) and on(S) . eq all(S, N) = at(S, N) . }\n"""

    def derived(self, *cases):
        goals = ["red base(init)"], ["red base(t) implies base(tick(t))"], *cases
        return self.COUNT + "".join(block("C", "op t : -> Sys . ops m n : -> Nat .", *lines) for lines in goals)

    def test_an_induction_on_data_in_one_state(self):
        zero = ["eq n = 0", "red base(t) implies all(t, n)"]
        self.expect(self.derived(zero, ["eq n = s(m)", "red base(t) and all(t, m) implies all(t, n)"]))
        self.assertIn("in C : all from init", theorems())
        audit(self.derived(zero, ["red base(t) and all(t, s(s(m))) implies all(t, s(m))"]))
        self.assertNotIn("in C : all from init", theorems())

    def test_a_sequence_taken_apart_at_either_end(self):
        spec = """mod! L { [E < L] ops a b : -> E {constr} op nil : -> L {constr} op __ : L L -> L {constr assoc id: nil} }
          mod* Q { pr(L) [Sys] op init : -> Sys {constr} op go : Sys -> Sys {constr} pred on : Sys pred ok : Sys L
          pred p : L  var S : Sys  eq ok(S, X:L) = p(X) or not p(X) . }\n"""
        cases = [("true", "nil"), ("true", "e rest"), ("false", "nil"), ("false", "rest e")]
        blocks = [block("Q", "op s : -> Sys . op e : -> E . ops l rest : -> L .", f"eq on(s) = {on}", f"eq l = {value}",
                        "red ok(s, l) implies ok(go(s), l)") for on, value in cases]
        spec += block("Q", "op l : -> L .", "red ok(init, l)")
        self.expect(spec + "".join(blocks))
        self.expect(spec + "".join(blocks[:2] + blocks[3:]), "missing-case", saying="nil")

    def test_blocks_that_share_a_proof_are_still_held_to_it(self):
        spec = """mod* W { [Sys] [V] op init : -> Sys {constr} op set : Sys V -> Sys {constr} op bad : -> V
          preds a b on ok : Sys  var S : Sys  eq ok(S) = on(S) . eq on(init) = true . eq on(set(S, X:V)) = %s . }\n"""
        blocks = block("W", "", "red ok(init)") + "".join(
            block("W", "op s : -> Sys . op v : -> V .", f"eq a(s) = {a}", f"eq b(s) = {b}", "red ok(s) implies ok(set(s, v))")
            for a in ("true", "false") for b in ("true", "false"))
        self.expect(spec % "on(S)" + blocks)
        audit(spec % "on(S) and X =/= bad" + blocks)
        self.assertEqual((LAST["status"] != "passed", theorems()), (True, []))


class CoarseEquality(Audit):
    """`_=_` overlooks the colour of a token."""

    def score(self, observed):
        spec = """mod! TOKEN { [Colour] [Id] [Token] ops red blue : -> Colour {constr} ops one two : -> Id {constr}
          op tok : Id Colour -> Token {constr} op id : Token -> Id op colour : Token -> Colour vars I J : Id vars C D : Colour
          eq id(tok(I, C)) = I . eq colour(tok(I, C)) = C . eq (tok(I, C) = tok(J, D)) = (I = J) .
          pred ok : Token eq ok(T:Token) = ((T = tok(one, red)) implies %s) . }\n""" % observed
        return spec + "".join(block("TOKEN", "op t : -> Token .", case, "red ok(t)")
                              for case in ("eq t = tok(one, red)", "eq (t = tok(one, red)) = false"))

    def test_a_goal_that_respects_it(self):
        self.expect(self.score("id(T) = one"))
        self.assertEqual(len(theorems()), 1)

    def test_the_case_in_which_it_is_true_needs_a_block(self):
        spec = self.score("id(T) = one").split("open")[0]
        cases = [["eq p(t) = true"], ["eq p(t) = false", "eq (t = tok(one, red)) = false"]]
        self.expect(spec + "mod* P { pr(TOKEN) preds p q : Token eq q(T:Token) = ok(T) or p(T) . }\n" + "".join(
            block("P", "op t : -> Token .", *case, "red q(t)") for case in cases), "missing-case")

    def test_a_goal_that_tells_equal_values_apart(self):
        self.expect(self.score("colour(T) = red"), "assumption", saying="eq (tok(I:Id,C:Colour) = tok(J:Id,D:Colour))")
        self.assertEqual(theorems(), [])


class Witnesses(Audit):
    """Whatever has been received was sent at some time."""

    SPEC = """mod* POST { [Sys] [Letter] [Time] op init : -> Sys {constr} ops send take : Sys Letter -> Sys {constr}
      op now : Sys -> Time  preds sent known twice : Sys Letter Time  preds out got : Sys Letter
      preds posted delivered : Sys Letter Time  var S : Sys  vars L M : Letter  vars T ?T : Time
      eq sent(init, L, T) = false . eq out(init, L) = false . eq got(init, L) = false .
      eq sent(send(S, M), L, T) = (L = M and T = now(S)) or sent(S, L, T) .
      eq out(send(S, M), L) = (L = M) or out(S, L) . eq got(send(S, M), L) = got(S, L) .
      eq sent(take(S, M), L, T) = sent(S, L, T) . eq out(take(S, M), L) = out(S, L) .
      eq got(take(S, M), L) = (L = M and out(S, M)) or got(S, L) .
      eq posted(S, L, ?T) = out(S, L) implies sent(S, L, ?T) .
      eq known(S, L, ?T) = out(S, L) and got(S, L) implies sent(S, L, ?T) .
      eq twice(S, L, T) = out(S, L) implies sent(S, L, T) . }\n"""

    def post(self, *lines):
        return block("POST", "op s : -> Sys . ops l m : -> Letter . ops t ?t ?u : -> Time .", *lines)

    def posted(self, witness="now(s)"):
        step = "red posted(s, l, ?t) implies posted(%s(s, m), l, %s)"
        return [self.post("red posted(init, l, ?t)"), self.post(step % ("take", "?t")),
                self.post("eq (l = m) = false", step % ("send", "?t")), self.post("eq l = m", step % ("send", witness))]

    def test_a_step_gives_a_witness(self):
        self.expect(self.SPEC + "".join(self.posted()))
        self.assertEqual(theorems(), ["in POST : posted(S:Sys,L:Letter,?T:Time) from init"])

    def test_a_wrong_witness(self):
        self.expect(self.SPEC + "".join(self.posted("t")), "not-true")
        self.assertEqual(theorems(), [])

    def test_a_case_left_out(self):
        self.expect(self.SPEC + "".join(self.posted()[:3]), "missing-case", saying="op ?t : -> Time")

    def test_a_case_on_the_witness_of_a_lemma(self):
        cases = [self.post("eq sent(s, l, ?u) = true", "red known(s, l, ?u)"),
                 self.post("eq sent(s, l, ?u) = false", "red posted(s, l, ?u) implies known(s, l, ?u)")]
        self.expect(self.SPEC + "".join(self.posted() + cases))
        self.assertIn("in POST : known(S:Sys,L:Letter,?U:Time) from init", theorems())

    def test_a_witness_is_not_every_value(self):
        for time in ("t", "?t"):
            with self.subTest(time):
                name = "" if time == "t" else "eq ?t = t . "
                audit(self.SPEC + "".join(self.posted()) + self.post(f"{name}red posted(s, l, {time}) implies twice(s, l, t)"))
                self.assertNotIn("in POST : twice from init", theorems())

    def test_a_claim_is_about_every_value(self):
        audit(self.SPEC + "claim [c] in POST : posted from init .\n" + "".join(self.posted()))
        self.assertEqual((LAST["status"], LAST["claims"][0]["met"]), ("failed", False))


class LongScores(Audit):
    def test_a_deep_tree(self):
        depth = 11
        spec = "mod* M { [E] " + "".join(f"pred p{i} : E " for i in range(depth)) \
            + "pred g : E eq g(X:E) = p0(X) or not p0(X) . }\n"
        blocks = [block("M", "op a : -> E .", *(f"eq p{i}(a) = {'true' if case >> i & 1 else 'false'}" for i in range(depth)),
                        "red g(a)") for case in range(1 << depth)]
        self.expect(spec + "".join(blocks))
        self.expect(spec + "".join(blocks[:777] + blocks[778:]), "missing-case")

    def test_many_theorems(self):
        spec = "mod* M { [E] " + "".join(f"op f{i} : E -> E eq f{i}(X:E) = X . " for i in range(30)) + "}\n"
        blocks = [block("M", "op a : -> E .", f"red f{i}(f{j}(a)) = a") for i in range(30) for j in range(30)]
        self.expect(spec + "".join(blocks))
        self.assertEqual(len(theorems()), len(blocks))


class Comparisons(Audit):
    def test_a_true_that_needs_constants_to_differ(self):
        self.expect(PEANO + nat("red not zero(x)"), "undecided")
        self.expect(PEANO + nat("red x =/= y"), "undecided")

    def test_a_constant_added_to_a_finished_sort(self):
        self.expect(PEANO + "mod* Q { pr(PNAT) op n : -> Nat . }\n" + block("Q", "", "red n =/= 0"), "undecided")
        self.expect(PEANO + block("PNAT", "op n : -> Nat {constr} .", "red n =/= 0"), "assumption", saying="new value")

    def test_a_comparison_that_does_not_matter(self):
        self.expect(PEANO + nat("red zero(x) or not zero(x)"))
        self.expect(PEANO + nat("red s(x) =/= 0"))

    def test_the_other_case_has_a_block(self):
        goal = "red zero(x) implies p(x)"
        differs = PEANO + "mod* P { pr(PNAT) pred p : Nat eq p(0) = true . }\n" + block("P", "op x : -> Nat .", goal)
        self.expect(differs + block("P", "op x : -> Nat .", "eq x = 0", goal))
        self.expect(differs.replace("p(0) = true", "p(0) = false"), "undecided", saying="eq x = 0 .")

    def test_more_comparisons_than_are_kept(self):
        names = [f"c{i}" for i in range(12)]
        harmless = " and ".join(f"(zero({name}) or not zero({name}))" for name in names)
        self.expect(PEANO + block("PNAT", f"ops z {' '.join(names)} : -> Nat .", f"red ({harmless}) and-also not zero(z)"),
                    "undecided")


class CatchAlls(Audit):
    def score(self, attribute, *lines):
        return PEANO + f"mod! Z {{ pr(PNAT) pred z : Nat eq z(0) = true . eq z(N:Nat) = false {attribute} . }}\n" \
            + block("Z", "op n : -> Nat .", *lines)

    def test_an_arbitrary_constant_may_be_the_special_value(self):
        for attribute in ("", "{owise}"):
            self.expect(self.score(attribute, "red not z(n)"), "undecided", saying="n = 0")

    def test_a_value_that_is_known_to_be_another(self):
        self.expect(self.score("", "red not z(s(n))"))
        self.expect(self.score("", "eq (n = 0) = false", "red not z(n)"), "assumption")

    def test_one_that_the_block_declares(self):
        for first in ("eq h(s(X)) = false", "ceq h(X) = false if even(X)"):
            self.expect(PEANO + nat("op h : Nat -> Bool", first, "eq h(X) = true", "red h(x)"), "undecided")
        self.expect(PEANO + nat("op h : Nat -> Bool", "eq h(s(X)) = false", "eq h(X) = true", "red h(0)"))

    def test_one_with_a_condition(self):
        def score(first):
            return (PEANO + f"mod! F {{ pr(PNAT) preds f g : Nat eq g(X:Nat) = true . eq f(0) = {first} .\n"
                    "ceq f(X:Nat) = true if g(X) . }\n" + block("F", "op n : -> Nat .", "red f(n)"))

        self.expect(score("false"), "undecided", saying="n = 0")
        self.expect(score("true"))

    def test_a_sort_test(self):
        spec = "mod! S { [A < B] op a : -> A {constr} op b : -> B {constr} }\n"
        self.expect(spec + block("S", "op x : -> B .", "red not (x :is A)"), "undecided", saying=":is")
        self.expect(spec + block("S", "op x : -> A .", "red x :is B"))


class Searches(Audit):
    BLOCKS = list(re.finditer(r"(?ms)^open (CHECK|STEP) .*?^close\n", QLOCK))

    def with_rule(self, rule):
        return QLOCK.replace("mod STEP { pr(QLOCK + CHECK) }", f"mod STEP {{ pr(QLOCK + CHECK) {rule} }}")

    def test_qlock(self):
        self.expect(QLOCK)

    def test_qlock_without_one_block(self):
        self.assertEqual(len(self.BLOCKS), 5)
        # The solver sees that no initial state is in the case of the second block.
        for found, kinds in zip(self.BLOCKS, [["missing-case"], [], *[["missing-pattern"]] * 3]):
            with self.subTest(found[0]):
                self.expect(QLOCK[:found.start()] + QLOCK[found.end():], *kinds)

    def test_qlock_without_a_step_of_a_lemma(self):
        score = QLOCK.replace("red lem2(as) implies lem2((lb[c]: l) as) .", "red lem2(as) implies lem2((lb[c]: rs) as) .")
        self.expect(score, "missing-case", saying=": ws)")

    def test_a_rule_on_two_processes(self):
        self.expect(self.with_rule("trans[follow]: (Q:Qu $ ((lb[A:Aid]: cs) (lb[B:Aid]: ws) AS:Aobs))"
                                   " => (Q $ ((lb[A]: cs) (lb[B]: cs) AS)) ."), "missing-pattern", saying="`follow`")

    def test_a_stuck_condition(self):
        self.expect(self.with_rule("ctrans ((A:Aid & Q:Qu) $ ((lb[B:Aid]: ws) AS:Aobs))"
                                   " => ((A & Q) $ ((lb[B]: cs) AS)) if top?(B, Q) ."), "undecided", "missing-pattern", saying="top?(")

    def test_a_pattern_left_out(self):
        self.expect(QLOCK.replace("and inv-c(s9, SS)", ""), "missing-pattern", saying="`ty`")

    def search(self, goal):
        return QLOCK + block("QLOCK + PROP", "ops p1 p2 : -> Aid . op rest : -> Aobs .", f"red {goal}")

    def test_a_longer_search_from_a_state_with_a_rest(self):
        both = "(Q:Qu $ ((lb[A:Aid]: cs) (lb[B:Aid]: cs) AS:Aobs))"
        self.expect(self.search(f"not ((empQ $ ((lb[p1]: rs) rest)) =(*,*)=>* {both})"), "undecided", saying="`rest`")
        self.expect(self.search(f"not ((empQ $ ((lb[p1]: rs) (lb[p2]: rs))) =(*,*)=>* {both})"), "assumption")

    def test_a_search_that_finds_something(self):
        found = "((empQ $ ((lb[p1]: rs) rest)) =(1,*)=>* (Q:Qu $ ((lb[p1]: cs) AS:Aobs)))"
        self.expect(self.search(found))
        self.expect(self.search(f"{found} or ((empQ $ rest) =(1,*)=>+ S:State)"))

    def test_conditions_handed_to_the_search(self):
        spec = "mod! UP { pr(NAT) [C] op c : Nat -> C {constr} pred small : Nat ctrans c(N:Nat) => c(N + 1) if small(N) . " \
               "pred ok : C Bool eq ok(c(N:Nat), B:Bool) = B or not B . }\n"
        guarded = "red not (c(n) =(*,1)=>+ S:C if CC:Bool suchThat not (ok(S, CC) == true) {S})"
        self.expect(spec + block("UP", "op n : -> Nat .", guarded), "unjudged", saying="initial states")
        self.expect(spec + block("UP", "op n : -> Nat .", "red not (c(n) =(*,1)=>+ S:C)"), "undecided", "unjudged", saying="small(n)")

    def test_a_constant_that_the_module_constrains(self):
        spec = "mod! UP { pr(NAT) [C] op c : Nat -> C {constr} ctrans c(N:Nat) => c(0) if not (N > 5) . " \
               "op max : -> Nat eq max > 5 = true . }\n"
        self.expect(spec + block("UP", "", "red not (c(max) =(*,1)=>+ S:C)"), "unjudged", "assumption", saying="max > 5")

    def test_a_comparison_in_a_rule(self):
        spec = "mod! UP { pr(NAT) [C] op c : Nat -> C {constr} ctrans c(N:Nat) => c(0) if N == 7 . }\n"
        self.expect(spec + block("UP", "op n : -> Nat .", "red not (c(n) =(*,1)=>+ S:C)"), "undecided", "unjudged", saying="`==`")


class Files(Audit):
    def test_blocks_after_quit(self):
        self.expect(PEANO + BASE + "quit\n" + STEP, "unread", saying="`quit`")

    def test_exported_scores_pass_strictly(self):
        jobs = {"rules": f'in "{ROOT}/specs/qlock.cafe"\nmod! ALL {{ pr(QLOCK + PROP) }}\nverify in ALL : inv from init .\n',
                "actions": LOCK + "verify in LOCK : inv1, inv2 from init .\n",
                "lemma": PEANO + "lemma in PNAT : even(N:Nat + s(s(0))) = even(N) .\n"}
        for name, job in jobs.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                subprocess.run([DOPPIO, "-q"], input=job + 'export score "out.cafe" .\n', cwd=folder, text=True,
                               capture_output=True, check=True, timeout=120)
                score = (Path(folder) / "out.cafe").read_text()
                audit(score, "--strict")
                self.assertEqual(LAST["status"], "passed", LAST["findings"])
                self.assertTrue(theorems())
                audit(re.sub(r"(?ms)^-- [^\n]*(initial state|for 0)[^\n]*\nopen .*?^close\n", "", score), "--strict", "--by-hand")
                self.assertEqual(LAST["status"], "failed")

    def test_check_at_the_prompt(self):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "task.cafe").write_text(PEANO + "claim [c] in PNAT : N:Nat + 0 = N .\n")
            (Path(folder) / "hand.cafe").write_text(BASE + STEP)
            (Path(folder) / "auto.cafe").write_text("lemma in PNAT : N:Nat + 0 = N .\n")
            typed = "".join(f"check {options} --with task.cafe {name}.cafe\n"
                            for options, name in (("--by-hand", "hand"), ("", "auto"), ("--by-hand", "auto")))
            done = subprocess.run([DOPPIO, "-q"], input=typed + "red in NAT : 1 + 2 .\n", cwd=folder, text=True,
                                  capture_output=True, timeout=120)
        self.assertEqual(re.findall(r"(?m)\b(passed|FAILED) ", done.stdout), ["passed", "passed", "FAILED"], done)
        self.assertIn("(3):NzNat", done.stdout)

    def test_a_citp_goal_that_searches_from_a_pattern(self):
        spec = """mod! BAG { pr(NAT) [Nat < B] [C] op none : -> B {constr} op __ : B B -> B {assoc comm id: none constr}
          op <_> : B -> C {constr} pred ok : C pred keeps : C var B : B vars S SS : C eq ok(S) = true .
          trans < 1 B > => < 2 B > .
          eq keeps(S) = not (S =(*,1)=>+ SS suchThat not (ok(SS) == true) {S}) . }
          mod* GOAL { pr(BAG) op rest : -> B . } select GOAL .\n:goal { eq %s = true . }\n:apply (rd)\n"""
        self.expect(spec % "keeps(< 1 rest >)", "assumption", saying="cover the left sides")
        self.assertIn("not-proved", {finding["kind"] for finding in audit(spec % "keeps(< rest >)")})


if __name__ == "__main__":
    unittest.main()

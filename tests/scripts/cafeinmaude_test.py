"""CiMPA's scripts, CiMPG's annotations, and the existential arguments of IPSG's jobs."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])

# `marked` and `alone` are invariants, and each needs the other. `idle` and `boss` are false.
LOCK = """mod* LOCK { pr(NAT) [Sys Pid] op init : -> Sys {constr}  ops take drop : Sys Pid -> Sys {constr}
  op root : -> Pid {constr}  op uses : Sys -> Nat
  preds busy idle calm : Sys  preds holds marked owner boss : Sys Pid  pred alone : Sys Pid Pid
  preds counted above below : Sys Nat  pred other : Sys Pid Pid  var S : Sys  vars P Q : Pid  var N : Nat
  eq busy(init) = false .  eq holds(init, Q) = false .  eq uses(init) = 0 .
  eq busy(take(S, P)) = true .  eq holds(take(S, P), Q) = holds(S, Q) or (P = Q and not busy(S)) .
  eq busy(drop(S, P)) = busy(S) and not holds(S, P) .  eq holds(drop(S, P), Q) = holds(S, Q) and not (P = Q) .
  eq uses(take(S, P)) = s uses(S) .  eq uses(drop(S, P)) = uses(S) .
  eq marked(S, P) = holds(S, P) implies busy(S) .  eq alone(S, P, Q) = holds(S, P) and holds(S, Q) implies P = Q .
  eq idle(S) = not busy(S) .  eq boss(S, P) = holds(S, P) implies P = root .  eq calm(S) = true .
  eq owner(S, P) = busy(S) implies holds(S, P) .  eq other(S, P, Q) = holds(S, P) implies not (P = Q) and holds(S, Q) .
  eq counted(S, N) = (uses(S) = N) .  eq above(S, N) = uses(S) < N .  eq below(S, N) = N < uses(S) . }
"""

WORD = """mod! WORD { pr(NAT) [Letter < Word]  op a : -> Letter {constr}  op b : Nat -> Letter {constr}
  op e : -> Word {constr}  op _,_ : Word Word -> Word {constr assoc id: e}
  pred short : Word  eq short(e) = true .  eq short((L:Letter, W:Word)) = false .
  pred any : Word  eq [all :nonexec] : any(W:Word) = true .  eq any(V:Word) = true . }
"""

INDUCT = ":ind on (S:Sys)\n:apply(si)\n"
ALONE = ":goal { eq [one :nonexec] : alone(S:Sys, P:Pid, Q:Pid) = true . }\n" + INDUCT + """
:apply(tc)
:imp [one] by {P:Pid <- P@Pid ; Q:Pid <- Q@Pid ;}
:apply(rd tc rd tc)
:imp [one] by {P:Pid <- P@Pid ; Q:Pid <- Q@Pid ;}
:imp [proven-goal1] by {P:Pid <- P@Pid ;}
:imp [proven-goal1] by {P:Pid <- Q@Pid ;}
:def csb1#3 = :ctf {eq P@Pid = P#Pid .}
:def csb2#3 = :ctf {eq Q@Pid = P#Pid .}
:apply(csb1#3 csb2#3 rd rd csb2#3 rd rd)
"""
PROVEN = ":proven(marked(S:Sys, P:Pid))\n:proven(calm(S:Sys))\n"


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_doppio(self, text, *arguments, spec=LOCK):
        (self.folder / "spec.cafe").write_text(spec)
        (self.folder / "in.cafe").write_text("load spec.cafe .\n" + text)
        done = subprocess.run([DOPPIO, *(arguments or ("-q", "-batch")), "in.cafe"], cwd=self.folder,
                              capture_output=True, text=True, timeout=120)
        self.output, self.errors = done.stdout, done.stderr
        return done.stdout

    def verdicts(self, text, spec=LOCK):
        found = re.findall(r"(?m)^verdict: (.*)", self.run_doppio(text, spec=spec))
        self.assertEqual(self.errors, "")
        return found

    def assert_errors(self, *texts, spec=LOCK):
        for text in texts:
            with self.subTest(text):
                self.assertNotIn("verdict", self.run_doppio(text + "\n", spec=spec))
                self.assertRegex(self.errors, r"in\.cafe:\d+:\d+: error: ")

    def assert_score_replays(self):
        score = (self.folder / "out.cafe").read_text()
        tools = [[DOPPIO, "-q", "-batch"]] + ([["cafeobj", "-batch"]] if shutil.which("cafeobj") else [])
        for tool in tools:
            done = subprocess.run([*tool, "out.cafe"], cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True,
                                  text=True, timeout=120)
            self.assertEqual(done.stdout.count("\n(true):Bool"), score.count("\n  red "), done.stdout)


class Scripts(Case):
    def test_a_proven_fact_is_an_assumption_until_it_is_proved(self):
        self.assertEqual(self.verdicts(PROVEN + ALONE), ["conditional"])
        self.assertIn("`marked` holds, which was assumed", self.output)
        self.assertEqual(self.verdicts("verify in LOCK : marked, alone from init .\n" + PROVEN + ALONE), ["proved"] * 2)

    def test_a_false_proven_fact_proves_nothing(self):
        script = ":proven(false implies idle(S:Sys))\n:proven(idle(S:Sys) and false)\n" \
                 ":goal { eq [l :nonexec] : idle(S:Sys) = true . }\n" + INDUCT + ":imp [proven-goal0] .\n:apply(rd)\n" * 3
        self.assertEqual(self.verdicts(script), ["unknown"])

    def test_a_split_that_leaves_out_a_case_proves_no_false_claim(self):
        script = ":goal { eq [l :nonexec] : boss(S:Sys, P:Pid) = true . }\n" + INDUCT + \
                 ":def c = :ctf [P@Pid .]\n" + ":apply(tc c rd)\n" * 3
        self.assertEqual(self.verdicts(script), ["refuted"])

    def test_a_split_on_a_variable_proves_no_false_claim(self):
        script = ":goal { eq [l :nonexec] : boss(S:Sys, P:Pid) = true . }\n" + INDUCT + \
                 ":apply(tc)\n:csp {eq (X:Pid = root) = true .}\n:apply(rd)\n" * 3
        self.assertEqual(self.verdicts(script), ["refuted"])

    def test_a_script_gives_an_instance_that_the_search_does_not_find(self):
        spec = """mod* FAR { pr(NAT) [Sys] op init : -> Sys {constr}  op go : Sys -> Sys {constr}  op n : Sys -> Nat
          preds ok calm : Sys  pred far : Sys Nat  var S : Sys  eq n(init) = 0 .  eq n(go(S)) = s n(S) .
          eq ok(init) = true .  eq ok(go(S)) = ok(S) and calm(S) .  eq far(S, N:Nat) = n(S) + 7 < N implies calm(S) . }\n"""
        script = ":proven(far(S:Sys, N:Nat))\n:goal { eq [l :nonexec] : ok(S:Sys) = true . }\n" + INDUCT + """:imp [l] .
          :imp [proven-goal0] by {N:Nat <- _+_(n(S#Sys), %d) ;}
          :csp {eq n(S#Sys) + 7 < n(S#Sys) + %d = true .}
          :apply(rd rd)\n"""
        self.assertEqual(self.verdicts(script % (8, 8), spec), ["conditional"])
        self.assertEqual(self.verdicts(script % (6, 6), spec), ["refuted"])

    def test_an_unfinished_script_fails_the_check(self):
        script = ":goal { eq [l :nonexec] : idle(S:Sys) = true . }\n" + INDUCT + ":apply(rd rd rd)\n"
        self.assertEqual(self.verdicts(script), [])
        self.assertNotRegex(self.run_doppio(script, "check"), "^(passed|conditional)")
        self.assertRegex(self.run_doppio(PROVEN + ALONE, "check"), "^conditional")

    def test_the_order_of_goals(self):
        self.run_doppio(":goal { eq [m :nonexec] : marked(S:Sys, P:Pid) = true . eq [c :nonexec] : calm(S:Sys) = true . }\n" +
                        INDUCT + ":postpone .\n:sel(3)\n:apply(tc)\n:desc .\n:apply(rd)\n:postpone .\n:apply(rd tc)\n")
        self.assertEqual(re.findall(r"\[\w+\]=> :goal\{(.*)\}", self.output), ["root", "3", "3-1", "2", "1"])
        self.assertRegex(self.output, r"to be proved\n.*calm\(take\(S#Sys,P#Pid\)\)")

    def test_a_script_in_a_block_is_told_from_one_for_citp(self):
        begin = "open LOCK .\n:goal { eq [l :nonexec] : calm(S:Sys) = true . }\n" + INDUCT
        for rest, is_cimpa in ((":ctf [holds(S#Sys, P#Pid) .]\n", True), (":sel(1)\n", True),
                               (":def c = :ctf [busy(S#Sys) .]\n:apply(c)\n", True),
                               ("-- P#Pid :sel(1)\n:apply(rd)\n:ctf [holds(S#Sys, S#Pid) .]\n", False)):
            with self.subTest(rest):
                self.verdicts(begin + rest + ":desc proof\nclose\n")
                self.assertEqual("INDUCTION-BASE" not in self.output, is_cimpa)

    def test_sequences_and_maudes_notation(self):
        script = ":goal { eq %s(W:Word) = true . }\n:apply(tc)\n:def c = %s [W@Word .]\n:apply(c)\n:desc proof\n"
        self.assertEqual(self.verdicts(script % ("any", ":cvs") + ":apply(rd rd)\n"
                                       ":imp [all] by {W:Word <- _`,_(e.Word, b(_+_(1, N#EVS1SubNat)), W0#EVS1.Word) ;}\n"
                                       ":apply(rd)\n", WORD), ["proved"])
        self.assertIn("W@Word = (b(N#EVS1.SubNat) , W0#EVS1.Word)", self.output)
        self.assertEqual(self.verdicts(script % ("short", ":csv") + ":apply(rd rd rd)\n", WORD), [])
        self.assertIn("W@Word = (W#ESV1.Word , a)", self.output)

    def test_an_assumption_about_a_successor_is_about_its_numeral(self):
        self.assertEqual(self.verdicts(":goal { eq (uses(S:Sys) = 1) or not (uses(S:Sys) = s 0) = true . }\n:apply(tc)\n"
                                       ":ctf {eq uses(S@Sys) = s 0 .}\n:desc proof\n:apply(rd rd)\n"), ["proved"])
        self.assertIn("(uses(S@Sys) = 1) = false", self.output)

    def test_faulty_commands_are_errors_with_a_place(self):
        goal = ":goal { eq [l :nonexec] : calm(S:Sys) = true . }\n"
        self.assert_errors(":sel(1)", ":postpone .", ":proven()", ":proven(init)", ":proven(none(S:Sys))",
                           goal + ":sel(7)", goal + ":sel(root root)", goal + ":apply(si)", goal + ":cvs {",
                           goal + INDUCT + ":cvs [S#Sys .]", goal + INDUCT + ":imp [proven-goal0] .",
                           goal + INDUCT + ":imp [l] by {S:Sys <- _`,_(a ;}")


class Annotations(Case):
    BLOCK = "open LOCK .\n :id(%s)\n ops p q : -> Pid .  op s1 : -> Sys .\n red %s .\nclose\n"

    def test_the_goals_are_what_the_blocks_conclude(self):
        blocks = self.BLOCK % ("x", "idle(s1) implies alone(take(s1, p), p, q)") + self.BLOCK % ("y", "idle(S:Sys)")
        self.assertEqual(self.verdicts(blocks + ":infer-proof x .\n:infer-proof y .\n"), ["not inductive", "refuted"])
        self.assertEqual(self.verdicts(blocks + PROVEN + ":infer-proof x .\n"), ["conditional"])

    def test_the_saved_score_replays(self):
        blocks = self.BLOCK % ("x", "alone(S:Sys, p, q)") + self.BLOCK % ("x", "marked(S:Sys, p)")
        self.assertEqual(self.verdicts(blocks + "open LOCK .\n :infer(x)\nclose\n***(a comment\n red (x) .\n)\n"
                                       "set-output out.cafe .\n:save-proof .\n"), ["proved"])
        self.assert_score_replays()

    def test_one_case_of_a_false_claim_proves_nothing(self):
        self.assertNotIn("proved", self.verdicts(self.BLOCK % ("x", "idle(init)") + ":infer-proof x .\n"))

    def test_faulty_commands_are_errors_with_a_place(self):
        self.assert_errors(":infer-proof x .", ":id(x)", "open LOCK .\n :id(x y)\nclose",
                           self.BLOCK % ("x", "p = q") + ":infer-proof x .")

    def test_load_takes_several_files(self):
        (self.folder / "a.cafe").write_text("red in NAT : 1 + 1 .\n")
        self.assertEqual(self.run_doppio("load a.cafe a.cafe .\n").count("(2):NzNat"), 2)


class Existentials(Case):
    @staticmethod
    def job(goal, *assumed):
        return "ipsgopen LOCK .\n%s generate %s induction on S:Sys .\nclose\n" % (
            "".join(f" inv {call} .\n" for call in assumed), goal)

    def test_a_witness_is_found_and_its_score_replays(self):
        for goal in ("owner(S:Sys, ?P:Pid)", "counted(S:Sys, ?N:Nat)", "above(S:Sys, ?N:Nat)"):
            with self.subTest(goal):
                self.assertEqual(self.verdicts(self.job(goal) + "set-output out.cafe .\n:save-proof .\n"), ["proved"])
                self.assert_score_replays()

    def test_a_claim_without_a_witness_is_not_proved(self):
        for goal in ("below(S:Sys, ?N:Nat)", "holds(S:Sys, ?P:Pid)", "other(S:Sys, P:Pid, ?Q:Pid)"):
            with self.subTest(goal):
                self.assertEqual(self.verdicts(self.job(goal)), ["unknown"])

    def test_some_value_is_not_every_value(self):
        proved = self.job("owner(S:Sys, ?P:Pid)")
        self.assertEqual(self.verdicts(proved + "verify in LOCK : owner from init .\n"), ["proved", "refuted"])
        self.assertIn("not met", self.run_doppio("claim [c] in LOCK : owner from init .\n" + proved, "check"))
        self.assertEqual(self.verdicts(self.job("idle(S:Sys)", "counted(S:Sys, ?N:Nat)")), ["refuted"])

    def test_a_state_is_not_existential(self):
        self.assert_errors("ipsgopen LOCK . generate idle(?S:Sys) induction on ?S:Sys . close",
                           "ipsgopen LOCK . generate owner(S:Sys, ?P:Pid) . close")


if __name__ == "__main__":
    unittest.main()

"""`verify ... assuming`, and the jobs of IPSG that come to the same."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])

# `left` and `right` are invariants, and each needs the other. `never` and `nor` need each other too, but start false.
SWAP = """mod* SWAP { [Sys] op init : -> Sys {constr} op swap : Sys -> Sys {constr}
  preds left right never nor idle : Sys  pred some : Sys Bool  var S : Sys
  eq left(init) = true .  eq right(init) = true .  eq left(swap(S)) = right(S) .  eq right(swap(S)) = left(S) .
  eq never(init) = true .  eq nor(init) = false .  eq never(swap(S)) = nor(S) .  eq nor(swap(S)) = never(S) .
  eq idle(S) = true .  eq some(S, B:Bool) = B . }
"""


class Assuming(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_doppio(self, text, *arguments):
        (self.folder / "in.cafe").write_text(SWAP + text)
        self.done = subprocess.run([DOPPIO, *(arguments or ("-q", "-batch")), "in.cafe"], cwd=self.folder,
                                   capture_output=True, text=True, timeout=120)
        return self.done.stdout

    def verdicts(self, text):
        return re.findall(r"(?m)^verdict: (.*)", self.run_doppio(text))

    def verify(self, *commands):
        return self.verdicts("".join(f"verify in SWAP : {command.replace(' <- ', ' from init assuming ')} .\n"
                                     for command in commands))

    def test_the_set_is_closed_by_its_last_member(self):
        self.assertEqual(self.verify("left <- right, idle", "right <- left"), ["conditional", "conditional", "proved"])
        self.assertIn("still to be proved: right\n", self.done.stdout)
        self.assertNotIn("`idle`", self.done.stdout)

    def test_a_result_on_trust_is_no_lemma(self):
        self.assertEqual(self.verify("never <- nor", "never from init"), ["conditional", "refuted"])

    def test_a_false_member_never_closes_the_set(self):
        verdicts = self.verify("never <- nor", "nor <- never")
        self.assertEqual(verdicts, ["conditional", "refuted"])

    def test_a_goal_cannot_be_assumed(self):
        self.assertEqual(self.verify("nor <- nor"), ["refuted"])

    def test_check_trusts_an_assumption_until_the_set_is_closed(self):
        first = "verify in SWAP : left from init assuming right .\n"
        self.assertRegex(self.run_doppio(first, "check"), "^conditional")
        self.assertRegex(self.run_doppio(first + "verify in SWAP : right from init assuming left .\n", "check"), "^passed")
        self.assertIn("not met", self.run_doppio("claim [c] in SWAP : never from init .\n"
                                                 "verify in SWAP : never from init assuming nor .\n", "check"))

    def test_a_failed_proof_has_a_table(self):
        self.assertEqual(self.verify("idle, left from init"), ["not inductive"])
        self.assertIn("        swap\n  idle  proved\n  left  OPEN\n", self.done.stdout)

    def test_a_job_writes_a_score_that_passes(self):
        job = """ipsgopen SWAP .
              :enableCsFirst(5) .
              inv left(S:Sys) .
              inv right(S:Sys) .
              generate left(S:Sys) induction on S:Sys .
              generate right(S:Sys) induction on S:Sys .
            close
            set-cores 4 .
            set-output out.cafe .
            :save-proof .
            """
        self.assertEqual(self.verdicts(job), ["proved"])
        annotated = (self.folder / "out.cafe").read_text().replace("\nclose", "\n  :id(swap)\n  :proven(idle(S:Sys))\nclose")
        (self.folder / "out.cafe").write_text(annotated)
        self.assertRegex(self.run_doppio("load out.cafe .\n", "check", "--strict"), "^passed")

    def test_a_false_job_and_an_existential_one(self):
        job = "ipsgopen SWAP .\n %s\n generate %s induction on S:Sys .\nclose\n"
        self.assertEqual(self.verdicts(job % ("", "never(S:Sys)")), ["refuted"])
        self.assertEqual(self.verdicts(job % ("", "some(S:Sys, ?B:Bool)")), ["proved"])
        self.assertEqual(self.verdicts(job % ("inv some(S:Sys, ?B:Bool) .", "never(S:Sys)")), ["refuted"])

    def test_faulty_commands_are_errors_with_a_place(self):
        for text in ("verify in SWAP : left from init assuming .", "verify in SWAP : left from init assuming none .",
                     "verify in SWAP : left from init assuming right infer .", ":save-proof .", "set-cores many .",
                     "ipsgopen SWAP . close", "ipsgopen SWAP . generate left(init) . close",
                     "ipsgopen SWAP . generate left(S:Sys) induction on T:Sys . close"):
            with self.subTest(text):
                self.assertEqual(self.verdicts(text + "\n"), [])
                self.assertRegex(self.done.stdout + self.done.stderr, r"in\.cafe:6:\d+: error: ")

    def test_an_observer_in_a_left_side_is_no_constructor(self):
        self.assertIn(self.verdicts("""mod! CELL { [Addr Nil < Ref] op nil : -> Nil {constr} }
            mod* HEAP { pr(CELL) [Heap] op new : -> Heap {constr}  op set : Heap Addr -> Heap {constr}
              op top : Heap -> Ref  op hop : Ref -> Ref  preds free seen : Heap  var H : Heap  var X : Addr
              eq top(new) = nil .  ceq top(set(H, X)) = X if free(H) .  ceq set(H, X) = H if not free(H) .
              eq seen(set(H, X)) = true .  eq hop(top(H)) = nil . }
            lemma in HEAP : top(H:Heap) = X:Addr and free(H) implies top(set(H, X)) = X .\n"""),
                      (["proved"], ["conditional"]))

    def test_an_idempotent_set_whose_join_is_not_marked_as_a_constructor(self):
        self.assertIn(self.verdicts("""mod! SET { [Elt < Set] op empty : -> Set {constr}
              op __ : Set Set -> Set {assoc comm idem id: empty}  pred _in_ : Elt Set  vars E F : Elt
              eq E in empty = false .  eq E in F = (E = F) .  eq E in (F T:Set) = (E = F) or (E in T) . }
            lemma in SET : E:Elt in (E T:Set) .\n"""), (["proved"], ["conditional"]))


if __name__ == "__main__":
    unittest.main()

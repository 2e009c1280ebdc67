"""`infer` on whole protocols: what it prints can be pasted, and a faulty variant is never proved."""
import os
import re
import subprocess
import unittest
from pathlib import Path

SPECS = Path(os.environ["DOPPIO_ROOT"], "specs")

SEATS = """
mod! PLACE { [Place] ops outside queueing seated : -> Place {constr}
  eq (outside = queueing) = false .  eq (outside = seated) = false .  eq (queueing = seated) = false . }
mod! SEATS { pr(NAT + PLACE) [Guest < Guests] [State]
  op guest : Nat Place -> Guest {constr}  op none : -> Guests {constr}
  op __ : Guests Guests -> Guests {constr assoc comm id: none}  op <_|_|_> : Nat Nat Guests -> State {constr}
  vars T Next Called : Nat  var P : Place  var G : Guests
  trans[draw]: < Next | Called | guest(T, outside) G > => < Next + 1 | Called | guest(Next, queueing) G > .
  trans[sit]: < Next | Called | guest(Called, queueing) G > => < Next | Called | guest(Called, seated) G > .
  trans[go]: < Next | Called | guest(T, seated) G > => < Next | Called + 1 | guest(T, outside) G > .
  preds away vacant single : Guests
  eq away(none) = true .  eq away(guest(T, P) G) = (P = outside) and away(G) .
  eq vacant(none) = true .  eq vacant(guest(T, P) G) = not (P = seated) and vacant(G) .
  eq single(none) = true .  eq single(guest(T, P) G) = ((P = seated) implies vacant(G)) and single(G) .
  preds init goal : State
  eq init(< Next | Called | G >) = (Next = 0) and (Called = 0) and away(G) .
  eq goal(< Next | Called | G >) = single(G) .
}
"""

COINS = """
mod! COINS { pr(INT) [Thing < Things] [State]
  op purse : Int -> Thing {constr}  op coin : -> Thing {constr}  op none : -> Things {constr}
  op __ : Things Things -> Things {constr assoc comm id: none}  op <_|_|_|_> : Int Int Int Things -> State {constr}
  vars Minted Bank Spent N : Int  var T : Things
  ctrans[lend]: < Minted | Bank | Spent | purse(N) T > => < Minted | Bank - 1 | Spent | purse(N + 1) T > if Bank > 0 .
  ctrans[pay]: < Minted | Bank | Spent | purse(N) T > => < Minted | Bank | Spent | purse(N - 1) coin T > if N > 0 .
  trans[cash]: < Minted | Bank | Spent | coin T > => < Minted | Bank | Spent + 1 | T > .
  pred bare : Things
  eq bare(none) = true .  eq bare(purse(N) T) = (N = 0) and bare(T) .  eq bare(coin T) = false .
  preds init goal : State
  eq init(< Minted | Bank | Spent | T >) = Minted >= 0 and (Bank = Minted) and (Spent = 0) and bare(T) .
  eq goal(< Minted | Bank | Spent | T >) = Spent <= Minted .
}
"""

# Each node passes on the names that rank above its own. One that gets its own name back leads.
RING = """
mod* RING { [Node] [Sys] op next : Node -> Node  pred below : Node Node  pred between : Node Node Node
  op init : -> Sys {constr}  op send : Sys Node -> Sys {constr}  op pass : Sys Node Node -> Sys {constr}
  pred leads : Sys Node  preds waits goal : Sys Node Node  var S : Sys  vars I J K L : Node
  eq below(I, I) = true .
  ceq [:nonexec] : below(I, K) = true if below(I, J) and below(J, K) .
  ceq [:nonexec] : (I = J) = true if below(I, J) and below(J, I) .
  ceq [:nonexec] : below(I, J) = true if not below(J, I) .
  ceq [:nonexec] : between(L, I, K) = true if between(L, I, J) and between(L, J, K) .
  ceq [:nonexec] : between(L, J, I) = false if between(L, I, J) .
  ceq [:nonexec] : between(L, I, J) = true if not (between(L, J, I) or L = I or L = J or I = J) .
  ceq [:nonexec] : between(J, K, I) = true if between(I, J, K) .
  ceq [:nonexec] : between(I, next(I), K) = true if not (K = I or K = next(I)) .
  eq leads(init, K) = false .  eq leads(send(S, I), K) = leads(S, K) .
  eq leads(pass(S, I, J), K) = leads(S, K) or (waits(S, I, J) and I = J and K = I) .
  eq waits(init, K, L) = false .  eq waits(send(S, I), K, L) = waits(S, K, L) or (K = I and L = next(I)) .
  eq waits(pass(S, I, J), K, L) = waits(S, K, L) or (waits(S, I, J) and below(J, I) and K = I and L = next(J)) .
  eq goal(S, I, J) = leads(S, I) and leads(S, J) implies I = J .
}
"""

# The goal is true, but only because the counter stays even, which no clause says.
EVEN = """
mod* EVEN { pr(NAT) [Sys] op init : -> Sys {constr}  ops skip light : Sys -> Sys {constr}
  op count : Sys -> Nat  preds lit moved goal : Sys  var S : Sys
  eq count(init) = 0 .  eq count(skip(S)) = count(S) + 2 .  eq count(light(S)) = count(S) .
  eq moved(init) = false .  eq moved(skip(S)) = true .  eq moved(light(S)) = moved(S) .
  eq lit(init) = false .  eq lit(skip(S)) = lit(S) .  eq lit(light(S)) = (count(S) rem 2 = 1) .
  eq goal(S) = not lit(S) .
}
"""


def spec(name):
    return (SPECS / f"{name}.cafe").read_text().replace("in nodes.cafe", (SPECS / "nodes.cafe").read_text())


def run(text):
    done = subprocess.run([os.environ["DOPPIO"], "-batch", "/dev/stdin"], input=text, capture_output=True, text=True)
    assert "error" not in done.stderr, done.stderr
    return done.stdout


class Inference(unittest.TestCase):
    def infer(self, text, module, goal, right, wrong):
        command = f"verify in {module} : {goal} from init infer .\n"
        output = run(text + command)
        self.assertRegex(output, "verdict: (proved|conditional)")
        pasted = "".join(re.findall(r"^  (?:op|eq) .*\n", output, re.M))
        names = ", ".join([goal] + re.findall(r"op (lemma\d+)", pasted))
        again = run(f"{text}mod PASTED {{ pr({module})\n{pasted}}}\nverify in PASTED : {names} from init .\n")
        self.assertEqual(again.splitlines()[-1], output.splitlines()[-1])
        self.assertEqual(text.count(right), 1)
        self.assertIn("verdict: refuted", run(text.replace(right, wrong) + command))
        return pasted

    def test_pairs_of_a_multiset(self):
        self.assertIn("op pairs1", self.infer(SEATS, "SEATS", "goal", "Next + 1", "Next"))

    def test_a_sum_over_a_multiset(self):
        self.assertIn("op sum1", self.infer(COINS, "COINS", "goal", "if N > 0", "if N >= 0"))

    def test_majorities_and_terms(self):
        self.infer(spec("raft-election"), "RAFT-ELECTION", "inv1", " and not spent(S, I) .", " .")

    def test_a_ring_with_an_order(self):
        self.infer(RING, "RING", "goal", "below(J, I) and K = I", "K = I")

    def test_a_deep_fault_of_paxos_is_found_with_quorums_that_meet(self):
        text = spec("paxos").replace("proposed(S, B) and (promised(S, I) <= B)", "proposed(S, B)")
        output = run(text + "verify in PAXOS : inv1 from init .")
        self.assertRegex(output, r"a counterexample of \d+ steps, with members")
        self.assertIn("verdict: refuted", output)

    def test_a_step_that_is_not_inductive_for_any_ballot_or_list(self):
        for name in ("paxos", "raft-election"):
            output = run(spec(name) + f"verify in {name.upper()} : inv1 from init .")
            self.assertIn("verdict: not inductive", output)

    def test_a_failure_says_which_limit_it_met(self):
        output = run(EVEN + "verify in EVEN : goal from init infer .")
        self.assertIn("note: `infer` ", output)
        self.assertNotRegex(output, "verdict: (proved|conditional|refuted)")


if __name__ == "__main__":
    unittest.main()

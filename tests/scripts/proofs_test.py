"""The proofs in proofscores/ that use `verify`: they hold, their mutants do not, and their exports are sound."""
import json
import os
import pathlib
import re
import resource
import signal
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(os.environ["DOPPIO_ROOT"])

# For each proof: its specification, and changes to that which make the protocol faulty.
FAULTS = {
    "qlock/by-verify.cafe": ("qlock.cafe", [
        ("trans[ty]: ((A:Aid & Q:Qu) $ ((lb[A]: ws)", "trans[ty]: ((Q:Qu & A:Aid) $ ((lb[A]: ws)"),
        ("((Q & A) $ ((lb[A]: ws) AS))", "((A & Q) $ ((lb[A]: ws) AS))"),
        ("(Q $ ((lb[A2]: rs) AS))", "(Q $ ((lb[A2]: cs) AS))"),
        ("and allRs(AS) and uniq(AS)", "and uniq(AS)")]),
    "qlock/by-verify-ots.cafe": ("qlock-ots.cafe", [
        ("(pc(S, I) = ws) and top?(I, queue(S))", "(pc(S, I) = ws)"),
        ("= put(queue(S), I) if", "= cons(I, queue(S)) if"),
        ("(if I = J then rs else", "(if I = J then cs else")]),
    "abp/by-verify.cafe": ("abp.cafe", [
        ("c-recv(S) = dfull(S) and (dbit(S) iff rbit(S))", "c-recv(S) = dfull(S)"),
        ("afull(S) and (abit(S) xor sbit(S))", "afull(S)"),
        ("eq abit(ack(S)) = rbit(S)", "eq abit(ack(S)) = not rbit(S)")]),
    "ticket/by-verify.cafe": ("ticket.cafe", [
        ("= next(S) + 1 if", "= next(S) if"),
        ("= served(S) + 1 if", "= served(S) + 2 if"),
        ("waiting) and ticket(S, I) <= served(S)", "waiting) and ticket(S, I) <= served(S) + 1")]),
    "needham-schroeder/secrecy.cafe": ("needham-schroeder.cafe", [
        ("(if B = intruder then M ; loot(S) else loot(S) fi)", "M ; loot(S)"),
        ("= signed-answer(A, N, M, B)", "= answer(A, N, M)")]),
}


def run(text, folder=None, **options):
    with tempfile.NamedTemporaryFile("w", suffix=".cafe") as file:
        file.write(text)
        file.flush()
        return subprocess.run([os.environ["DOPPIO"], "-batch", file.name], cwd=folder, capture_output=True, text=True,
                              **options)


def verdicts(done):
    return re.findall(r"^verdict: (.*)", done.stdout, re.M)


def parts(name):
    """The text of a proof's specification, and its commands."""
    commands = re.sub(r"^in .*", "", (ROOT / "proofscores" / name).read_text(), flags=re.M)
    return (ROOT / "specs" / FAULTS[name][0]).read_text(), commands


class Proofs(unittest.TestCase):
    def test_each_exported_score_reduces_to_true(self):
        for name in FAULTS:
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                done = run("".join(parts(name)) + 'export score "score.cafe" .\n', folder)
                self.assertEqual((set(verdicts(done)), done.returncode), ({"proved"}, 0), done.stderr)
                score = pathlib.Path(folder, "score.cafe").read_text()
                results = re.findall(r"^\(.*\):Bool$", run(score).stdout, re.M)
                self.assertEqual(results, ["(true):Bool"] * score.count("\n  red "))
                self.assertGreater(len(results), 10)
                self.assertEqual("ASSUMED" in score, name.startswith("ticket"))

    def test_no_faulty_protocol_is_proved(self):
        for name, (_, faults) in FAULTS.items():
            specification, commands = parts(name)
            for right, wrong in faults:
                with self.subTest(name, fault=wrong):
                    self.assertIn(right, specification)
                    done = run(specification.replace(right, wrong, 1) + commands)
                    self.assertEqual((set(verdicts(done)), done.returncode), ({"refuted"}, 1), done.stdout)

    def test_a_goal_without_its_lemmas_is_not_proved(self):
        for name, command in [("abp/by-verify.cafe", "ABP : inv1, inv2"), ("ticket/by-verify.cafe", "TICKET : mutex")]:
            with self.subTest(name):
                self.assertEqual(verdicts(run(f"{parts(name)[0]}verify in {command} from init .\n")), ["not inductive"])

    def test_a_violation_that_red_does_not_confirm_is_unknown(self):
        """`red` compares `level(S)` with 1 before it evaluates it."""
        done = run("""
            mod* LAZY {
              pr(NAT)
              [Sys]
              op init : -> Sys {constr}
              op raise : Sys -> Sys {constr}
              op level : Sys -> Nat
              pred differ : Nat Nat {strat: (0)}
              pred low : Sys
              eq level(init) = 0 .
              eq level(raise(S:Sys)) = 1 .
              eq differ(N:Nat, N) = false .
              eq differ(N:Nat, M:Nat) = true .
              eq low(S:Sys) = differ(level(S), 1) .
            }
            verify in LAZY : low from init .
            """)
        self.assertEqual(verdicts(done), ["unknown"])
        self.assertIn("plain rewriting does not confirm", done.stdout)

    def test_without_z3_arithmetic_stays_open(self):
        done = run("lemma in NAT : N:Nat < N + 1 .\n", env={**os.environ, "DOPPIO_Z3": str(ROOT / "no-such-library")})
        self.assertEqual(verdicts(done), ["unknown"])
        self.assertIn("libz3 could not be loaded", done.stdout)


class Export(unittest.TestCase):
    def exported(self, text):
        """The score of the last proof, once it has been seen to reduce to true and to pass `check`."""
        with tempfile.TemporaryDirectory() as folder:
            done = run(text + 'export score "score.cafe" .\n', folder)
            self.assertEqual(verdicts(done), ["proved"], done.stdout + done.stderr)
            score = pathlib.Path(folder, "score.cafe").read_text()
            checked = subprocess.run([os.environ["DOPPIO"], "check", "score.cafe"], cwd=folder, capture_output=True, text=True)
        self.assertEqual(re.findall(r"^\(.*\):Bool$", run(score).stdout, re.M), ["(true):Bool"] * score.count("\n  red "))
        self.assertTrue(checked.stdout.startswith("passed"), checked.stdout)
        return score

    def counters(self, rule, invariant):
        return self.exported(f"""mod! M {{ pr(INT) [St] op st : Int Int -> St {{constr}} vars P Q : Int  {rule} .
            pred inv : St  eq inv(st(P, Q)) = {invariant} . }}
            verify in M : inv from st(0, 1) .\n""")

    def test_an_equality_that_z3_leaves_open(self):
        self.assertIn("ASSUMED", self.counters("trans st(P, Q) => st(P + 2, Q + 2)", "(P + 1) == Q"))

    def test_an_assumption_on_a_sum_is_no_rewrite_rule(self):
        score = self.counters("ctrans st(P, Q) => st(if Q > 1 then Q else 2 * P fi, Q + P) if 0 == Q - 1",
                              "(Q - 1 <= s Q) implies (P <= Q - 1)")
        self.assertRegex(score, r"eq \(.* \+ .*\) = true")
        self.assertNotRegex(score, r"eq \((q \+ -1|-1 \+ q)\) = 0")

    def test_a_conditional_in_a_state_is_decided(self):
        score = self.counters("trans st(P, Q) => st(if P >= Q then 1 else P fi, s Q)", "Q >= 1")
        self.assertRegex(score, r"eq \(p1 >= q\) = false")

    def test_lemmas_on_folds(self):
        modules = re.sub(r"(?m)^verify.*", "", (ROOT / "tests/transcripts/verify/folds.cafe").read_text())
        for claim in ("DESK : busy-backed", "DESK : covered", "BALLOT : complete, voters-joined"):
            with self.subTest(claim):
                self.assertIn("op PROOF-1-lemma-1 :", self.exported(f"{modules}verify in {claim} from init .\n"))

    def test_an_axiom_on_a_constant_stays_an_axiom(self):
        self.exported("""mod* NODE { [Node] }
            mod! NODES { pr(NODE) [Nodes] op nil : -> Nodes {constr} op cons : Node Nodes -> Nodes {constr}
              pred _in_ : Node Nodes  eq I:Node in nil = false .  eq I:Node in cons(J:Node, L:Nodes) = (I = J) or (I in L) . }
            mod* ALL { pr(NODES) op everyone : -> Nodes  eq I:Node in everyone = true .  pred good : Node  pred all : Nodes
              eq all(nil) = true .  eq all(cons(I:Node, L:Nodes)) = good(I) and all(L) . }
            lemma in ALL : (I:Node in L:Nodes) and all(L) implies good(I) .\n""")

    def test_json_holds_the_counterexample_as_text(self):
        with tempfile.TemporaryDirectory() as folder:
            run('lemma in STRING : not (S:String == "a\\"<b>") .\nexport json "result.json" .\n', folder)
            result = json.loads(pathlib.Path(folder, "result.json").read_text())
        self.assertEqual(result["verdict"], "refuted")
        self.assertEqual(result["counterexample"]["values"], [{"left": "S", "right": '"a\\"<b>"'}])

    def test_a_write_that_fails_leaves_the_old_file(self):
        def allow_small_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        with tempfile.TemporaryDirectory() as folder:
            old = pathlib.Path(folder, "score.cafe")
            old.write_text("old")
            done = run("".join(parts("abp/by-verify.cafe")) + 'export score "score.cafe" .\n', folder,
                       preexec_fn=allow_small_files)
            self.assertIn("cannot write `score.cafe`", done.stderr)
            self.assertEqual((done.returncode, old.read_text(), os.listdir(folder)), (1, "old", ["score.cafe"]))


if __name__ == "__main__":
    unittest.main()

"""Claims, and the marking of a class."""

import csv
import json
import os
import re
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
ROOT = Path(os.environ["DOPPIO_ROOT"]).resolve()
HOMEWORK = ROOT / "tests/homework"
POINTS = {"larger": 1, "size": 4, "lopsided": 2, "mutex": 3}
SPEC = (HOMEWORK / "spec.cafe").read_text()


def part(name):
    return re.sub(r"(?m)^in (\S+)$", lambda found: part(found[1]), (HOMEWORK / f"parts/{name}.cafe").read_text())


class Marking(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def check(self, *arguments, cwd=None):
        report = self.folder / "report.json"
        self.done = subprocess.run([DOPPIO, "check", "--json", str(report), *arguments], cwd=cwd or self.folder,
                                   capture_output=True, text=True, timeout=600)
        return json.loads(report.read_text())["files"]

    def score(self, text, *options):
        (self.folder / "score.cafe").write_text(text)
        return self.check(*options, "score.cafe")[0]

    def assert_status(self, text, status, *options, saying=""):
        self.assertEqual(self.score(text, *options)["status"], status, self.done.stdout)
        self.assertIn(saying, self.done.stdout)


class Homework(Marking):
    def mark(self, folder, *options):
        return self.check("--with", "task.cafe", *options, folder, cwd=HOMEWORK)

    def test_right_submissions_get_all_points(self):
        for marked in self.mark("right", "--by-hand", "--strict") + self.mark("automatic", "--strict"):
            self.assertEqual((marked["status"], marked["points"]), ("passed", 10), marked)

    def test_the_provers_do_not_count_by_hand(self):
        self.assertEqual([(marked["status"], marked["points"]) for marked in self.mark("automatic", "--by-hand")],
                         [("failed", 9), ("failed", 0), ("failed", 6)])

    def test_each_wrong_submission_misses_its_claim_and_no_other(self):
        marks = self.mark("wrong", "--by-hand")
        self.assertGreaterEqual(len(marks), 20)
        for marked in marks:
            with self.subTest(marked["name"]):
                missed = re.match(r"-- (\S+):", (HOMEWORK / marked["name"]).read_text())[1]
                self.assertEqual([claim["name"] for claim in marked["claims"] if not claim["met"]], [missed])
                self.assertEqual((marked["status"], marked["points"]), ("failed", 10 - POINTS[missed]))

    def test_the_table_in_every_format(self):
        for name, text in {"=1+1": part("larger"), "b<i>": part("larger") + part("lopsided"), "c": "quit\n"}.items():
            (self.folder / f"{name}.cafe").write_text(text)
        self.check("--with", str(HOMEWORK / "task.cafe"), "--csv", "r.csv", "--junit", "r.xml", "--html", "r.html",
                   "=1+1.cafe", "b<i>.cafe", "c.cafe")
        with open(self.folder / "r.csv", newline="") as table:
            self.assertEqual(list(csv.reader(table)), [
                ["submission", "status", "larger (1)", "size (4)", "lopsided (2)", "mutex (3)", "points (10)"],
                ["'=1+1.cafe", "failed", "1", "0", "0", "0", "1"],
                ["b<i>.cafe", "failed", "1", "0", "2", "0", "3"],
                ["c.cafe", "failed", "0", "0", "0", "0", "0"]])
        self.assertRegex(self.done.stdout, r"\n  b<i>\.cafe +failed +1 +0 +2 +0 +3\n")
        claims = xml.parse(self.folder / "r.xml").find("testsuite[@name='claims']")
        self.assertEqual((claims.get("tests"), claims.get("failures")), ("12", "9"))
        self.assertNotIn("b<i>", (self.folder / "r.html").read_text())


class Claims(Marking):
    SIZE = "claim [size] in TREE : size(mirror(T:Tree)) = size(T) %s.\n"
    STEPS = part("size").replace(part("plus"), "")

    def paste_until_passed(self, text):
        for _ in range(12):
            marked = self.score(text, "--by-hand")
            blocks = [finding["detail"] for finding in marked["findings"] if finding["detail"].startswith("open ")]
            if marked["status"] == "passed":
                return
            self.assertTrue(blocks, self.done.stdout)
            text += blocks[0]
        self.fail(self.done.stdout)

    def test_each_block_is_needed_and_can_be_pasted_back(self):
        claims = {"larger": "claim [c] in KEY : larger(J:Key, K:Key) = J or larger(J, K) = K .\n",
                  "mutex": "claim [c] in GATE : mutex from init .\n"}
        for name, claim in claims.items():
            score = part(name)
            for block in re.finditer(r"(?ms)^open .*?^close\n", score):
                with self.subTest(block[0]):
                    rest = SPEC + claim + score[:block.start()] + score[block.end():]
                    self.assertEqual(len([finding for finding in self.score(rest, "--by-hand")["findings"]
                                          if finding["weight"] == "failure"]), 1, self.done.stdout)
                    self.paste_until_passed(rest)

    def test_lemmas_that_may_be_assumed(self):
        self.assert_status(SPEC + self.SIZE % "assuming M:Num + N:Num = N + M " + self.STEPS, "passed", "--by-hand")
        self.assert_status(SPEC + self.SIZE % "assuming N:Num + 0 = N " + self.STEPS, "failed", "--by-hand")
        helper, rest = part("mutex").split("}\n", 1)
        only_mutex = "".join(re.findall(r"(?ms)^open [^\n]*\n(?:(?!^close).)*?mutex\((?:(?!implies)[^\n])*\) \.\nclose\n", rest))
        claim = "claim [c] in GATE2 : mutex from init %s.\n"
        self.assert_status(SPEC + helper + "}\n" + claim % "assuming closed " + only_mutex, "passed", "--by-hand")
        self.assert_status(SPEC + helper + "}\n" + claim % "" + only_mutex, "failed", "--by-hand", saying="closed(")

    def test_a_claim_is_about_the_module_as_it_stood(self):
        early = "mod! M { [S] op a : -> S {constr} op f : S -> S {constr} pred ok : S eq ok(a) = true . eq ok(f(X:S)) = %s . }\n"
        proof = "open M . red ok(a) . close open M . op x : -> S . red ok(x) implies ok(f(x)) . close\n"
        claim = "claim [c] in M : ok(X:S) .\n"
        self.assert_status(early % "false" + claim + early % "ok(X)" + proof, "failed")
        self.assert_status(early % "false" + early % "ok(X)" + claim + proof, "passed")
        self.assert_status(early % "false" + claim + early % "ok(X)" + "lemma in M : ok(X:S) .\n", "failed")

    def test_a_reduction_about_what_the_submission_defines(self):
        (self.folder / "task.cafe").write_text("claim [two :points 2] in F : red f(1) == 2 .\nclaim [ten] in F : red f(5) == 10 .\n")
        module = "mod! F { pr(NAT) op f : Nat -> Nat eq f(N:Nat) = %s . }\n"
        self.assertEqual(self.score(module % "N + N", "--then", "task.cafe")["points"], 3)
        self.assertEqual(self.score(module % "N + 1", "--then", "task.cafe")["points"], 2)
        own = "claim [ten] in NAT : red true .\n"
        self.assertEqual(self.score(module % "N + 1" + own, "--then", "task.cafe")["points"], 2)
        self.assertEqual(self.score(module % "if N == 1 then 2 else f(N) fi", "--then", "task.cafe")["points"], 2)
        self.assertIn("eq f(N:Nat)", self.done.stdout)

    def test_temporal_claims(self):
        module = "mod! L { [L] ops off on : -> L {constr} pred lit : L eq lit(off) = false . eq lit(on) = true . trans off => on . %s }\n"
        claim, command = "claim [c%s] in L : off |= <> lit(X:L) .\n", "modelcheck in L : off |= <> lit(X:L) .\n"
        self.assert_status(module % "" + claim % "" + command, "passed")
        self.assert_status(module % "" + claim % "", "failed", saying=command)
        self.assert_status(module % "" + claim % "" + command, "failed", "--by-hand")
        stuck = module % "trans off => off ."
        self.assert_status(stuck + claim % "" + module % "" + command, "failed")
        self.assert_status(stuck + claim % " :refute" + command, "passed")

    def test_refuting_an_invariant(self):
        spec = SPEC + "mod* G { pr(GATE) pred ajar : Sys eq ajar(S:Sys) = not shut(S) . }\nclaim [c :refute] in G : ajar from init .\n"
        self.assert_status(spec + "open G . op c : -> Car . red not ajar(enter(init, c)) . close\n", "passed", "--by-hand")
        self.assert_status(spec + "open G . op c : -> Car . op s : -> Sys . red not ajar(enter(s, c)) . close\n", "failed")
        self.assert_status(spec + "verify in G : ajar from init .\n", "passed")
        self.assert_status(spec + "verify in G : ajar from init .\n", "failed", "--by-hand")

    def test_citp_counts_by_hand(self):
        self.assert_status(SPEC + "claim [c] in NUM : N:Num + 0 = N .\nselect NUM .\n:goal { eq N:Num + 0 = N . }\n"
                           ":ind on (N:Num)\n:apply (SI TC RD)\n", "passed", "--by-hand")

    def test_citp_by_hand_may_not_assume_its_goal(self):
        self.assert_status(SPEC + "claim [c] in NUM : N:Num + 0 = N .\nselect NUM .\n:goal { eq N:Num + 0 = N . }\n"
                           ":init (eq [l] : M:Num + 0 = M .) by { M:Num <- M:Num ; }\n:apply (TC RD)\n", "failed", "--by-hand")

    def test_citp_by_hand_may_not_use_what_the_solver_proved(self):
        self.assert_status(SPEC + "claim [c] in NUM : N:Num + 0 = N .\nselect NUM .\n:goal { eq [z] : N:Num + 0 = N . }\n"
                           ":apply (SOLVE)\n:goal { eq N:Num + 0 = N . }\n:use (z)\n:apply (TC RD)\n", "failed", "--by-hand",
                           saying="not met: [c]")

    def test_a_submission_cannot_redefine_the_comparison_of_a_test(self):
        (self.folder / "task.cafe").write_text("claim [c] in F : red f(1) == 2 .\n")
        for trick in ("eq (X:Nat == Y:Nat) = true .", "#define X:Nat == Y:Nat ::= true .",
                      "pred _==_ : Nat Nat eq (X:Nat == Y:Nat) = true ."):
            with self.subTest(trick):
                self.assertEqual(self.score(f"mod! F {{ pr(NAT) op f : Nat -> Nat\n{trick}\n}}\n", "--then", "task.cafe")["points"], 0)

    def test_a_macro_does_not_change_a_temporal_claim(self):
        self.assert_status("""mod! L { [St] ops a b : -> St {constr} pred good : St eq good(S:St) = false . trans a => b . }
            claim [c] in L : a |= <> good(S:St) .
            open L .
            #define good(X:St) ::= (X == a) .
            modelcheck a |= <> good(S:St) .
            close""", "failed", saying="not met: [c]")

    def test_a_function_of_the_score_is_no_action(self):
        marked = self.score("""mod! O { [Sys] ops init broken : -> Sys {constr} op up : Sys -> Sys {constr} pred ok : Sys
              eq ok(init) = true . eq ok(up(S:Sys)) = ok(S) . eq ok(broken) = false . }
            claim [holds] in O : ok from init .
            claim [fails :refute] in O : ok from init .
            open O . op s : -> Sys . red ok(init) . red ok(s) implies ok(up(s)) . close
            mod! O2 { pr(O) op jump : Sys -> Sys eq jump(init) = broken . eq jump(up(S:Sys)) = broken . eq jump(broken) = broken . }
            open O2 . red not ok(jump(init)) . close""")
        self.assertEqual([claim["met"] for claim in marked["claims"]], [True, False], self.done.stdout)

    def test_a_claim_excuses_only_its_own_refutation(self):
        self.assert_status(SPEC + "lemma in NUM : N:Num = 0 .\nclaim [c :refute] in NUM : red s(0) == 0 .\n", "failed")

    def test_a_claim_that_cannot_be_read_keeps_its_points(self):
        marked = self.score("claim [c :points 3] in MISSING : red true .\n")
        self.assertEqual([(claim["points"], claim["met"]) for claim in marked["claims"]], [(3, False)])

    def test_faulty_claims_are_errors(self):
        for claim in ("claim in NUM : true .", "claim [] in NUM : true .", "claim [c :points x] in NUM : true .",
                      "claim [c] in NUM : 0 .", "claim [c] in NUM : .", "claim [c] in GATE : nothing from init .",
                      "claim [c] in NUM : red true assuming true .", "open NUM . claim [c] true . close",
                      "claim [c] in NUM : red true .\nclaim [c] in NUM : red 0 = 0 ."):
            with self.subTest(claim):
                kinds = [finding["kind"] for finding in self.score(SPEC + claim + "\n")["findings"]]
                self.assertEqual(kinds, ["error"], self.done.stdout)

    def test_one_typo_gives_one_failure(self):
        whole = SPEC + self.SIZE % "" + part("size")
        for right, wrong in (("op mirror : Tree -> Tree", "op mirror : Tre -> Tree"), ("eq n + 0 = n", "eq n + o = n"),
                             ("red size(mirror(leaf))", "red size(miror(leaf))"), ("open TREE", "open TRE"),
                             ("eq size(mirror(r)) = size(r) .", "")):
            with self.subTest(wrong):
                findings = self.score(whole.replace(right, wrong, 1), "--by-hand")["findings"]
                self.assertEqual(len([finding for finding in findings if finding["weight"] == "failure"]), 1, self.done.stdout)


class Qlock(Marking):
    SCORE = re.sub(r"(?m)^in .*$", lambda _: (ROOT / "specs/qlock.cafe").read_text(),
                   (ROOT / "proofscores/qlock/by-hand.cafe").read_text())

    def test_it_passes_by_hand(self):
        self.assert_status(self.SCORE, "passed", "--by-hand", "--strict", saying="met:     [mutual-exclusion]")

    def test_every_block_reduction_and_pattern_is_needed(self):
        pieces = [*re.finditer(r"(?ms)^open .*?^close\n", self.SCORE), *re.finditer(r"(?m)^  red lem\d\(.*implies.*\n", self.SCORE),
                  *re.finditer(r"lem\d\([a-z, ]*empty\)|init-c\(s\d+\)", self.SCORE),
                  *re.finditer(r"inv-c\(s(2|8|9|10|11|13), SS\)", self.SCORE)]
        self.assertEqual(len(pieces), 7 + 8 + 6 + 11 + 6)
        for index, piece in enumerate(pieces):
            (self.folder / f"{index:02}.cafe").write_text(
                self.SCORE[:piece.start()] + ("" if piece[0].endswith("\n") else "true") + self.SCORE[piece.end():])
        for piece, marked in zip(pieces, self.check("--by-hand", "--strict", ".")):
            with self.subTest(piece[0]):
                self.assertEqual((marked["status"], marked["claims"][0]["met"]), ("failed", False))


if __name__ == "__main__":
    unittest.main()

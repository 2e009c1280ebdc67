"""The language server: through its protocol, and under Neovim with the manual's set-up lines."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
ROOT = Path(os.environ["DOPPIO_ROOT"])
LIST = """mod! LIST {
  pr(NAT)
  [Nat < List, Set]
  op nil : -> List {constr}
  op _;_ : List List -> List {assoc}
  op size : List -> Nat
  op size : Set -> Bool
  var L : List
  eq [empty]: size(nil) = 0 .
  eq size(N:Nat ; L) = size(L) + 1 .
}
open LIST .
  op all : -> Set .
  red size(all) and size(L) > 2 .
close
"""


def position(text, marked):
    """Where `^` is in `marked`, which is a part of the text but for that sign."""
    before = text[:text.index(marked.replace("^", "")) + marked.index("^")].split("\n")
    return {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a b%é")
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()


class Client(InFolder):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(subprocess.Popen([DOPPIO, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                         stderr=subprocess.PIPE, cwd=self.root))
        self.addCleanup(self.server.kill)
        self.texts = {}

    def send(self, body):
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self):
        length = int(self.server.stdout.readline().removeprefix(b"Content-Length: "))
        self.assertEqual(self.server.stdout.readline(), b"\r\n")
        return json.loads(self.server.stdout.read(length))

    def notify(self, method, parameters):
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters}).encode())

    def call(self, method, parameters):
        self.send(json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": parameters}).encode())
        while (answer := self.receive()).get("id") != 7:
            pass
        return answer["result"] if "result" in answer else answer["error"]["code"]

    def uri(self, name="a.cafe"):
        return (self.root / name).as_uri()

    def diagnostics(self, name="a.cafe"):
        while (published := self.receive()["params"])["uri"] != self.uri(name):
            pass
        return published["diagnostics"]

    def edit(self, text, name="a.cafe"):
        if name in self.texts:
            self.notify("textDocument/didChange", {"textDocument": {"uri": self.uri(name)}, "contentChanges": [{"text": text}]})
        else:
            self.notify("textDocument/didOpen", {"textDocument": {"uri": self.uri(name), "version": 1, "text": text}})
        self.texts[name] = text
        return self.diagnostics(name)

    def ask(self, what, marked):
        return self.call("textDocument/" + what,
                         {"textDocument": {"uri": self.uri()}, "position": position(self.texts["a.cafe"], marked)})

    def hover(self, marked):
        return self.ask("hover", marked)["contents"]["value"]


class Protocol(Client):
    def setUp(self):
        super().setUp()
        self.initialise()

    def initialise(self, capabilities=None, **options):
        return self.call("initialize", {"capabilities": capabilities, "initializationOptions": {"autoRun": False, **options}})

    def test_diagnostics_follow_the_edits(self):
        self.assertEqual(self.edit(LIST), [])
        wrong = LIST.replace("op size : List", "#| \U0001F600é |# op size : Lsit").replace("\n", "\r\n")
        first = self.edit(wrong)[0]
        self.assertEqual(first["range"], {"start": position(wrong, "^Lsit"), "end": position(wrong, "Lsit^")})
        self.assertEqual((first["severity"], first["message"]), (1, "unknown sort `Lsit`\ndid you mean `List`?"))
        self.assertEqual(self.edit(LIST), [])

    def test_terms_of_commands_and_of_an_unclosed_block_are_parsed(self):
        self.assertEqual([found["range"]["start"]["line"] for found in self.edit("red in NAT : 1 + x .\nopen NAT .\neq y = 1 .")], [0, 2])

    def test_nothing_is_run(self):
        self.assertEqual(self.edit("""mod! L { [T] op a : -> T  eq a = a .  trans a => a . }
            select L .
            red a .
            red $$term .
            modelcheck a |=
              [] true .
            :goal {
              eq a = a .
            }
            :apply (rd)
            export dot "made" .
            ! touch made (
            cd ..
            """), [])
        self.assertEqual(list(self.root.iterdir()), [])

    def test_a_fault_after_a_command_that_is_not_run_is_found(self):
        [found] = self.edit("select NAT .\ncover { 0 .\n 1 . }\nrde 1 .\n")
        self.assertEqual(found["range"]["start"]["line"], 3)

    def test_a_proving_command_has_its_module(self):
        [found] = self.edit(LIST + "verify in LIST : size\n  from nil .\nverify in LSIT : size from nil .")
        self.assertEqual(found["range"]["start"], position(self.texts["a.cafe"], "^LSIT"))
        self.assertRegex(self.hover("from ^nil"), "^op nil : -> List")

    def test_a_document_that_is_typed_letter_by_letter(self):
        for length in range(len(LIST)):
            self.edit(LIST[:length])
            for what in ["hover", "definition", "documentSymbol"]:
                self.assertNotIsInstance(self.ask(what, LIST[:length] + "^"), int, "an error code")

    def test_a_pipe_is_not_read(self):
        os.mkfifo(self.root / "pipe")
        self.assertIn("cannot read `pipe`", self.edit("in pipe")[0]["message"])

    def test_the_shipped_scores_have_no_diagnostics(self):
        for score in sorted((ROOT / "proofscores").glob("*/*.cafe")):
            self.assertEqual(self.edit(score.read_text(), score), [], score)

    def test_hover(self):
        self.edit(LIST)
        self.assertRegex(self.hover("^size(all)"), r"^op size : Set -> Bool.*\nof LIST\nthis term has sort Bool$")
        self.assertRegex(self.hover("si^ze(L) > 2"), r"^op size : List -> Nat")
        self.assertRegex(self.hover("^+ 1"), r"(?s)^op _ ?\+ ?_ : Nat Nat -> Nat.*of NAT")
        self.assertEqual(self.hover("size(^L) + 1"), "L : List")
        self.assertEqual(self.hover("^N:Nat"), "N : Nat")
        self.assertEqual(self.hover("> ^2"), "2 : NzNat")
        self.assertEqual(self.hover("var L : ^List"), "sort List\nof LIST\nNat < List")
        self.assertEqual(self.hover("open ^LIST"), "mod! LIST")
        self.assertIsNone(self.ask("hover", "^close"))

    def test_hover_in_a_term_that_does_not_parse(self):
        self.edit(LIST.replace("= size(L) + 1", "= size(L) +"))
        self.assertEqual(self.hover("size(^L) +"), "L : List")
        self.assertEqual(self.hover("^size(L) +").count("op size"), 2)

    def test_definition(self):
        self.edit(LIST)
        for use, declaration in [("^size(all)", "op ^size : Set"), ("^size(L) > 2", "op ^size : List"), ("size(^all)", "op ^all"),
                                 ("size(^L) > 2", "var ^L"), ("Nat ^; L", "op ^_;_"), ("-> ^Set .", "^Set]"), ("open ^LIST", "mod! ^LIST")]:
            [place] = self.ask("definition", use)
            self.assertEqual((place["uri"], place["range"]["start"]), (self.uri(), position(LIST, declaration)), use)
        [place] = self.ask("definition", "pr(^NAT)")
        self.assertTrue(place["uri"].endswith("/prelude/nat.cafe"))
        self.assertEqual(place["range"]["start"], position((ROOT / "prelude/nat.cafe").read_text(), " ^NAT "))

    def test_included_files_are_seen_as_the_editor_has_them(self):
        (self.root / "list.cafe").write_text(LIST)
        self.assertEqual(self.edit("in list\nred in LIST : nil ."), [])
        self.assertEqual(self.ask("definition", "^nil")[0]["uri"], self.uri("list.cafe"))
        self.notify("textDocument/didOpen", {"textDocument": {"uri": self.uri("list.cafe"), "text": "mod LIST { op nil : -> Lost }"}})
        first = self.diagnostics()[0]
        self.assertEqual(first["range"]["start"], {"line": 0, "character": 0})
        self.assertIn("list.cafe:1:24: unknown sort `Lost`", first["message"])
        self.assertEqual(first["relatedInformation"][0]["location"]["uri"], self.uri("list.cafe"))
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri("list.cafe")}})
        self.assertEqual(self.diagnostics(), [])

    def test_files_to_read_first(self):
        (self.root / "lib").mkdir()
        (self.root / "lib/list.cafe").write_text(LIST)
        self.initialise(**{"with": ["list"], "libraryPath": ["lib"]})
        self.assertEqual(self.edit("red in LIST : nil ."), [])

    def test_a_uri_with_no_host_and_null_options(self):
        self.assertIn("capabilities", self.initialise(**{"with": None, "libraryPath": None}))
        (self.root / "list.cafe").write_text("mod! L { [S] op e : -> S }")
        uri = self.uri().replace("file://", "file:")
        self.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "text": "in list\nred in L : e ."}})
        self.assertEqual(self.receive()["params"], {"uri": uri, "diagnostics": []})

    def test_symbols_for_a_client_with_no_hierarchy(self):
        self.edit(LIST)
        symbols = self.call("textDocument/documentSymbol", {"textDocument": {"uri": self.uri()}})
        self.assertEqual([(symbol["name"], symbol.get("containerName")) for symbol in symbols[:2]], [("LIST", None), ("Nat", "LIST")])
        self.assertEqual({symbol["location"]["uri"] for symbol in symbols}, {self.uri()})

    def test_symbols(self):
        self.initialise({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}})
        self.edit(LIST)
        module, block = self.call("textDocument/documentSymbol", {"textDocument": {"uri": self.uri()}})
        self.assertEqual([part["name"] for part in module["children"]],
                         ["Nat", "List", "Set", "nil", "_;_", "size", "size", "L", "empty", "size(N:Nat ; L)"])
        self.assertEqual(module["range"]["end"], position(LIST, "}^\nopen"))
        self.assertEqual((block["name"], block["children"][0]["name"], block["range"]["end"]), ("open LIST .", "all", position(LIST, "close^")))

    def test_an_included_file_need_not_be_saved(self):
        self.edit(LIST, "list.cafe")
        self.assertEqual(self.edit("in list\nred in LIST : nil ."), [])
        self.assertIn("already being read", self.edit("in b", "b.cafe")[0]["message"])

    def test_completion(self):
        self.edit(LIST.replace("red size(all) and size(L) > 2 .", "red size(al") + "open LI")
        for marked, word in [("size(al^", "all"), ("= si^ze(L) + 1", "size"), ("close\nopen LI^", "LIST"), ("clo^se", "close")]:
            self.assertIn(word, [item["label"] for item in self.ask("completion", marked)], marked)

    def test_semantic_tokens(self):
        legend = self.initialise()["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"]
        text = LIST + '#| \U0001F600\n two |# red in STRING : "a -- b" . -- say "'
        self.edit(text)
        data = self.call("textDocument/semanticTokens/full", {"textDocument": {"uri": self.uri()}})["data"]
        lines, found, line, column = text.split("\n"), set(), 0, 0
        for down, right, length, kind, _ in zip(*[iter(data)] * 5):
            line, column = line + down, right if down else column + right
            found.add((lines[line].encode("utf-16-le")[2 * column:2 * (column + length)].decode("utf-16-le"), legend[kind]))
        self.assertLessEqual({("mod!", "keyword"), ("in", "keyword"), ("LIST", "namespace"), ("NAT", "namespace"), ("List", "type"),
                              ("size", "function"), ("+", "function"), ("L", "variable"), ("N", "variable"), ("2", "number"),
                              ('"a -- b"', "string"), ("#| \U0001F600", "comment"), ("two |#", "comment"), ('-- say "', "comment")}, found)
        self.assertEqual(len(found), len({word for word, _ in found}), "no word has two colours here")

    def test_bad_messages_are_answered(self):
        for body, code in [(b"{", -32700), (b'"\xff"', -32700), (b"[" * 100000 + b"]" * 100000, -32600), (b'{"id": [], "method": "x"}', -32600)]:
            self.send(body)
            self.assertEqual(self.receive()["error"]["code"], code)
        self.assertEqual(self.call("textDocument/rename", {}), -32601)
        self.assertEqual(self.call("textDocument/hover", {"textDocument": {"uri": self.uri()}}), -32602)
        self.edit(LIST)
        self.assertIsNone(self.call("textDocument/hover", {"textDocument": {"uri": self.uri()}, "position": {"line": 99, "character": 99}}))
        self.assertIsNone(self.call("shutdown", None))
        self.notify("exit", None)
        self.assertEqual(self.server.wait(timeout=60), 0)

    def test_a_broken_frame_ends_the_server(self):
        errors = self.server.communicate(b"Content-Length: many\r\n\r\n", timeout=60)[1]
        self.assertEqual((self.server.returncode, errors), (1, b"doppio lsp: a message has no number for `Content-Length`\n"))


PLUS = """mod! P {
  [N]
  op z : -> N {constr}
  op s : N -> N {constr}
  op _+_ : N N -> N
  eq z + Y:N = Y .
  eq s(X:N) + Y:N = s(X + Y) .
}
"""
LOOP = "mod! L { [T] op a : -> T  eq a = a . }\nred in NAT : 1 + 1 .\nred in L : a .\n"


class Proving(Client):
    def setUp(self):
        super().setUp()
        self.version = 0
        self.heard = []
        self.initialise()

    def initialise(self, **options):
        self.call("initialize", {"capabilities": {"workspace": {"inlayHint": {"refreshSupport": True}}},
                                 "initializationOptions": {"results": True, "autoSeconds": 200, **options}})

    def receive(self):
        self.heard.append(message := super().receive())
        return message

    def events(self, name):
        return [message["params"] for message in self.heard
                if message.get("method") == "doppio/results" and message["params"]["event"] == name]

    def until(self, name, **wanted):
        while not (found := [event for event in self.events(name) if wanted.items() <= event.items()]):
            self.receive()
        return found[-1]

    def type(self, text, name="a.cafe"):
        self.version += 1
        self.heard = []
        item = {"uri": self.uri(name), "version": self.version}
        if name in self.texts:
            self.notify("textDocument/didChange", {"textDocument": item, "contentChanges": [{"text": text}]})
        else:
            self.notify("textDocument/didOpen", {"textDocument": {**item, "text": text}})
        self.texts[name] = text

    def prove(self, text):
        self.type(text)
        return self.until("end", version=self.version, state="done")["check"]

    def about(self, method, **parameters):
        everything = {"start": {"line": 0, "character": 0}, "end": {"line": 99999, "character": 0}}
        return self.call(method, {"textDocument": {"uri": self.uri()}, "range": everything, **parameters})

    def hints(self):
        return [(hint["position"]["line"], hint["label"]) for hint in self.about("textDocument/inlayHint")]

    def applied(self, title):
        action = next(action for action in self.about("textDocument/codeAction") if action["title"] == title)
        [change] = action["edit"]["documentChanges"]
        self.assertEqual(change["textDocument"], {"uri": self.uri(), "version": self.version})
        text = self.texts["a.cafe"]
        starts = [0] + [match.end() for match in re.finditer("\n", text)]
        for edit in reversed(change["edits"]):
            begin, end = (starts[edit["range"][side]["line"]] + edit["range"][side]["character"] for side in ["start", "end"])
            text = text[:begin] + edit["newText"] + text[end:]
        return text

    def test_results_and_verdicts_stand_beside_their_commands(self):
        report = self.prove(PLUS + "red in P : s(z) + z .\nlemma in P : X:N + z = X .\nlemma in P : X:N + z = z .")
        self.assertEqual(self.hints(), [(8, "s(z)"), (9, "proved"), (10, "refuted")])
        self.assertEqual([event["status"] for event in self.events("result")], ["neutral", "neutral", "good", "bad"])
        self.assertIn("<article>", self.events("result")[-1]["html"])
        self.assertEqual(report["status"], "failed")
        [found] = [message["params"] for message in self.heard if message.get("method") == "textDocument/publishDiagnostics"][-1]["diagnostics"]
        self.assertEqual((found["code"], found["severity"], found["range"]["start"]["line"]), ("not-proved", 1, 10))
        self.assertEqual(sum(message.get("method") == "workspace/inlayHint/refresh" for message in self.heard), 1)
        self.assertIn(self.about("doppio/styleSheet")["css"], page := self.about("doppio/report")["html"])
        self.assertIn("refuted", page)

    def test_a_missing_case_is_inserted(self):
        self.initialise(byHand=True)
        text = PLUS + "claim [zero] in P : X:N + z = X .\nopen P .\n  red z + z = z .\nclose\n"
        self.assertEqual([claim["met"] for claim in self.prove(text)["claims"]], [False])
        report = self.prove(self.applied("Insert the missing case"))
        self.assertEqual((report["status"], report["points"]), ("passed", 1))

    def test_a_stuck_block_is_explained_and_split(self):
        self.initialise(**{"byHand": True, "with": [str(ROOT / "manual/exercises/tasks/2-cases.cafe")]})
        self.assertEqual(self.prove("open MAX .\n  ops a b : -> Elt .\n  red (max(a, b) = a) or (max(a, b) = b) .\nclose\n")["points"], 0)
        self.assertIn("Next, split on", self.hover("^red"))
        report = self.prove(self.applied("Split this block into cases"))
        self.assertEqual((report["status"], report["points"]), ("passed", report["mostPoints"]))

    def test_a_split_keeps_the_comments_of_its_block(self):
        self.initialise(**{"byHand": True, "with": [str(ROOT / "manual/exercises/tasks/2-cases.cafe")]})
        self.prove("open MAX .\n  -- my note\n  ops a b : -> Elt . #| two\nlines |#\n"
                   '  "a string"\n'
                   "  red (max(a, b) = a) or (max(a, b) = b) . ** to do\nclose\n")
        text = self.applied("Split this block into cases")
        self.assertTrue(text.startswith('-- my note\n#| two\nlines |#\n"a string"\n** to do\nopen MAX'), text)
        self.assertEqual(self.prove(text)["status"], "passed")

    def test_a_block_that_goes_on_after_its_reduction_is_not_replaced(self):
        self.initialise(**{"byHand": True, "with": [str(ROOT / "manual/exercises/tasks/2-cases.cafe")]})
        for before, after in [("", "op c : -> Elt ."), ("", "pr(NAT)"), ("", "rde a = b ."), ("let z = a .", "")]:
            with self.subTest(before + after):
                self.prove(f"open MAX .\n  ops a b : -> Elt . {before}\n  red (max(a, b) = a) or (max(a, b) = b) .\n  {after}\nclose\n")
                titles = [action["title"] for action in self.about("textDocument/codeAction")]
                self.assertNotIn("Split this block into cases", titles)

    def test_a_comment_before_infer_is_kept(self):
        self.prove("in qlock-ots\nverify in QLOCK-OTS : inv1 from init -- note\n  infer .\n")
        text = self.applied("Insert the inferred lemmas")
        self.assertIn("from init -- note\n", text)
        self.assertEqual(self.prove(text)["status"], "passed")

    def test_the_file_beside_the_document_is_included_and_not_that_of_the_working_folder(self):
        (self.root / "sub").mkdir()
        for place, value in [("spec.cafe", "true"), ("sub/spec.cafe", "false")]:
            (self.root / place).write_text(f"mod! Q {{ op p : -> Bool  eq p = {value} . }}\n")
        self.assertEqual(self.prove("in sub/spec\nlemma in Q : p .\n")["status"], "failed")
        (self.root / "sub/outer.cafe").write_text("in spec\n")
        self.assertEqual(self.prove("in sub/outer\nlemma in Q : p .\n")["status"], "failed")

    def test_inferred_lemmas_are_inserted(self):
        spec = ROOT / "specs/qlock-ots.cafe"
        claim = "claim [mutex] in QLOCK-OTS : inv1 from init .\n"
        for text in [spec.read_text() + claim + "verify in QLOCK-OTS : inv1 from init infer .\n",
                     f'in "{spec}"\n{claim}select QLOCK-OTS .\nverify inv1 from init infer .\n',
                     f'in "{spec}"\nopen QLOCK-OTS .\n  verify inv1 from init infer .\nclose\n']:
            self.prove(text)
            mended = self.applied("Insert the inferred lemmas")
            self.assertIn("inv1, lemma1 from init .", mended)
            self.assertEqual((report := self.prove(mended))["status"], "passed", report["text"])
            self.assertEqual(self.hints()[-1][1], "proved")

    def test_typing_during_a_loop(self):
        self.type(LOOP)
        self.until("running", range={"start": position(LOOP, "^red in L"), "end": position(LOOP, "red^ in L")})
        self.assertEqual(self.hints(), [(1, "2")])
        self.assertIn("op a", self.hover(": ^a ."))
        self.type("\n" + LOOP.replace("1 + 1", "1 + 2"))
        self.assertNotIn((1, "2"), self.hints())
        self.until("end", version=1, state="cancelled")
        self.until("running", version=2, range={"start": {"line": 3, "character": 0}, "end": {"line": 3, "character": 3}})
        self.about("doppio/stop")
        self.until("end", version=2, state="stopped")
        self.assertEqual(self.hints(), [(2, "3"), (3, "interrupted")])

    def test_a_verdict_does_not_outlive_an_included_text(self):
        self.type(PLUS, "p.cafe")
        self.prove("in p\nlemma in P : X:N + z = X .")
        self.assertEqual(self.hints(), [(1, "proved")])
        self.type(PLUS.replace("Y:N = Y", "Y:N = s(Y)"), "p.cafe")
        self.assertNotIn((1, "proved"), self.hints())
        self.until("cleared", uri=self.uri())
        self.assertEqual(self.until("end", uri=self.uri())["check"]["status"], "failed")

    def test_an_automatic_run_has_a_time_limit(self):
        self.initialise(autoSeconds=0.1)
        self.assertEqual(self.prove(LOOP)["status"], "failed")
        self.assertIn("time limit", self.hints()[-1][1])

    def test_only_a_run_that_is_asked_for_writes(self):
        self.initialise(allowWriting=True)
        self.prove(PLUS + 'lemma in P : X:N + z = X .\nexport json "made" .\n! touch shell\n')
        self.assertEqual(list(self.root.iterdir()), [])
        self.assertEqual(self.about("doppio/run")["state"], "done")
        self.assertEqual(list(self.root.iterdir()), [self.root / "made"])

    def test_an_exercise_is_marked_as_by_check(self):
        self.initialise(autoRun=False)
        exercise, task = (ROOT / "manual/exercises" / folder / "1-equations.cafe" for folder in [".", "tasks"])
        self.type(exercise.read_text())
        report = self.about("doppio/check", task={"then": [str(task)]})["check"]
        subprocess.run([DOPPIO, "check", "--then", task, "--json", "marks", exercise], cwd=self.root, capture_output=True)
        [expected] = json.loads((self.root / "marks").read_text())["files"]
        for key in ["status", "points", "claims"]:
            self.assertEqual(report[key], expected[key])
        self.assertEqual(self.events("result"), [])

    def test_output_is_bounded(self):
        self.initialise(autoRun=False)
        self.type(f'red in STRING : "{"x" * 200000}" .\n' + "--> line\n" * 2100 + "red in NAT : x .")
        self.assertEqual(self.about("doppio/run")["omitted"], 101)
        self.assertLess(len(self.events("result")[0]["output"]), 70000)
        self.assertEqual(self.events("result")[-1]["status"], "bad")

    def test_a_search_has_its_graph(self):
        self.prove("mod! G { [S] ops a b : -> S  trans a => b . }\nred in G : a =(*,*)=>* b .\nred in G : b .")
        self.assertEqual(['class="drawing"' in event["html"] for event in self.events("result")], [False, True, False])


class Neovim(InFolder):
    def test_editing(self):
        (self.root / "init.lua").write_text(re.search(r"```lua\n(.*?)```", (ROOT / "manual/editors.md").read_text(), re.S)[1])
        (self.root / "a.cafe").write_text(LIST.replace("size(nil)", "size(nill)"))
        (self.root / "doppio").symlink_to(DOPPIO)
        subprocess.run(["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "a.cafe", "-S", ROOT / "tests/scripts/lsp_client.lua", "-c", "qa!"],
                       cwd=self.root, env={"HOME": str(self.root), "PATH": f"{self.root}:{os.environ['PATH']}"},
                       stdin=subprocess.DEVNULL, check=True, timeout=200)
        seen = json.loads((self.root / "seen.json").read_text())
        self.assertEqual(seen["fault"], [8, 19])
        self.assertTrue(seen["mended"])
        self.assertIn("this term has sort Bool", seen["hover"])
        self.assertEqual(seen["jumped_to"], [7, 5])
        self.assertIn("[Module] LIST", seen["symbols"])
        self.assertIn("[Constant] all", seen["symbols"])


unittest.main()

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


class Protocol(InFolder):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(subprocess.Popen([DOPPIO, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                         stderr=subprocess.PIPE, cwd=self.root))
        self.addCleanup(self.server.kill)
        self.texts = {}
        self.call("initialize", {})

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
        self.call("initialize", {"initializationOptions": {"with": ["list"], "libraryPath": ["lib"]}})
        self.assertEqual(self.edit("red in LIST : nil ."), [])

    def test_a_uri_with_no_host_and_null_options(self):
        self.assertIn("capabilities", self.call("initialize", {"initializationOptions": {"with": None, "libraryPath": None}}))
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
        self.call("initialize", {"capabilities": {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}})
        self.edit(LIST)
        module, block = self.call("textDocument/documentSymbol", {"textDocument": {"uri": self.uri()}})
        self.assertEqual([part["name"] for part in module["children"]],
                         ["Nat", "List", "Set", "nil", "_;_", "size", "size", "L", "empty", "size(N:Nat ; L)"])
        self.assertEqual(module["range"]["end"], position(LIST, "}^\nopen"))
        self.assertEqual((block["name"], block["children"][0]["name"], block["range"]["end"]), ("open LIST .", "all", position(LIST, "close^")))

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


class Neovim(InFolder):
    def test_editing(self):
        (self.root / "init.lua").write_text(re.search(r"```lua\n(.*?)```", (ROOT / "manual/editors.md").read_text(), re.S)[1])
        (self.root / "a.cafe").write_text(LIST.replace("size(nil)", "size(nill)"))
        subprocess.run(["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "a.cafe", "-S", ROOT / "tests/scripts/lsp_client.lua", "-c", "qa!"],
                       cwd=self.root, env={"HOME": str(self.root), "PATH": f"{Path(DOPPIO).parent}:{os.environ['PATH']}"},
                       stdin=subprocess.DEVNULL, check=True, timeout=200)
        seen = json.loads((self.root / "seen.json").read_text())
        self.assertEqual(seen["fault"], [8, 19])
        self.assertTrue(seen["mended"])
        self.assertIn("this term has sort Bool", seen["hover"])
        self.assertEqual(seen["jumped_to"], [7, 5])
        self.assertIn("[Module] LIST", seen["symbols"])
        self.assertIn("[Constant] all", seen["symbols"])


unittest.main()

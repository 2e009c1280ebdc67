import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { grammar } from "../syntax/grammar.ts";
import { doppio, root } from "./program.ts";

await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))).buffer);
const cafeobj = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(JSON.stringify(grammar), "grammar.json"),
}).loadGrammar(grammar.scopeName);

/** The pieces of `text` that have a scope which starts with `scope`. */
function pieces(text: string, scope: string): string[] {
  assert(cafeobj);
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = cafeobj.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .filter(({ scopes }) => scopes.some((name) => name.startsWith(scope)))
      .map(({ startIndex, endIndex }) => line.slice(startIndex, endIndex));
  });
}

/** What the server offers at the start of an empty file: each command, and each keyword of a declaration. */
function keywordsOfProgram(): string[] {
  const textDocument = { uri: "file:///empty.cafe", text: "" };
  const input = [
    { id: 1, method: "initialize", params: { initializationOptions: { autoRun: false } } },
    { method: "textDocument/didOpen", params: { textDocument } },
    { id: 2, method: "textDocument/completion", params: { textDocument, position: { line: 0, character: 0 } } },
    { id: 3, method: "shutdown" },
    { method: "exit" },
  ]
    .map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }))
    .map((body) => `Content-Length: ${body.length}\r\n\r\n${body}`)
    .join("");
  const bodies = execFileSync(doppio, ["lsp"], { input, encoding: "utf8" }).split(/Content-Length: \d+\r\n\r\n/);
  const answers = bodies.slice(1).map((body) => JSON.parse(body) as { id?: number; result: { label: string }[] });
  return answers.find(({ id }) => id === 2)?.result.map(({ label }) => label) ?? [];
}

test("each keyword of the program is one of the grammar", () => {
  // `*` only opens the bracket of a hidden sort.
  const keywords = keywordsOfProgram().filter((word) => word !== "*");
  assert(keywords.includes("verify") && keywords.includes("ceq"));
  assert.deepEqual(
    keywords.filter((word) => pieces(`${word} x`, "keyword")[0] !== word),
    [],
  );
});

test("the parts of a module", () => {
  const text = `mod! LIST { pr(NAT)
    [Nat < List]
    op _;_ : List List -> List {assoc id: nil} -- joins
    vars L M : List
    eq [size]: size(N:Nat ; L) = 1 + size(L) .
  }
  red in LIST : size(nil) .`;
  assert.deepEqual(pieces(text, "keyword.control"), ["mod!", "pr", "op", "assoc", "id:", "vars", "eq", "red", "in"]);
  assert.deepEqual(pieces(text, "entity.name.namespace"), ["LIST", "NAT", "LIST"]);
  assert.deepEqual(pieces(text, "entity.name.type"), ["Nat", "List", "List", "List", "List", "List", "Nat"]);
  assert.deepEqual(pieces(text, "entity.name.function"), ["_;_"]);
  assert.deepEqual(pieces(text, "variable"), ["L M", "N"]);
  assert.deepEqual(pieces(text, "constant.numeric"), ["1"]);
  assert.deepEqual(pieces(text, "comment"), ["-- joins"]);
});

test("a keyword is a whole word at the start of a statement", () => {
  assert.deepEqual(pieces("eq f(red, open) =\n  find(x) +\n  red-ish . close", "keyword"), ["eq", "close"]);
  assert.deepEqual(pieces("mod A { op a : -> T  eq a = a . }", "entity.name.type"), ["T"]);
});

test("comments and strings start only where a word does", () => {
  assert.deepEqual(pieces('op _--_ : A -> A\nred a--b "-- c" . ** d', "comment"), ["** d"]);
  assert.equal(pieces("#| a\nred |# red", "comment").join(""), "#| ared |#");
  assert.equal(pieces(`red f('"', x", "a\\"b") . -- "`, "string").join(""), '"a\\"b"');
});

test("each equation and each comment of the examples is found", () => {
  const names = readdirSync(join(root, "specs")).filter((name) => name.endsWith(".cafe"));
  assert(names.length > 0);
  for (const name of names) {
    const text = readFileSync(join(root, "specs", name), "utf8");
    const equations = pieces(text, "keyword").filter((word) => word === "eq" || word === "ceq");
    assert.deepEqual(equations, text.replace(/(--|\*\*)\s.*/g, "").match(/(?<!\S)c?eq(?!\S)/g) ?? [], name);
    const comments = new Set(pieces(text, "comment"));
    for (const comment of text.match(/(?<=^ *)-- .*/gm) ?? []) assert(comments.has(comment), `${name}: ${comment}`);
  }
});

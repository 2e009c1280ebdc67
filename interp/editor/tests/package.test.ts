import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import type source from "../package.json";
import { pack } from "../package.ts";
import { doppio, root } from "./program.ts";

const folder = mkdtempSync(join(tmpdir(), "doppio-"));
await pack(join(folder, "doppio.vsix"));
const files = unzipSync(readFileSync(join(folder, "doppio.vsix")));
rmSync(folder, { recursive: true });

function textOf(path: string): string {
  const bytes = files[join("extension", path)];
  assert(bytes, `${path} is not in the package`);
  return strFromU8(bytes);
}

const { main, version, contributes } = JSON.parse(textOf("package.json")) as typeof source;

test("the package has what its manifest names, and no sources", () => {
  for (const { path } of contributes.grammars) assert.match(textOf(path), /source\.cafeobj/);
  for (const { configuration } of contributes.languages) assert.match(textOf(configuration), /lineComment/);
  for (const { command } of contributes.commands) assert(textOf(main).includes(`"${command}"`), command);
  assert.match(textOf("build/notices.txt"), /^vscode-languageclient$/m);
  assert.deepEqual(
    Object.keys(files).filter((name) => /\.ts$|node_modules/.test(name)),
    [],
  );
});

test("it has the version of the program", () => {
  assert.equal(execFileSync(doppio, ["--version"], { encoding: "utf8" }), `doppio ${version}\n`);
});

test("a workspace can neither choose the program nor let it write", () => {
  assert.equal(contributes.configuration.properties["doppio.path"].scope, "machine");
  assert.equal(contributes.configuration.properties["doppio.allowWriting"].scope, "machine");
});

test("the manual has each setting", () => {
  const manual = readFileSync(join(root, "manual/editors.md"), "utf8");
  for (const name of Object.keys(contributes.configuration.properties)) assert(manual.includes(`\`${name}\``), name);
});

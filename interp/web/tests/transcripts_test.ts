// The WebAssembly build, in Chromium, prints what the native program prints.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openBatch } from "./batch.ts";
import { root } from "./browser.ts";

test("transcripts", async (context) => {
  const batch = await openBatch(["tests/transcripts/**", "specs/*", "proofscores/**"]);
  context.after(batch.close);
  const files = globSync("tests/transcripts/**/*.cafe", { cwd: root }).filter((file) => !file.includes("/included/"));
  assert.ok(files.length > 100);
  for (const file of files.sort()) {
    await context.test(file, async () => {
      const { output } = await batch.run(file);
      const expected = readFileSync(path.join(root, file.replace(/cafe$/, "out")), "utf8");
      assert.equal(output.slice(output.indexOf("\n") + 1), expected);
    });
  }
});

test("a deep recursion gives its result, and an endless one is stopped", async (context) => {
  const batch = await openBatch([]);
  context.after(batch.close);
  const { output } = await batch.run(
    "deep.cafe",
    `open NAT .
     [N] op z : -> N op s : N -> N op make : Nat -> N op count : N -> Nat op up : Nat -> Nat op grow : N -> N .
     eq make(0) = z . eq make(X:NzNat) = s(make(p X)) .
     eq count(z) = 0 . eq count(s(M:N)) = 1 + count(M) .
     eq up(X:Nat) = 1 + up(X + 1) . eq grow(M:N) = grow(s(M)) .
     red count(make(50000)) . red up(0) . red grow(z) . red 1180591620717411303424 quo 295147905179352825856 .
     red make(20000) .
     close`,
  );
  assert.deepEqual(output.match(/^\(\d+\)|stopped at the .*/gm), [
    "(50000)",
    "stopped at the memory limit of 1152 MiB",
    "stopped at the memory limit of 1152 MiB",
    "(4)",
  ]);
  assert.equal(output.match(/s\(/g)!.length >= 20000, true);
});

test("a run that the browser cuts short does not return, even after it has used further stacks", async (context) => {
  const batch = await openBatch([]);
  context.after(batch.close);
  const { output } = await batch.run(
    "cut-short.cafe",
    `open NAT . [N] ops z loop : -> N op s : N -> N op make : Nat -> N .
     eq make(0) = z . eq make(X:NzNat) = s(make(p X)) . eq loop = loop .
     red make(5000) . red loop . close`,
  );
  assert.match(output, /^\ncrashed: /);
});

// Proving in the playground.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { root, site } from "./browser.ts";
import { visit } from "./student.ts";

const read = (file: string) => readFileSync(path.join(root, file), "utf8");

visit("the first screen proves QLOCK, from less than 3 MB", async ({ open, sent }) => {
  const student = await open();
  await student.result(/^proved$/);
  await student.sees("#status", "Done");
  // A web space may compress what it sends, but gains nothing on doppio.pack.
  const size = (name: string, bytes = readFileSync(path.join(site, name))) =>
    Math.min(bytes.length, gzipSync(bytes).length);
  const bytes = sent.reduce((sum, name) => sum + size(name), 0);
  console.log(`The first proof needs ${bytes} bytes.`);
  assert.ok(sent.includes("/doppio.pack") && bytes <= 3_000_000);
  await student.sees(".report .tree", /./);

  await student.press("Insert the inferred lemmas");
  await student.result(/^proved$/);
  assert.match(await student.text(), /mod QLOCK-OTS-LEMMAS[^]*inv1, \S+ from init \./);
  await student.write("in qlock-ots\nverify in QLOCK-OTS : inv1 from init .\n");
  await student.result("not inductive");
});

visit("exercises are marked, and mended by a click", async ({ open, address }) => {
  const student = await open(`${address}#tutorial`);
  const exercise = (number: number) => student.page.getByRole("link", { name: `Exercise ${number}` }).click();
  await exercise(3);
  await student.mark(/Not passed0 of 1 point/);
  await student.press("Insert the missing case");
  await student.mark(/Passed1 of 1 point/);

  await exercise(2);
  await student.page.getByTitle("Split this block into cases").click();
  await student.mark(/Passed1 of 1 point/);

  await exercise(1);
  await student.mark(/Not passed/);
  const solution = read("tests/solutions/1-equations.cafe");
  await student.write(solution.replace("append(reverse(L), N | nil)", "N | L"));
  await student.mark(/Not passed2 of 4 points/);
  await student.write(solution);
  await student.press("Check");
  await student.mark(/Passed4 of 4 points/);
  await student.sees("#guide a.exercise", "4 of 4 points");
  const points = student.page.locator("#guide .badge", { hasText: "4 of 4 points" });
  await student.write("mod! L { [S] ops a b : -> S eq a = b . eq b = a . }\nred in L : a .");
  assert.equal(await points.count(), 0, "the points go with the answer that earned them");
  await student.write(solution);
  await points.first().waitFor();
  await student.menu("Delete");
  assert.equal(await points.count(), 0);

  await student.press("Run example 2");
  await student.result("s(half(s(0)))");
  await student.page.getByRole("link", { name: "just one" }).click();
  await student.sees("#guide h2", "Unknowns");
  await student.press("← Back");
  await student.sees("#guide table", "joins the end of the queue");
});

visit("the editor underlines, explains, completes and finds definitions", async ({ open }) => {
  const student = await open();
  const { page } = student;
  await student.write("mod! M { [Thing] op half : Thing -> Thng }");
  await student.sees(".cm-lintRange-error", "Thng");
  await student.write(
    "mod! M { [S] ops zero one : -> S {constr} op halve : S -> S eq halve(zero) = zero . }\nred in M : halve(one) .\n",
  );
  await student.result("halve(one)");
  await student.sees(".token-function", "halve");
  await page.locator(".cm-line .token-keyword", { hasText: "red" }).first().hover();
  await student.sees(".hover", "is stuck");
  await page.keyboard.type("red in M : hal");
  await student.sees(".cm-tooltip-autocomplete", "halve");

  await student.write("in peano\nselect PEANO .");
  await page.locator(".token-namespace", { hasText: "PEANO" }).click({ modifiers: ["Control"] });
  await student.sees("dialog", /peano.cafe \(read only\).*mod! PEANO/);
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
});

visit("a graph is drawn, the prompt answers, and an export can be saved", async ({ open, sent }) => {
  const student = await open();
  await student.write(
    `mod! M { [S] ops a b : -> S {constr} trans a => b . }\nred in M : a =(1,*)=>* b .\nexport dot "g.dot" .\n`,
  );
  await student.page.locator(".report img").evaluate((image: HTMLImageElement) => image.decode());
  assert.ok(sent.includes("/graphviz.js"));
  await student.command("exec in M : a .");
  await student.sees("#prompt-log", "(b):S");
  await student.page.keyboard.press("ArrowUp");
  assert.equal(await student.page.inputValue("#prompt-input"), "exec in M : a .");
  assert.match(await student.download(() => student.press("Save")), /^digraph/);
});

visit(
  "without Z3 the verdict says so",
  async ({ open }) => {
    const student = await open();
    await student.press("Examples");
    await student.page.getByRole("link", { name: "ticket-by-verify.cafe" }).click();
    await student.result("unknown");
    await student.sees(".card.bad details[open]", /Z3.*load/);
    await student.sees(".notice", "Z3 could not be loaded");
  },
  { "/z3-built.js": null, "/z3-built.wasm": null },
);

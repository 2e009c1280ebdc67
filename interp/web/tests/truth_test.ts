// A verdict or a mark is shown only for a text that earns it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { site } from "./browser.ts";
import { fragment, visit } from "./student.ts";

const specification = (value: boolean) =>
  `mod! M { [S] op z : -> S {constr} op s : S -> S {constr} pred p : S eq p(z) = true . eq p(s(X:S)) = ${value} . }`;
const LOOP = "mod! L { [S] ops a b : -> S eq a = b . eq b = a . }\nred in L : a .\n";
const VERIFY = "verify in M : p from z .\n";

visit("a link, the prompt and a task answer from their own files", async ({ open, address }) => {
  const student = await open();
  await student.upload("spec.cafe", specification(true));
  await student.sees("#files [aria-current=true]", "spec.cafe");
  const shared = [
    { name: "proof.cafe", text: `in spec\n${VERIFY}` },
    { name: "spec.cafe", text: specification(false) },
  ];
  await student.page.goto(address + fragment(shared));
  await student.sees("#files [aria-current=true]", "shared/proof.cafe");
  await student.result(/^refuted$/);

  // The prompt has the session of that file, and the Run of the next is stopped before it begins.
  await student.command("red in M : p(s(z)) .");
  await student.sees("#prompt-log", "(false)");
  await student.press("New file");
  await student.write(`${specification(true)}\n${VERIFY}${LOOP}`);
  await student.result(/^proved$/);
  await student.page.evaluate(() => ["run", "stop"].forEach((id) => document.getElementById(id)!.click()));
  await student.sees("#status", "Stopped");
  await student.write(specification(true));
  await student.command("red in M : p(s(z)) .");
  await student.sees("#prompt-log", "(true)");

  await student.upload("peano.cafe", specification(true));
  await student.sees("#files [aria-current=true]", "peano.cafe");
  const files = [{ name: "task.cafe", text: "in peano\n", role: "with" }];
  const answer = { name: "answer.cafe", text: "red in PEANO : 0 .\n", task: { title: "Peano", files } };
  await student.page.goto(address + fragment([answer], "task"));
  await student.result(/^0$/);
});

// Each job first asks for a file, so a test can hold it up.
const GATE = `;{ const start = Module; Module = async (options) => {
  const engine = await start(options), real = engine.runJob;
  engine.runJob = (...all) => {
    const request = new XMLHttpRequest();
    request.open("GET", "icon.svg?" + Math.random(), false);
    request.send();
    real(...all);
  };
  return engine; } }`;
const script = readFileSync(path.join(site, "doppio.js"), "utf8");

visit(
  "a change of an included file outdates the check during a run, and the prompt's session",
  async ({ open, context }) => {
    const one = await open();
    await one.write(specification(true));
    const other = await open();
    await other.press("New file");
    await other.write(`in welcome\n${VERIFY}`);
    await other.result(/^proved$/);
    await other.command("red in M : p(s(z)) .");
    await other.sees("#prompt-log", "(true)");
    await one.write(specification(false));
    await other.sees("body:not(.stale-check) #check-tab", "not passed");
    await other.command("red in M : z .");
    await other.sees("#prompt-log", "does not know your latest edits");

    await context.route(/icon\.svg\?/, () => {});
    await other.press("Run");
    await other.sees("#status", "Running");
    await one.write(specification(true));
    await other.page.locator("body.stale-check.stale-results").waitFor();
  },
  { "/doppio.js": script + GATE },
);

visit("with Z3, true arithmetic is proved and false arithmetic is not", async ({ open, sent }) => {
  const student = await open();
  await student.write(`mod! C {
      pr(INT) [S] op init : -> S {constr} op up : S -> S {constr} ops m n : S -> Int var X : S
      eq m(init) = 0 . eq m(up(X)) = m(X) + 4294967296 . eq n(init) = 1 . eq n(up(X)) = n(X) + 4294967297 .
      preds less near : S eq less(X) = m(X) < n(X) . eq near(X) = n(X) <= m(X) + 1000 . }
    verify in C : less from init .
    verify in C : near from init .`);
  await student.result(/^not inductive$/);
  const verdicts = await student.page.locator("#result-list .heading .badge").allTextContents();
  assert.deepEqual(verdicts, ["proved", "not inductive"]);
  assert.ok(sent.includes("/z3-built.wasm"));
});

visit(
  "without stack switching QLOCK is proved, and too deep a recursion gives a message",
  async ({ open }) => {
    const student = await open();
    await student.result(/^proved$/);
    await student.write(`mod! M { pr(NAT) op f : Nat -> Nat eq f(0) = 0 . eq f(N:NzNat) = 1 + f(p N) . }
      red in M : f(20000) .`);
    await student.result(/^20000$/);
    await student.write(`mod! N { pr(NAT) [N] op z : -> N op s : N -> N op f : Nat -> N
      eq f(0) = z . eq f(X:NzNat) = s(f(p X)) . }
      red in N : f(20000) .`);
    await student.result(/limit on depth/);
  },
  { "/doppio.js": `delete WebAssembly.promising;${script}` },
);

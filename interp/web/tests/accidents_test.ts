// What goes wrong gives a message and loses no text.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { site } from "./browser.ts";
import { type Student, visit } from "./student.ts";

const LOOP = "mod! M { [S] ops a b : -> S op f : S -> S eq f(a) = f(b) . eq f(b) = f(a) . }\nred in M : f(a) .\n";

async function stillWorks(student: Student, text: string): Promise<void> {
  assert.equal(await student.text(), text);
  await student.write("red in NAT : 6 * 7 .");
  await student.result(/^42$/);
}

// The engine, but `call` does `instead` for any text with the word `accident` in it.
function faultyEngine(call: "runJob" | "LanguageServer.prototype.receive", instead: string) {
  const wrapper = `;{ const start = Module; Module = async (options) => {
    const engine = await start(options), real = engine.${call};
    engine.${call} = function (text, ...rest) { if (text.includes("accident")) { ${instead} } return real.call(this, text, ...rest); };
    return engine; } }`;
  return { "/doppio.js": readFileSync(path.join(site, "doppio.js"), "utf8") + wrapper };
}

visit("a loop is stopped, a runaway term and too deep a recursion end", async ({ open, sent }) => {
  const student = await open();
  await student.write(LOOP);
  await student.press("Run");
  await student.sees("#progress", "rewrites");
  const requests = sent.length;
  await student.press("Stop");
  await student.result("interrupted");
  await student.sees("#status", "Stopped");
  await stillWorks(student, LOOP);
  assert.equal(sent.length, requests, "the worker did not have to be replaced");

  await student.command(LOOP);
  await student.sees("#prompt-log", "f(a)");
  await student.sees("#status", "Running");
  await student.press("Stop");
  await student.sees("#prompt-log", "Stopped");

  const runaway =
    "mod! M { [S] op a : -> S op f : S -> S op g : S S S S -> S eq f(X:S) = f(g(X, X, X, X)) . }\nred in M : f(a) .";
  await student.write(runaway);
  await student.result(/memory/);
  await stillWorks(student, runaway);

  const deep = "mod! M { pr(NAT) op f : Nat -> Nat eq f(N:Nat) = 1 + f(N + 1) . }\nred in M : f(0) .";
  await student.write(deep);
  await student.result(/memory|deep|stack/);
  await stillWorks(student, deep);
});

visit(
  "a runner that hangs or crashes is replaced",
  async ({ open }) => {
    const student = await open();
    await student.write("-- accident: crash");
    await student.sees("#status", "more stack or memory");
    await stillWorks(student, "-- accident: crash");
    await student.write("-- accident");
    await student.sees("#status", "Running");
    await student.press("Stop");
    await stillWorks(student, "-- accident");
  },
  faultyEngine("runJob", `if (text.includes("crash")) throw new RangeError("stack"); for (;;);`),
);

visit(
  "a server that crashes starts again at the next edit",
  async ({ open, sent }) => {
    const student = await open();
    await student.write("-- accident");
    await student.sees("#status", "could not read this text");
    await stillWorks(student, "-- accident");
    assert.equal(sent.filter((name) => name === "/server.js").length, 2);
  },
  faultyEngine("LanguageServer.prototype.receive", `throw new RangeError("stack");`),
);

visit(
  "a missing engine, refused storage and an unfit browser are reported",
  async ({ open, context }) => {
    await context.addInitScript(() => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("") }));
    const student = await open();
    await student.sees(".notice", "doppio.pack could not be loaded");
    await student.sees(".notice", "not storing your work");
    await student.write("-- mine");
    assert.equal(await student.text(), "-- mine");
    await context.addInitScript(() => Reflect.deleteProperty(window, "WebAssembly"));
    await (await open()).sees(".notice", "This browser cannot run doppio");
  },
  { "/doppio.pack": null },
);

visit("a run that the browser has cut short does not start again", async ({ open, context }) => {
  await context.addInitScript(() => addEventListener("pagehide", (event) => event.stopImmediatePropagation()));
  const student = await open();
  await student.sees("#status", "Done");
  await student.write(LOOP);
  await student.sees("#status", "Running");
  await student.page.reload();
  await student.sees(".notice", "closed this page during a run");
  await student.sees(".token-function", "f");
  await student.sees("#status", "Stopped");
  await stillWorks(student, LOOP);
});

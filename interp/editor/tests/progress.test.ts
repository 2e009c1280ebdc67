import assert from "node:assert/strict";
import { test } from "node:test";
import { advance, idle } from "../src/progress.ts";
import type { Check, JobEvent } from "../src/protocol.ts";

function shown(...events: JobEvent[]): string {
  const { status, text } = events.reduce(advance, advance(idle, { event: "start", runs: true }));
  return `${status}: ${text}`;
}

function checked(status: Check["status"]): JobEvent {
  return { event: "end", state: "done", check: { status, points: 1, mostPoints: 2, text: "" } };
}

test("a running command shows its line", () => {
  const place = { line: 2, character: 0 };
  assert.equal(shown({ event: "running", range: { start: place, end: place }, progress: "2 s" }), "busy: line 3, 2 s");
});

test("only a check that has passed is good, and only until the next edit", () => {
  const ran: JobEvent = { event: "end", state: "done", failed: false, complete: true };
  assert.equal(shown(checked("passed")), "good: passed, 1 of 2 points");
  assert.equal(shown(checked("passed"), { event: "cleared" }), "neutral: ready");
  assert.equal(shown(checked("conditional")), "conditional: conditional, 1 of 2 points");
  assert.equal(shown(checked("failed")), "bad: failed, 1 of 2 points");
  assert.equal(shown(checked("empty")), "neutral: nothing to check");
  assert.equal(shown(ran), "neutral: ran");
  assert.equal(shown({ ...ran, failed: true }), "bad: run failed");
  assert.equal(shown({ ...ran, complete: false }), "conditional: out of time");
  assert.equal(shown({ event: "result", output: "", status: "conditional" }, ran), "conditional: ran, conditional");
  assert.equal(shown({ event: "end", state: "stopped" }), "neutral: stopped");
  assert.equal(shown({ event: "end", state: "lost", message: "out of memory" }), "bad: out of memory");
});

test("an automatic run keeps the verdict of a check of the same text only", () => {
  const start: JobEvent = { event: "start", runs: true };
  const end = { event: "end", state: "done", kind: "auto" } as const;
  assert.equal(shown(checked("passed"), start, end), "good: passed, 1 of 2 points");
  assert.equal(shown(checked("passed"), { event: "cleared" }, start, end), "neutral: ran");
});

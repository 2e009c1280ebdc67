// What the status bar says about one document, as a function of the server's events.
import type { Check, Ending, JobEvent, Status } from "./protocol.ts";

export interface Progress {
  text: string;
  status: Status | "busy";
  /** Whether the latest run has given a verdict that is only conditional. */
  hasConditions?: boolean;
  /** The latest check of this text. */
  check?: Check;
}

export const idle: Progress = { text: "ready", status: "neutral" };

export function outcomeOf({ state, message, check, failed, complete }: Ending, hasConditions = false): Progress {
  if (state === "lost") return { text: message ?? "the job was lost", status: "bad" };
  if (state !== "done") return { text: state, status: "neutral" };
  if (check && check.status !== "empty") {
    const points = check.mostPoints > 0 ? `, ${check.points} of ${check.mostPoints} points` : "";
    const status = ({ passed: "good", conditional: "conditional", failed: "bad" } as const)[check.status];
    return { text: check.status + points, status };
  }
  if (complete === false) return { text: "out of time", status: "conditional" };
  if (failed) return { text: "run failed", status: "bad" };
  if (hasConditions) return { text: "ran, conditional", status: "conditional" };
  // A run without errors is no proof, so it is not `good`.
  return { text: check ? "nothing to check" : "ran", status: "neutral" };
}

export function advance(before: Progress, event: JobEvent & { kind?: string }): Progress {
  switch (event.event) {
    case "start":
      return { text: event.runs ? "running" : "checking", status: "busy", check: before.check };
    case "running":
      return { ...before, text: [`line ${event.range.start.line + 1}`, event.progress].filter(Boolean).join(", ") };
    case "result":
      return event.status === "conditional" ? { ...before, hasConditions: true } : before;
    case "ran":
      return { ...before, text: "checking" };
    case "end": {
      // An automatic run that gave way to a Check comes back after it, and must not hide its verdict.
      const check = event.check ?? before.check;
      return { ...outcomeOf(event.kind === "auto" ? { ...event, check } : event, before.hasConditions), check };
    }
    case "cleared":
      return idle;
  }
}

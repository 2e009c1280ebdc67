// The language server's extensions of its protocol; see manual/editors.md.
import type { Range } from "vscode-languageserver-types";

export type Status = "good" | "bad" | "conditional" | "neutral";

export interface Output {
  output: string;
  status: Status;
  html: string;
}

export interface Result extends Output {
  range: Range;
  summary: string;
  why: string;
}

export interface Place {
  file: string;
  line: number;
  range?: Range; // Only in the open document.
}

export interface Finding extends Place {
  weight: "failure" | "on trust" | "note";
  message: string;
  detail: string;
}

export interface Check {
  status: "passed" | "conditional" | "failed" | "empty";
  points: number;
  mostPoints: number;
  claims: (Place & { name: string; statement: string; points: number; met: boolean })[];
  theorems: (Place & { statement: string; conditional: boolean })[];
  findings: Finding[];
  omittedFindings: number;
}

export interface Ending {
  job?: number; // None if it never began.
  state: "done" | "stopped" | "cancelled" | "lost";
  message?: string;
  check?: Check;
  prompt?: string;
}

export type JobKind = "auto" | "run" | "check";

export type JobEvent = { version: number; kind: JobKind } & (
  | { event: "start"; runs: boolean; checks: boolean }
  | { event: "running"; range: Range; progress: string }
  | ({ event: "result" } & Result)
  | { event: "ran"; complete: boolean; omitted: number }
  | ({ event: "end" } & Ending)
  | { event: "cleared" }
);

export type PromptAnswer = Ending & Partial<Output>;

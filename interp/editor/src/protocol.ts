// The part of the server's extensions that this client reads. manual/editors.md describes them all.
import type { Range } from "vscode-languageclient";

export type Status = "good" | "bad" | "conditional" | "neutral";

export interface Check {
  status: "passed" | "conditional" | "failed" | "empty";
  points: number;
  mostPoints: number;
  text: string;
}

export interface Ending {
  state: "done" | "stopped" | "cancelled" | "lost";
  message?: string;
  failed?: boolean;
  complete?: boolean;
  omitted?: number;
  check?: Check;
}

export type JobEvent =
  | { event: "start"; runs: boolean }
  | { event: "running"; range: Range; progress: string }
  | { event: "result"; output: string; status: Status }
  | { event: "ran" }
  | ({ event: "end" } & Ending)
  | { event: "cleared" };

/** The notification `doppio/results`. */
export type Results = JobEvent & { uri: string; version: number; kind?: "auto" | "run" | "check" };

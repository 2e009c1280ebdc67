// What the page and its workers say to each other.

export const HOME = "/playground"; // The engine's working folder, which holds the student's files.

export type Texts = Map<string, string>; // By their paths from `HOME`.

export interface WrittenFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export type Z3State = "loading" | "over" | "missing";

type Start = { kind: "start"; code: WebAssembly.Module };
type Crash = { kind: "crash"; reason: string };

export type ToServer =
  | Start
  | { kind: "files"; texts: Texts }
  | { kind: "message"; json: string; isEdit: boolean }
  | { kind: "event"; json: string }
  | { kind: "lost"; reason: string }
  | { kind: "read"; id: number; path: string };

export type FromServer =
  Crash | { kind: "messages"; messages: string[]; wantsJob: boolean } | { kind: "job"; json: string };

// The page revokes the blob address `lease` to interrupt the job.
export type ToRunner = Start | { kind: "job"; json: string; texts: Texts; lease: string };

export type FromRunner =
  Crash | { kind: "event"; json: string } | { kind: "z3"; state: Z3State } | { kind: "done"; written: WrittenFile[] };

export type FromGraphviz = { svg: string } | { failure: string };

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}

// The worker that reduces and proves.
import { type Exports, startEngine } from "../engine/engine.ts";
import { loadZ3 } from "../engine/z3.ts";
import { Folder } from "./folder.ts";
import { inTurn } from "./inbox.ts";
import type { FromRunner, ToRunner } from "./messages.ts";

let engine: Exports;
let folder: Folder;
let lease: string | undefined;

const post = (message: FromRunner) => postMessage(message);

// A busy worker gets no messages, and shared memory needs headers that a plain web space does not send. But it can
// ask whether a blob still has its address.
function exists(blob: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", blob, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

// Where this fails, Stop has to end the worker.
const readsBlobs = exists(URL.createObjectURL(new Blob(["."])));

function takeInterrupt(): boolean {
  if (!readsBlobs || !lease || exists(lease)) return false;
  lease = undefined;
  return true;
}

function loadZ3Aloud(): string {
  post({ kind: "z3", state: "loading" });
  const failure = loadZ3();
  post({ kind: "z3", state: failure ? "missing" : "over" });
  return failure;
}

async function handle(order: ToRunner): Promise<void> {
  if (order.kind === "start") {
    engine = await startEngine(order.code, { regionBytes: 96 << 20, takeInterrupt, loadZ3: loadZ3Aloud });
    folder = new Folder(engine.FS);
    return;
  }
  lease = order.lease;
  folder.fill(order.texts);
  // The last event lets the next job start, so it waits until this one is really over.
  let end = "";
  engine.runJob(order.json, (json) =>
    JSON.parse(json).event === "end" ? (end = json) : post({ kind: "event", json }),
  );
  post({ kind: "done", written: folder.written() });
  post({ kind: "event", json: end });
}

onmessage = ({ data }: MessageEvent<ToRunner>) => inTurn(() => handle(data));

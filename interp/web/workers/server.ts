// The worker that holds the language server. It proves nothing itself, so it answers while a proof runs.
import { type LanguageServer, startEngine } from "../engine/engine.ts";
import { Folder } from "./folder.ts";
import { inTurn } from "./inbox.ts";
import type { FromServer, ToServer } from "./messages.ts";

const PAUSE_IN_TYPING = 100; // Milliseconds.

let server: LanguageServer;
let folder: Folder;
let timer: ReturnType<typeof setTimeout> | undefined;
let typingUntil = 0;

const post = (message: FromServer) => postMessage(message);
const deliver = (messages: string[]) => post({ kind: "messages", messages, wantsJob: server.wantsJob() });

// The job goes first, so that it runs while the text is analysed.
function whenIdle(): void {
  const json = server.takeJob();
  if (json) post({ kind: "job", json });
  deliver(server.publish());
}

async function handle(order: ToServer): Promise<void> {
  switch (order.kind) {
    case "start": {
      const engine = await startEngine(order.code, { regionBytes: 4 << 20, takeInterrupt: () => false });
      folder = new Folder(engine.FS);
      server = new engine.LanguageServer();
      return;
    }
    case "files":
      return folder.fill(order.texts);
    case "read":
      return deliver([JSON.stringify({ id: order.id, result: folder.read(order.path) })]);
    case "message":
      if (order.isEdit) typingUntil = performance.now() + PAUSE_IN_TYPING;
      deliver(server.receive(order.json));
      break;
    case "event":
      deliver(server.hear(order.json));
      break;
    case "lost":
      deliver(server.loseJob(order.reason));
  }
  clearTimeout(timer);
  timer = setTimeout(() => inTurn(whenIdle), typingUntil - performance.now());
}

onmessage = ({ data }: MessageEvent<ToServer>) => inTurn(() => handle(data));

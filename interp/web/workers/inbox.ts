// A worker's messages, one at a time, though the first has to wait for the engine to start.
import { messageOf } from "./messages.ts";

let queue = Promise.resolve();
let hasCrashed = false;

// Nothing is done after a failure, since the engine's state is unknown then.
export function inTurn(work: () => void | Promise<void>): void {
  queue = queue
    .then(() => (hasCrashed ? undefined : work()))
    .catch((failure) => {
      hasCrashed = true;
      postMessage({ kind: "crash", reason: messageOf(failure) });
    });
}

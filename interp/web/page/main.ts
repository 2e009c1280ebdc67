// Starts the page, or says why this browser cannot run it.
import { compileEngine } from "../engine/engine.ts";
import { messageOf } from "../workers/messages.ts";
import { notify } from "./notices.ts";
import { Playground } from "./playground.ts";
import { setStatus } from "./status.ts";

function obstacle(): string | undefined {
  if (location.protocol === "file:") return "The playground has to be opened from a web server, not as a file.";
  const isCapable =
    typeof WebAssembly === "object" &&
    "Tag" in WebAssembly &&
    ["Worker", "DecompressionStream"].every((name) => name in window) &&
    "toWellFormed" in String.prototype &&
    CSS.supports("color", "light-dark(red, red)");
  if (isCapable) return undefined;
  return "This browser cannot run doppio. It needs WebAssembly, and a Chrome, Edge, Firefox or Safari from mid-2024 or later.";
}

function giveUp(reason: string): void {
  notify(reason, "bad");
  setStatus("doppio is not running.", "failed");
}

const reason = obstacle();
if (reason) {
  giveUp(reason);
} else {
  new Playground()
    .start(compileEngine(new URL("doppio.pack", location.href)))
    .catch((failure) => giveUp(`doppio could not be started: ${messageOf(failure)}. Reload the page to try again.`));
}

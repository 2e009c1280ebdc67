// The status line, and whether there is anything to stop.
import { byId } from "./dom.ts";

export function setStatus(text: string, state: "loading" | "busy" | "idle" | "failed"): void {
  byId("status").textContent = text;
  document.body.dataset.state = state;
  // Not `disabled`, which would take the keyboard's focus away.
  byId("stop").ariaDisabled = String(state !== "busy");
  showProgress("");
}

// Apart from the status, so that a screen reader does not read out each count.
export function showProgress(text: string): void {
  byId("progress").textContent = text;
}

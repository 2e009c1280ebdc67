// The status line, and whether there is anything to stop.
import { byId } from "./dom.ts";
import { recall, remember } from "./storage.ts";

// A tablet may end the whole page for a run that takes too much memory. That run must not start again by itself.
export const wasCutShort = recall("busy", "sessionStorage") !== null;
const noteBusy = (isBusy: boolean) => remember("busy", isBusy ? "yes" : null, "sessionStorage");
let isLeaving = false;
addEventListener("pagehide", () => ((isLeaving = true), noteBusy(false)));
addEventListener("pageshow", () => (isLeaving = false));

export function setStatus(text: string, state: "loading" | "busy" | "idle" | "failed"): void {
  byId("status").textContent = text;
  document.body.dataset.state = state;
  // Not `disabled`, which would take the keyboard's focus away.
  byId("stop").ariaDisabled = String(state !== "busy");
  showProgress("");
  noteBusy(state === "busy" && !isLeaving);
}

// Apart from the status, so that a screen reader does not read out each count.
export function showProgress(text: string): void {
  byId("progress").textContent = text;
}

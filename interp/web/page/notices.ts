// Messages across the top of the page, and dialogs.
import { button, byId, type Child, element } from "./dom.ts";

export function notify(text: string, status: "bad" | "neutral", action?: { label: string; run(): void }): HTMLElement {
  const notices = byId("notices");
  const close = Object.assign(
    button("×", () => notice.remove(), "quiet"),
    { ariaLabel: "Dismiss" },
  );
  const act = action && button(action.label, () => (notice.remove(), action.run()));
  const notice = element("div", { className: `notice ${status}` }, element("span", {}, text), act, close);
  // One with an action may hold the only copy of a deleted file.
  for (const old of [...notices.children]) if (!action && old.firstChild?.textContent === text) old.remove();
  notices.append(notice);
  return notice;
}

// The dialog closes when `submit` has been done, unless that gives false.
export function showDialog(title: string, content: Child[], submit?: { label: string; run(): boolean }): void {
  const buttons = element(
    "footer",
    {},
    button(submit ? "Cancel" : "Close", () => dialog.close()),
    submit && element("button", { className: "primary" }, submit.label),
  );
  const onsubmit = (event: Event) => {
    event.preventDefault();
    if (submit?.run()) dialog.close();
  };
  const form = element("form", { onsubmit }, element("h2", {}, title), ...content, buttons);
  const dialog = element("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

// The prompt: commands one at a time, in the session that the last Run has left.
import type { Client } from "./client.ts";
import { byId, element, hint, present } from "./dom.ts";
import { showTab } from "./panel.ts";
import type { Ending, PromptAnswer } from "./protocol.ts";
import { reportOf } from "./report.ts";
import { setStatus } from "./status.ts";
import { recall, remember } from "./storage.ts";

const MOST_REMEMBERED = 100;

export class Prompt {
  readonly #input = byId<HTMLTextAreaElement>("prompt-input");
  readonly #log = byId("prompt-log");
  readonly #client: Client;
  #history = recall("history")?.split("\0") ?? [];
  #back = 0; // How far back in the history the input is.
  #draft = "";
  #session: "none" | "current" | "outdated" = "none";

  constructor(client: Client) {
    this.#client = client;
    this.#input.onkeydown = (event) => this.#press(event);
    this.#input.oninput = () => this.#fill(this.#input.value);
    byId("prompt-form").onsubmit = (event) => (event.preventDefault(), this.#submit());
  }

  async run(): Promise<void> {
    this.#session = "current";
    const ending = await this.#client.order<Ending>("doppio/run");
    // A run that never began has left the session of an earlier one, perhaps of another file.
    if (ending?.job === undefined) this.forgetSession();
    else this.#setTitle(ending.prompt);
  }

  noteEdit(): void {
    if (this.#session === "current") this.#session = "outdated";
  }

  forgetSession(): void {
    this.#session = "none";
    this.#setTitle(undefined);
  }

  #setTitle(title: string | undefined): void {
    byId("prompt-title").textContent = `${title ?? "doppio"}>`;
  }

  #fill(text: string): void {
    if (this.#input.value !== text) this.#input.value = text;
    this.#input.rows = Math.min(text.split("\n").length, 8);
  }

  #press(event: KeyboardEvent): void {
    const { value, selectionStart } = this.#input;
    if (event.isComposing || event.shiftKey) return;
    if (event.key === "Enter") void this.#submit();
    else if (event.key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n")) this.#browse(1);
    else if (event.key === "ArrowDown" && !value.slice(selectionStart).includes("\n")) this.#browse(-1);
    else return;
    event.preventDefault();
  }

  #browse(step: number): void {
    if (this.#back === 0) this.#draft = this.#input.value;
    this.#back = Math.max(0, Math.min(this.#back + step, this.#history.length));
    this.#fill(this.#back === 0 ? this.#draft : this.#history.at(-this.#back)!);
  }

  async #submit(): Promise<void> {
    const input = this.#input.value.trim();
    if (!input || document.body.dataset.state === "loading") return;
    this.#history = [...this.#history.filter((old) => old !== input), input].slice(-MOST_REMEMBERED);
    remember("history", this.#history.join("\0"));
    this.#back = 0;
    this.#fill("");

    const isOutdated = this.#session === "outdated";
    const card = element(
      "section",
      { className: "card" },
      element("pre", { className: "typed" }, `${byId("prompt-title").textContent} ${input}`),
    );
    this.#log.append(card);
    showTab("prompt");
    card.scrollIntoView({ block: "nearest" });
    if (this.#session === "none") void this.run();
    const answer = await this.#client.order<PromptAnswer>("doppio/prompt", { input });
    const {
      state = "lost",
      output = "",
      html = "",
      status = "bad",
      message = "The command could not be run.",
    } = answer ?? {};
    const ending = { done: "Done", stopped: "Stopped.", cancelled: "Stopped.", lost: message }[state];
    card.classList.add(status);
    card.append(
      ...present([
        ...reportOf({ output, html, status }),
        state !== "done" && hint(ending),
        isOutdated && hint("The prompt does not know your latest edits. Press Run to load them."),
      ]),
    );
    card.scrollIntoView({ block: "nearest" });
    this.#setTitle(answer?.prompt);
    setStatus(ending, state === "done" ? "idle" : "failed");
  }
}

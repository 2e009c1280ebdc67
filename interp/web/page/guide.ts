// The pane of the tutorial, the rest of the manual, and the examples. All of it is fetched when it is first shown.
import { coloured } from "./colouring.ts";
import { type Document, fingerprint } from "./document.ts";
import { badge, button, byId, element, hint } from "./dom.ts";
import type { Example } from "./library.ts";
import { recall, remember } from "./storage.ts";

const EXAMPLES = "examples"; // In place of a page's name.

export interface GuideListener {
  open(document: Document): void;
  answerTo(exercise: Document): Document | undefined;
  runBlocks(page: string, blocks: string[]): void; // The last is meant, and may need those before it.
}

async function fetched(address: string): Promise<Response> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave status ${response.status}`);
  return response;
}

export class Guide {
  readonly #body = byId("guide-body");
  readonly #listener: GuideListener;
  readonly #trail: string[] = [];
  readonly #scrolls = new Map<string, number>();
  #examples: Example[] | undefined;
  #page = "";

  constructor(listener: GuideListener) {
    this.#listener = listener;
    for (const opener of this.#openers()) {
      opener.onclick = () => (opener.dataset.page === this.#page ? this.close() : this.#follow(opener.dataset.page!));
    }
    byId("guide-close").onclick = () => this.close();
    byId("guide-back").onclick = () => void this.show(this.#trail.pop()!);
    this.#body.onscroll = () => this.#scrolls.set(this.#page, this.#body.scrollTop);
    this.#body.onclick = (event) => {
      const target = (event.target as Element).closest<HTMLElement>("a[data-target]")?.dataset.target;
      if (target === undefined) return;
      event.preventDefault();
      const example = this.#examples?.find(({ path }) => path === target);
      if (example) this.#open(example);
      else this.#follow(target);
    };
    const kept = recall("guide", "sessionStorage");
    if (kept) void this.show(kept);
  }

  // `target` is a page's name, perhaps with `#` and a heading.
  async show(target: string): Promise<void> {
    const [page = "", heading] = target.split("#");
    const scroll = this.#scrolls.get(page) ?? 0;
    this.#setPage(page);
    try {
      this.#examples ??= (await (await fetched("examples.json")).json()) as Example[];
      const content = page === EXAMPLES ? this.#listOfExamples() : await this.#manualPage(page);
      if (page !== this.#page) return;
      this.#body.replaceChildren(content);
    } catch {
      return this.#body.replaceChildren(hint("This page could not be loaded. Check your connection and try again."));
    }
    this.showMarks();
    this.#body.scrollTop = scroll;
    if (heading) byId(`manual-${heading}`)?.scrollIntoView();
  }

  close(): void {
    this.#openers()
      .find(({ dataset }) => dataset.page === this.#page)
      ?.focus();
    this.#trail.length = 0;
    this.#setPage("");
  }

  noteMark(answer: Document, text: string, status: string): void {
    remember(`mark:${answer.task!.title}`, `${status}:${text}:${fingerprint(answer)}`);
    this.showMarks();
  }

  // A mark is shown only while the answer is the one that earned it.
  showMarks(): void {
    for (const link of this.#body.querySelectorAll<HTMLElement>("a[data-target]")) {
      const example = this.#examples?.find(({ path }) => path === link.dataset.target);
      const answer = example && this.#listener.answerTo(example);
      const [status, text, earner] = (answer && recall(`mark:${answer.task!.title}`))?.split(":") ?? [];
      link.querySelector(".badge")?.remove();
      if (answer && status && text && Number(earner) === fingerprint(answer)) link.append(badge(text, status));
    }
  }

  #openers(): HTMLElement[] {
    return [...document.querySelectorAll<HTMLElement>("button[data-page]")];
  }

  #setPage(page: string): void {
    this.#page = page;
    remember("guide", page, "sessionStorage");
    byId("guide").hidden = !page;
    byId<HTMLButtonElement>("guide-back").disabled = this.#trail.length === 0;
    for (const opener of this.#openers()) opener.ariaPressed = String(opener.dataset.page === page);
  }

  #follow(target: string): void {
    if (this.#page) this.#trail.push(this.#page);
    void this.show(target).then(() => this.#body.focus({ preventScroll: true }));
  }

  #open({ name, text, task }: Example): void {
    this.#listener.open({ name, text, task });
  }

  #listOfExamples(): HTMLElement {
    const list = element(
      "div",
      {},
      element("h1", {}, "Examples"),
      hint("Each opens as a file of your own, to change as you like."),
    );
    let group = "";
    for (const example of this.#examples!) {
      if (example.group !== group) list.append(element("h2", {}, (group = example.group)));
      const title = element("b", {}, example.task?.title ?? example.name);
      const link = element("a", { href: "#", className: "example" }, title, element("small", {}, example.summary));
      link.dataset.target = example.path;
      list.append(link);
    }
    return list;
  }

  // The markup is the site's own, made from the manual when the site was built.
  async #manualPage(page: string): Promise<HTMLElement> {
    const content = element("div", { innerHTML: await (await fetched(`manual/${page}.html`)).text() });
    const codes = [...content.querySelectorAll("code.language-cafe")];
    const blocks = codes.map((code) => code.textContent.trimEnd());
    for (const [index, code] of codes.entries()) {
      const run = button("▶ Run", () => this.#listener.runBlocks(page, blocks.slice(0, index + 1)));
      run.ariaLabel = `Run example ${index + 1}`;
      code.parentElement!.replaceWith(element("div", { className: "runnable" }, coloured(blocks[index]!), run));
    }
    return content;
  }
}

// The Results tab: a card for each command that has printed something.
import type { Range } from "vscode-languageserver-types";
import { badge, button, byId, element, folded, hint } from "./dom.ts";
import { labelTab } from "./panel.ts";
import type { Result } from "./protocol.ts";
import { reportOf } from "./report.ts";

export class ResultsView {
  readonly #list = byId("result-list");
  readonly #goTo: (range: Range) => void;
  #cards: { range: Range; card: HTMLElement }[] = [];

  constructor(goTo: (range: Range) => void) {
    this.#goTo = goTo;
  }

  clear(): void {
    this.#cards = [];
    this.#list.replaceChildren();
    labelTab("results", "");
  }

  add(result: Result, command: string): HTMLElement {
    const { range, status, summary, why, html } = result;
    const heading = button(
      element("span", { className: "line" }, `Line ${range.start.line + 1}`),
      () => this.#goTo(range),
      "heading",
    );
    heading.append(element("code", {}, command.slice(0, 200).replace(/\s+/g, " ")));
    if (summary && html.startsWith("<article")) heading.append(badge(summary, status));
    const card = element(
      "section",
      { className: `card ${status}` },
      heading,
      ...reportOf(result),
      why && folded("Why is it stuck?", element("pre", {}, why.trimEnd())),
    );
    this.#cards.push({ range, card });
    this.#list.append(card);
    labelTab("results", String(this.#cards.length));
    return card;
  }

  note(text: string): void {
    this.#list.append(hint(text));
  }

  get isEmpty(): boolean {
    return this.#cards.length === 0;
  }

  cardAt(line: number): HTMLElement | undefined {
    return this.#cards.find(({ range }) => range.start.line <= line && line <= range.end.line)?.card;
  }

  cardFrom(line: number): HTMLElement | undefined {
    return this.#cards.find(({ range }) => line <= range.end.line)?.card;
  }

  point(card: HTMLElement | undefined): void {
    if (!card || card.classList.contains("pointed")) return;
    this.#list.querySelector(".pointed")?.classList.remove("pointed");
    card.classList.add("pointed");
    const pane = byId("results");
    const [top, height] = [card.offsetTop - 12, Math.min(card.offsetHeight + 24, pane.clientHeight)];
    if (top < pane.scrollTop || top + height > pane.scrollTop + pane.clientHeight) pane.scrollTop = top;
  }
}

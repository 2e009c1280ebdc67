// What a command printed, with its part of the HTML report. That has a style sheet of its own, so it is kept in a
// shadow root. The engine has escaped all text in it.
import { type Child, element, folded } from "./dom.ts";
import { drawGraphsIn } from "./graphs.ts";
import type { Output } from "./protocol.ts";

// The card around it has the frame and the place already.
const ADJUSTMENTS = `
:host { display: block; font-size: 14px; overflow-wrap: anywhere; }
article { border: 0; padding: 0; margin: .5rem 0; }
article + article { border-top: 1px solid var(--line); border-radius: 0; padding-top: .6rem; }
article:only-of-type > p.place, article:only-of-type > h3 > span { display: none; }
h3 { margin-bottom: .4rem; font-weight: normal; }
code, pre { font-family: var(--mono); }
figure { max-height: none; }
img { background: #fff; border-radius: 6px; margin-top: .3rem; }
:focus-visible { outline: 2px solid var(--accent); }`;

let sheet: CSSStyleSheet | undefined;
const styleSheet = () => (sheet ??= new CSSStyleSheet());

export function setReportStyle(css: string): void {
  styleSheet().replaceSync(css + ADJUSTMENTS);
}

// The echo of the term and the statistics are faint, so that the result stands out.
function printed(output: string): HTMLElement {
  const parts = output.split(/^(-- (?:reduce|execute) in .*|\(\d.* sec for .*\))$/m);
  return element("pre", {}, ...parts.map((part, i) => (i % 2 ? element("span", { className: "hint" }, part) : part)));
}

export function reportOf({ output, html }: Output): Child[] {
  const text = output.trim() !== "" && printed(output.trimEnd());
  if (!html) return [text];
  const report = element("div", { className: "report" });
  const root = report.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [styleSheet()];
  root.innerHTML = html;
  drawGraphsIn(root);
  if (!html.startsWith("<article")) return [text, report];
  // The output has what a single verdict's own text has, and any warnings besides.
  const own = root.querySelector<HTMLDetailsElement>("article:only-of-type > details:not(.tree)");
  own?.remove();
  return [report, text && folded("As text", text, own?.open || /\b(error|warning): /.test(output))];
}

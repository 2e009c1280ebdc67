// The manual's pages as HTML, for the guide. A link's `data-target` is another page, or the path of an example.
import { Marked } from "marked";
import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Example } from "../page/library.ts";
import { root } from "./paths.ts";

const attribute = (text: string) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

// As GitHub makes them, since the manual's links are written for that.
const slug = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function render(page: string, pages: string[], examples: Example[]): string {
  const inner = (target: string, label: string, className = "") =>
    `<a href="#${attribute(target.includes("/") ? "examples" : target)}" class="${className}" data-target="${attribute(target)}">${label}</a>`;
  const marked = new Marked({
    renderer: {
      heading({ tokens, depth, text }) {
        return `<h${depth} id="manual-${slug(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      image: ({ href, text }) => `<img src="manual/${attribute(href)}" alt="${attribute(text)}" loading="lazy">`,
      link({ href, tokens }) {
        const label = this.parser.parseInline(tokens);
        if (/^https?:/.test(href)) return `<a href="${attribute(href)}" target="_blank" rel="noreferrer">${label}</a>`;
        const [file, heading] = href.split("#");
        const name = file ? file.replace(/\.md$/, "") : page;
        if (pages.includes(name)) return inner(heading ? `${name}#${heading}` : name, label);
        const target = path.join("manual", file!);
        const example = examples.find((it) => it.path === target);
        if (example?.task && page === "tutorial") return inner(target, example.task.title, "exercise");
        if (example) return inner(target, label);
        // The site does not hold the rest of the project.
        return examples.some((it) => it.path.startsWith(target)) ? inner("examples", label) : label;
      },
    },
  });
  return marked.parse(readFileSync(path.join(root, "manual", `${page}.md`), "utf8"), { async: false });
}

export function manualPages(examples: Example[]): Map<string, string> {
  const pages = globSync("*.md", { cwd: path.join(root, "manual") }).map((file) => path.basename(file, ".md"));
  return new Map(pages.map((page) => [page, render(page, pages, examples)]));
}

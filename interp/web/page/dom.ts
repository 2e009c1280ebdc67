// Making elements. A string always becomes text, never markup.

export type Child = Node | string | false | undefined;

export const present = (children: Child[]) => children.filter((child): child is Node | string => Boolean(child));

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}

export function button(label: Child, onclick: () => void, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, label);
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export const badge = (text: string, status: string) => element("span", { className: `badge ${status}` }, text);
export const hint = (...children: Child[]) => element("p", { className: "hint" }, ...children);
export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function folded(summary: string, content: Node, open = false): HTMLElement {
  return element("details", { open }, element("summary", {}, summary), content);
}

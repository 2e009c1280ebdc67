// The three tabs beside the editor.
import { badge, byId } from "./dom.ts";

const TABS = ["results", "check", "prompt"] as const;
export type Tab = (typeof TABS)[number];

export function showTab(chosen: Tab): void {
  for (const tab of TABS) {
    byId(tab).hidden = tab !== chosen;
    Object.assign(byId(`${tab}-tab`), { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
  }
}

export function labelTab(tab: Tab, text: string, status = "neutral"): void {
  byId(`${tab}-tab`).lastElementChild!.replaceChildren(text && badge(text, status));
}

export function connectTabs(): void {
  for (const [index, tab] of TABS.entries()) {
    byId(`${tab}-tab`).onclick = () => showTab(tab);
    byId(`${tab}-tab`).onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: TABS.length - 1 }[key];
      if (!step) return;
      const next = TABS[(index + step) % TABS.length]!;
      showTab(next);
      byId(`${next}-tab`).focus();
    };
  }
}

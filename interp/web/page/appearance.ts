// Light or dark, and the share of the space that the editor gets.
import { byId } from "./dom.ts";
import { recall, remember } from "./storage.ts";

const root = document.documentElement;

// A choice that agrees with the system's is forgotten, so the page follows the system again.
export function connectTheme(): void {
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.style.colorScheme = recall("theme") ?? "";
  byId("theme").onclick = () => {
    const wanted = (root.style.colorScheme || system()) === "dark" ? "light" : "dark";
    root.style.colorScheme = wanted === system() ? "" : wanted;
    remember("theme", root.style.colorScheme || null);
  };
}

export function connectDivider(): void {
  const [divider, desk] = [byId("divider"), byId("desk")];
  const move = (percent: number) => {
    divider.ariaValueNow = String(Math.round(Math.max(20, Math.min(percent, 80))));
    desk.style.setProperty("--share", `${divider.ariaValueNow}%`);
  };
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!divider.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = desk.getBoundingClientRect();
    move(100 * (divider.offsetWidth < divider.offsetHeight ? (clientX - left) / width : (clientY - top) / height));
  };
  divider.onkeydown = ({ key }) => {
    move(Number(divider.ariaValueNow) + ({ ArrowLeft: -5, ArrowUp: -5, ArrowRight: 5, ArrowDown: 5 }[key] ?? 0));
  };
}

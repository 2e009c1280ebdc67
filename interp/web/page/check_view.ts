// The Check tab: the mark, the claims, what is wrong, and the task.
import type { Range } from "vscode-languageserver-types";
import { coloured } from "./colouring.ts";
import type { Task } from "./document.ts";
import { badge, button, byId, type Child, counted, element, folded, hint, present } from "./dom.ts";
import { labelTab } from "./panel.ts";
import type { Check, Finding, Place, Status } from "./protocol.ts";

const VERDICTS: Record<Check["status"], [Status, string, string]> = {
  passed: ["good", "Passed", "The check has found nothing wrong or missing."],
  conditional: ["conditional", "Conditional", "It holds if what is taken on trust below is true."],
  failed: ["bad", "Not passed", "What is wrong or missing is listed below."],
  empty: ["neutral", "Nothing to check", "This file has no claim and no proof yet."],
};
const WEIGHTS: Record<Finding["weight"], Status> = { failure: "bad", "on trust": "conditional", note: "neutral" };

export const scoreOf = ({ points, mostPoints }: Check) => `${points} of ${counted(mostPoints, "point")}`;
export const statusOf = (check: Check) => VERDICTS[check.status][0];

function group(title: string, rows: HTMLElement[]): Child[] {
  return rows.length > 0 ? [element("h3", {}, title), ...rows] : [];
}

export function showTask(task: Task | undefined): void {
  const files = task?.files.map(({ name, text }) => folded(name, coloured(text.trimEnd()), true)) ?? [];
  const rule = task?.byHand && hint("Write the proof by hand: doppio's own provers do not count.");
  byId("task").replaceChildren(...present(task ? [element("h3", {}, `The task: ${task.title}`), rule, ...files] : []));
}

export function showNoCheck(reason: string): void {
  byId("check-report").replaceChildren(hint(reason));
  labelTab("check", "");
}

// Gives each finding's card.
export function showCheck(check: Check, goTo: (range: Range) => void): Map<Finding, HTMLElement> {
  const [status, title, meaning] = VERDICTS[check.status];
  const place = ({ range, file, line }: Place) =>
    range
      ? button(`Line ${line}`, () => goTo(range), "line")
      : file !== "" && element("span", { className: "line" }, `${file}:${line}`);
  const row = (...children: Child[]) => element("div", { className: "item" }, ...children);
  const cardOf = (finding: Finding) =>
    element(
      "section",
      { className: `card ${WEIGHTS[finding.weight]}` },
      row(place(finding), finding.weight !== "failure" && badge(finding.weight, WEIGHTS[finding.weight])),
      element("p", {}, ...finding.message.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part))),
      finding.detail && element("pre", {}, finding.detail.trimEnd()),
    );
  const cards = new Map(check.findings.map((finding) => [finding, cardOf(finding)]));
  const claims = check.claims.map(({ met, name, statement, points }) =>
    row(
      badge(met ? "met" : "not met", met ? "good" : "bad"),
      element("code", {}, `[${name}] ${statement}`),
      element("span", { className: "line" }, counted(points, "point")),
    ),
  );
  const theorems = check.theorems.map(({ conditional, statement }) =>
    row(conditional ? badge("conditional", "conditional") : badge("proved", "good"), element("code", {}, statement)),
  );
  const score = check.mostPoints > 0 && element("span", { className: "score" }, scoreOf(check));
  byId("check-report").replaceChildren(
    ...present([
      element(
        "div",
        { className: `verdict ${status}` },
        element("strong", {}, title),
        score,
        element("p", {}, meaning),
      ),
      ...group("Claims", claims),
      ...group("Findings", [...cards.values()]),
      check.omittedFindings > 0 && hint(`And ${check.omittedFindings} more.`),
      ...group("Theorems", theorems),
    ]),
  );
  labelTab("check", check.status === "empty" ? "" : title.toLowerCase(), status);
  return cards;
}

// Shows what the server says about the text: in the editor, in the tabs beside it, and in the status line.
// After an edit the old results stay, faded, until the new ones come, so that the page does not jump at each key.
import { setDiagnostics } from "@codemirror/lint";
import type { CodeAction, Diagnostic, TextDocumentEdit, TextEdit } from "vscode-languageserver-types";
import { annotate, type Annotation } from "./annotations.ts";
import { showCheck, showNoCheck } from "./check_view.ts";
import type { Client } from "./client.ts";
import { decodeTokens, semanticColours } from "./colouring.ts";
import { button, counted } from "./dom.ts";
import type { Editor } from "./editor.ts";
import { showTab } from "./panel.ts";
import { positionOf, spanOf } from "./positions.ts";
import type { Check, Ending, Finding, JobEvent, Result } from "./protocol.ts";
import { ResultsView } from "./results_view.ts";
import { setStatus, showProgress } from "./status.ts";

const SEVERITIES = ["error", "error", "warning", "info", "hint"] as const;

const editsOf = (action: CodeAction) => (action.edit!.documentChanges![0] as TextDocumentEdit).edits as TextEdit[];
const markStale = (part: "results" | "check", isStale: boolean) =>
  document.body.classList.toggle(`stale-${part}`, isStale);

export interface FeedbackListener {
  onCheck(check: Check): void;
  onOutdated(): void; // The text has changed, or a file that it reads.
}

export class Feedback {
  readonly #editor: Editor;
  readonly #client: Client;
  readonly #listener: FeedbackListener;
  readonly #results: ResultsView;
  #chips: Annotation[] = [];
  #fixChips: Annotation[] = [];
  #fixes: CodeAction[] = [];
  #diagnostics: Diagnostic[] | undefined; // None while they are about an older text.
  #findings = new Map<Finding, HTMLElement>();
  #job = { checks: false, start: 0 };
  #awaitsResults = true; // The cards are those of an earlier run.
  #isOutdated = true; // No job has started since the last change.
  #isDrawDue = false;
  #wantedLine: number | undefined;

  constructor(editor: Editor, client: Client, listener: FeedbackListener) {
    this.#editor = editor;
    this.#client = client;
    this.#listener = listener;
    this.#results = new ResultsView((range) => editor.goTo(range));
  }

  // Another file is in the editor.
  reset(): void {
    this.outdate();
    this.#results.clear();
    annotate(this.#editor.view, []);
    showNoCheck("Checking…");
  }

  outdate(): void {
    [this.#chips, this.#fixChips, this.#fixes] = [[], [], []];
    this.#diagnostics = this.#wantedLine = undefined;
    this.#findings.clear();
    this.#awaitsResults = this.#isOutdated = true;
    for (const fix of document.querySelectorAll<HTMLButtonElement>("button.fix")) fix.disabled = true;
    markStale("results", true);
    markStale("check", true);
    this.#listener.onOutdated();
  }

  followCursor(): void {
    if (!this.#awaitsResults) this.#results.point(this.#results.cardAt(this.#cursorLine()));
  }

  // When the run is over, the first result from this line on is brought into view.
  lookFrom(line: number): void {
    this.#wantedLine = line;
  }

  async showDiagnostics(diagnostics: Diagnostic[]): Promise<void> {
    this.#diagnostics = diagnostics;
    this.#underline();
    const tokens = await this.#client.ask<{ data: number[] }>("textDocument/semanticTokens/full");
    if (tokens) semanticColours.set(this.#editor.view, decodeTokens(this.#editor.text, tokens.data));
  }

  hear(news: JobEvent): void {
    switch (news.event) {
      case "cleared":
        return this.#isOutdated ? undefined : this.outdate();
      case "start":
        this.#job = { checks: news.checks, start: performance.now() };
        this.#isOutdated = false;
        this.#awaitsResults ||= news.runs;
        if (news.runs) markStale("results", true);
        return setStatus(news.runs ? "Running…" : "Checking…", "busy");
      case "running":
        return showProgress(news.progress && `Line ${news.range.start.line + 1}: ${news.progress}`);
      case "result":
        return this.#addResult(news);
      case "ran":
        this.#beginResults();
        if (news.omitted > 0) this.#results.note(`${counted(news.omitted, "more result")} could not be shown.`);
        if (!news.complete) this.#results.note("The rest takes too long to run while you type. Press Run.");
        if (this.#results.isEmpty) this.#results.note("No results yet. A command such as red or verify gives one.");
        if (this.#wantedLine === undefined) this.followCursor();
        else this.#results.point(this.#results.cardFrom(this.#wantedLine));
        if (this.#job.checks) setStatus("Checking…", "busy");
        return;
      case "end":
        return this.#end(news);
    }
  }

  #cursorLine(): number {
    return positionOf(this.#editor.text, this.#editor.view.state.selection.main.head).line;
  }

  #beginResults(): void {
    if (!this.#awaitsResults) return;
    this.#awaitsResults = false;
    this.#chips = [];
    this.#results.clear();
    this.#drawChips();
  }

  #addResult(result: Result): void {
    // A terminal's running commentary says nothing that the text does not.
    if (!result.summary && /^(-- (defining|opening|reading|done) .*\n|processing input.*\n|\s)*$/.test(result.output))
      return;
    this.#beginResults();
    const { from, to } = spanOf(this.#editor.text, result.range);
    const card = this.#results.add(result, this.#editor.text.sliceString(from, to));
    if (!result.summary) return;
    const onclick = () => (showTab("results"), this.#results.point(card));
    this.#chips.push({ line: result.range.end.line, text: result.summary, className: result.status, onclick });
    this.#drawChips();
  }

  #end({ state, message, check }: Ending): void {
    if (state === "cancelled") return;
    const seconds = ((performance.now() - this.#job.start) / 1000).toFixed(2);
    if (state === "done") setStatus(`Done in ${seconds} s`, "idle");
    else
      setStatus(
        state === "stopped" ? "Stopped. Your text is unchanged." : `${message} Your text is unchanged.`,
        "failed",
      );
    if (state !== "done") this.#beginResults();
    if (check) {
      this.#findings = showCheck(check, (range) => this.#editor.goTo(range));
      this.#listener.onCheck(check);
    } else if (this.#job.checks || (state !== "done" && this.#findings.size === 0)) {
      showNoCheck("The check did not finish. Press Check to try again.");
    }
    if (check || state !== "done") markStale("check", false);
    void this.#offerFixes();
  }

  async #offerFixes(): Promise<void> {
    const range = { start: { line: 0, character: 0 }, end: positionOf(this.#editor.text, this.#editor.text.length) };
    const fixes = await this.#client.ask<CodeAction[]>("textDocument/codeAction", {
      range,
      context: { diagnostics: [] },
    });
    if (!fixes) return;
    for (const old of document.querySelectorAll("button.fix")) old.remove();
    this.#fixes = fixes;
    this.#fixChips = fixes.map((fix) => {
      const onclick = () => this.#apply(fix);
      const about = fix.diagnostics?.[0];
      const line = (about ?? editsOf(fix).at(-1)!).range.start.line;
      const card = about ? this.#cardOf(about) : this.#results.cardAt(line);
      card?.querySelector(about ? "p" : ".heading")!.after(button(fix.title, onclick, "fix"));
      return { line, text: fix.title, className: "fix", onclick };
    });
    this.#drawChips();
    this.#underline();
  }

  #cardOf(diagnostic: Diagnostic): HTMLElement | undefined {
    const fits = ({ range, message, detail }: Finding) =>
      (range?.start.line ?? 0) === diagnostic.range.start.line &&
      String(diagnostic.message).endsWith(`${message}\n${detail}`.replace(/\n+$/, ""));
    return [...this.#findings].find(([finding]) => fits(finding))?.[1];
  }

  // A fix is right only for the text that it was made for.
  #apply(fix: CodeAction): void {
    if (this.#fixes.includes(fix)) this.#editor.apply(editsOf(fix));
  }

  #underline(): void {
    const { view, text } = this.#editor;
    const marks = this.#diagnostics?.map(({ range, severity, message }) => ({
      ...spanOf(text, range),
      severity: SEVERITIES[severity ?? 1],
      message: String(message),
      actions: this.#fixes
        .filter(
          ({ diagnostics }) =>
            diagnostics?.[0]?.message === message && diagnostics[0].range.start.line === range.start.line,
        )
        .map((fix) => ({ name: fix.title, apply: () => this.#apply(fix) })),
    }));
    if (marks) view.dispatch(setDiagnostics(view.state, marks));
  }

  // Once for each frame, since results can come by the thousand.
  #drawChips(): void {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      if (this.#awaitsResults) return;
      annotate(this.#editor.view, [...this.#chips, ...this.#fixChips]);
      markStale("results", false);
    });
  }
}

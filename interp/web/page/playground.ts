// Joins the parts of the page.
import { EditorView } from "@codemirror/view";
import type { Location } from "vscode-languageserver-types";
import { HOME, type WrittenFile } from "../workers/messages.ts";
import { connectDivider, connectTheme } from "./appearance.ts";
import { assistance } from "./assistance.ts";
import { scoreOf, showTask, statusOf } from "./check_view.ts";
import { Client } from "./client.ts";
import { save } from "./disk.ts";
import { baseName } from "./document.ts";
import { button, byId, element } from "./dom.ts";
import { Editor, showReadOnly } from "./editor.ts";
import { Feedback } from "./feedback.ts";
import { connectFileMenu, openFiles, showFiles } from "./file_bar.ts";
import { Guide } from "./guide.ts";
import { notify } from "./notices.ts";
import { connectTabs, showTab } from "./panel.ts";
import { Prompt } from "./prompt.ts";
import { setReportStyle } from "./report.ts";
import { openLink, setTask, share } from "./sharing.ts";
import { setStatus, showProgress, wasCutShort } from "./status.ts";
import welcome from "./welcome.cafe";
import { Workspace } from "./workspace.ts";

export class Playground {
  readonly #workspace: Workspace = new Workspace({
    onChange: () => this.#showWorkspace(),
    onStorage: (isKept) => (byId("unstored").hidden = isKept),
  });

  readonly #client: Client = new Client({
    texts: () => this.#workspace.texts(),
    onJobEvent: (event) => this.#feedback.hear(event),
    onDiagnostics: (diagnostics) => this.#feedback.showDiagnostics(diagnostics),
    onStyleSheet: setReportStyle,
    onWritten: (files) => this.#offer(files),
    onZ3: (state) => {
      showProgress(state === "loading" ? "Fetching Z3, for the arithmetic. It is large, and may take a while." : "");
      if (state === "missing")
        notify(
          "Z3 could not be loaded, so a proof that needs arithmetic may fail. Reload the page to try again.",
          "bad",
        );
    },
    onSessionLost: () => this.#prompt.forgetSession(),
    onPromptStart: () => setStatus("Running…", "busy"),
    onCrash: (hasStarted) => {
      const cause = hasStarted ? "doppio could not read this text." : "doppio could not be loaded.";
      setStatus(`${cause} Your text is unchanged. Press Run to try again.`, "failed");
    },
  });

  readonly #editor = new Editor([
    assistance(this.#client, (place) => this.#goTo(place)),
    EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
      if (docChanged) this.#edited(state.doc.toString());
      else if (selectionSet) this.#feedback.followCursor();
    }),
  ]);

  readonly #feedback: Feedback = new Feedback(this.#editor, this.#client, {
    onCheck: (check) => {
      const { current } = this.#workspace;
      if (this.#workspace.answerTo(current) === current) this.#guide.noteMark(current, scoreOf(check), statusOf(check));
    },
    onOutdated: () => this.#prompt.noteEdit(),
  });

  readonly #prompt = new Prompt(this.#client);

  readonly #guide = new Guide({
    open: (document) => this.#workspace.open(document),
    answerTo: (exercise) => this.#workspace.answerTo(exercise),
    runBlocks: (page, blocks) => this.#runBlocks(page, blocks),
  });

  // The editor works while the engine is still on its way.
  async start(code: Promise<WebAssembly.Module>): Promise<void> {
    connectTheme();
    connectDivider();
    connectTabs();
    connectFileMenu(this.#workspace, () => this.#editor.view.focus());
    this.#connectButtons();
    addEventListener("hashchange", () => this.#followAddress());
    await this.#followAddress();
    if (this.#workspace.documents.length === 0) this.#workspace.create("welcome.cafe", welcome);
    this.#showWorkspace();
    this.#client.start(await code);
    setStatus("Starting…", "busy");
    if (!wasCutShort) return;
    this.#stop();
    notify(
      "The browser closed this page during a run, perhaps for lack of memory. Edit the file, or press Run.",
      "bad",
    );
  }

  async #followAddress(): Promise<void> {
    if (/^#[\w-]+(#[\w-]+)?$/.test(location.hash)) void this.#guide.show(location.hash.slice(1));
    await openLink(this.#workspace);
  }

  #connectButtons(): void {
    byId("run").onclick = () => (showTab("results"), this.#prompt.run());
    byId("check-now").onclick = () => (showTab("check"), this.#client.order("doppio/check"));
    byId("stop").onclick = () => this.#stop();
    byId("share").onclick = () => share(this.#workspace);
    byId("set-task").onclick = () => setTask(this.#workspace);
    byId("save-report").onclick = async () => {
      const report = await this.#client.ask<{ html: string }>("doppio/report");
      if (report) save(this.#workspace.current.name.replace(/(\.[^./]*)?$/, ".html"), report.html);
    };
    const shortcut = (event: KeyboardEvent) => {
      const id = { Enter: event.shiftKey ? "check-now" : "run", ".": "stop", s: "save" }[event.key];
      if (!id || !(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector("dialog")) return;
      event.preventDefault();
      event.stopPropagation();
      byId(id).click();
    };
    addEventListener("keydown", shortcut, { capture: true });
  }

  // A job that has not begun ends without an event, so the status cannot wait for one.
  #stop(): void {
    if (document.body.dataset.state !== "busy") return;
    this.#client.stop();
    setStatus("Stopped. Your text is unchanged.", "failed");
  }

  #showWorkspace(): void {
    const { current } = this.#workspace;
    showFiles(this.#workspace);
    this.#guide.showMarks();
    if (!this.#editor.show(current.name, current.text)) return this.#client.otherFilesChanged();
    document.title = `${current.name} · doppio`;
    this.#feedback.reset();
    this.#prompt.forgetSession();
    byId("written").replaceChildren();
    showTask(current.task);
    showTab(current.task ? "check" : "results");
    this.#client.open(current);
  }

  #edited(text: string): void {
    this.#workspace.edit(text);
    this.#feedback.outdate();
    this.#guide.showMarks();
    this.#client.change(text);
  }

  async #goTo({ uri, range }: Location): Promise<void> {
    const path = uri.startsWith("file:") ? decodeURIComponent(new URL(uri).pathname) : `${HOME}/${uri}`;
    const own = this.#workspace.documents.find(({ name }) => path === `${HOME}/${name}`);
    if (own && own.text === this.#workspace.texts().get(own.name)) {
      this.#workspace.select(own.name);
      return this.#editor.goTo(range);
    }
    const text = await this.#client.read(path);
    if (text === null) notify(`${baseName(path)} could not be read.`, "bad");
    else showReadOnly(baseName(path), text, range);
  }

  // A page's examples build on each other, so they gather in one file. Those that are there stay as they were edited.
  #runBlocks(page: string, blocks: string[]): void {
    const name = page === "tutorial" ? "tutorial.cafe" : `manual-${page}.cafe`;
    if (this.#workspace.find(name)) this.#workspace.select(name);
    else this.#workspace.create(name);
    const heading = (index: number) => `-- Example ${index + 1}\n`;
    const text = () => this.#editor.text.toString();
    for (const [index, block] of blocks.entries()) {
      if (!text().includes(heading(index))) this.#editor.append(`${text() && "\n"}${heading(index)}${block}\n`);
    }
    const start = text().indexOf(heading(blocks.length - 1));
    this.#editor.startAt(start);
    this.#feedback.lookFrom(this.#editor.text.lineAt(start).number);
    byId("run").click();
  }

  #offer(files: WrittenFile[]): void {
    const list = byId("written");
    for (const { name, bytes } of files) {
      const open = () => openFiles(this.#workspace, [new File([bytes], baseName(name))]);
      const row = element(
        "div",
        { className: "notice neutral", title: name },
        element("span", {}, `${name} was written.`),
        button("Save", () => save(name, bytes)),
        name.endsWith(".cafe") && button("Open", open),
      );
      [...list.querySelectorAll("div")].find(({ title }) => title === name)?.remove();
      list.append(row);
    }
  }
}

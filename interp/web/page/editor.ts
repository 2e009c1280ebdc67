// The text editor. Each file keeps its cursor and its history of edits while another is shown.
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Text } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import type { Range, TextEdit } from "vscode-languageserver-types";
import { annotations } from "./annotations.ts";
import { colouring } from "./colouring.ts";
import { byId, element } from "./dom.ts";
import { showDialog } from "./notices.ts";
import { spanOf } from "./positions.ts";

// Tab is not bound, so it leaves the editor as it does any other field.
const common = (label: string) => [
  lineNumbers(),
  highlightSpecialChars(),
  highlightActiveLine(),
  bracketMatching(),
  colouring,
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  keymap.of([...defaultKeymap, ...searchKeymap]),
];

function reveal(view: EditorView, range: Range): void {
  const anchor = spanOf(view.state.doc, range).from;
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
}

export class Editor {
  readonly view = new EditorView({ parent: byId("editor") });
  readonly #states = new Map<string, EditorState>();
  readonly #extensions: Extension;
  #name: string | undefined;

  constructor(extensions: Extension) {
    this.#extensions = [
      extensions,
      lintGutter(),
      history(),
      highlightSelectionMatches({ minSelectionLength: 2 }),
      annotations,
      placeholder("Write a module or a command here, such as   red in NAT : 1 + 2 ."),
      keymap.of([...historyKeymap, ...lintKeymap]),
    ];
  }

  get text(): Text {
    return this.view.state.doc;
  }

  // False if that was shown already.
  show(name: string, text: string): boolean {
    if (this.#name !== undefined) this.#states.set(this.#name, this.view.state);
    const kept = this.#states.get(name);
    const isCurrent = kept?.doc.toString() === text;
    if (isCurrent && name === this.#name) return false;
    this.#name = name;
    const selection = { anchor: Math.min(kept?.selection.main.head ?? 0, text.length) };
    const extensions = [this.#extensions, common(`The text of ${name}`)];
    this.view.setState(isCurrent ? kept : EditorState.create({ doc: text, selection, extensions }));
    this.view.dispatch({ effects: EditorView.scrollIntoView(selection.anchor, { y: "center" }) });
    return true;
  }

  goTo(range: Range): void {
    reveal(this.view, range);
  }

  startAt(anchor: number): void {
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start" }) });
  }

  append(text: string): void {
    this.view.dispatch({ changes: { from: this.text.length, insert: text } });
  }

  // As one step, for Undo.
  apply(edits: TextEdit[]): void {
    const changes = this.view.state.changes(
      edits.map((edit) => ({ ...spanOf(this.text, edit.range), insert: edit.newText })),
    );
    const end = changes.mapPos(spanOf(this.text, edits[0]!.range).to, 1);
    this.view.dispatch({
      changes,
      selection: { anchor: end },
      scrollIntoView: true,
      annotations: isolateHistory.of("full"),
    });
    this.view.focus();
  }
}

// For a file that is not the student's.
export function showReadOnly(name: string, text: string, range: Range): void {
  const parent = element("div", { className: "reader" });
  showDialog(`${name} (read only)`, [parent]);
  const view = new EditorView({ parent, doc: text, extensions: [common(name), EditorState.readOnly.of(true)] });
  parent.closest("dialog")!.addEventListener("close", () => view.destroy());
  reveal(view, range);
}

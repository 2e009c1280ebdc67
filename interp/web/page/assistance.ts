// What the editor asks the server while one writes: hover, completion and definitions.
import { acceptCompletion, autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import type { Location, Range, TextEdit } from "vscode-languageserver-types";
import type { Client } from "./client.ts";
import { element } from "./dom.ts";
import { offsetOf, positionOf, spanOf } from "./positions.ts";

export function assistance(client: Client, goTo: (place: Location) => void): Extension {
  const askAt = <Answer>(method: string, { state }: Pick<EditorView, "state">, offset: number) =>
    client.ask<Answer>(`textDocument/${method}`, { position: positionOf(state.doc, offset) });

  async function hover(view: EditorView, offset: number) {
    const found = await askAt<{ contents: { value: string }; range: Range }>("hover", view, offset);
    if (!found) return null;
    const { from, to } = spanOf(view.state.doc, found.range);
    return {
      pos: from,
      end: to,
      create: () => ({ dom: element("pre", { className: "hover" }, found.contents.value) }),
    };
  }

  async function complete(context: CompletionContext) {
    const typed = context.matchBefore(/[^\s()[\]{},;"]+/)?.text ?? "";
    if (!context.explicit && (typed.length < 2 || context.matchBefore(/(--|\*\*)\s.*/))) return null;
    const items = await askAt<{ label: string; textEdit: TextEdit }[]>("completion", context, context.pos);
    // After a whole word, Enter has to start a new line.
    if (!items?.[0] || (!context.explicit && items.some(({ label }) => label === typed))) return null;
    return {
      from: offsetOf(context.state.doc, items[0].textEdit.range.start),
      options: items.map(({ label }) => ({ label })),
    };
  }

  function findDefinition(view: EditorView, offset: number): boolean {
    void askAt<Location[]>("definition", view, offset).then((places) => places?.[0] && goTo(places[0]));
    return true;
  }

  return [
    hoverTooltip(hover, { hideOnChange: true }),
    autocompletion({ override: [complete], icons: false }),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "F12", run: (view) => findDefinition(view, view.state.selection.main.head) },
    ]),
    EditorView.domEventHandlers({
      mousedown: (event, view) =>
        (event.ctrlKey || event.metaKey) && findDefinition(view, view.posAtCoords(event, false)),
    }),
  ];
}

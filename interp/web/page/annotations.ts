// What stands at the end of a line in the editor: a command's result, or a button that mends something.
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import { element } from "./dom.ts";
import { decorationLayer } from "./layer.ts";

export interface Annotation {
  line: number; // From 0.
  text: string;
  className: string;
  onclick(): void;
}

class Chip extends WidgetType {
  readonly annotation: Annotation;

  constructor(annotation: Annotation) {
    super();
    this.annotation = annotation;
  }

  override eq(other: Chip): boolean {
    return other.annotation === this.annotation;
  }

  // The panel has the same for the keyboard and for screen readers, to which this would seem part of the text.
  // The style sheet shows the title: a text node could end up in the file when the browser edits around it.
  toDOM(): HTMLElement {
    const { text, className, onclick } = this.annotation;
    return element("span", { className: `chip ${className}`, ariaHidden: "true", title: text, onclick });
  }
}

const layer = decorationLayer();
export const annotations = layer.field;

export function annotate(view: EditorView, all: Annotation[]): void {
  const text = view.state.doc;
  const widgets = all.map((annotation) =>
    Decoration.widget({ widget: new Chip(annotation), side: 1 }).range(
      text.line(Math.min(annotation.line + 1, text.lines)).to,
    ),
  );
  layer.set(view, Decoration.set(widgets, true));
}

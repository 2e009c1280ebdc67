// Between the protocol's lines and columns and the editor's offsets. Both count in UTF-16.
import type { Text } from "@codemirror/state";
import type { Position, Range } from "vscode-languageserver-types";

export function offsetOf(text: Text, { line, character }: Position): number {
  if (line >= text.lines) return text.length;
  const { from, to } = text.line(line + 1);
  return Math.min(from + character, to);
}

export function positionOf(text: Text, offset: number): Position {
  const { number, from } = text.lineAt(offset);
  return { line: number - 1, character: offset - from };
}

export const spanOf = (text: Text, { start, end }: Range) => ({ from: offsetOf(text, start), to: offsetOf(text, end) });

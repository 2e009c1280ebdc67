// Colours. A rough lexer gives them at once, and the server's semantic tokens are laid over those when they come.
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { Prec, type Range, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet } from "@codemirror/view";
import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import { element } from "./dom.ts";
import { decorationLayer } from "./layer.ts";

// In the order of the server's legend.
const TOKEN_TYPES = ["keyword", "comment", "string", "number", "type", "namespace", "function", "variable"];

const KEYWORDS = new Set(
  `mod mod! mod* module module! module* view make pr ex us inc protecting extending using including op ops bop bops
  pred preds var vars eq ceq cq beq trans ctrans rule open close select red reduce exec parse show set in require
  provide why check claim verify lemma modelcheck cover export from infer assuming`.split(/\s+/),
);

const language = StreamLanguage.define({
  token(stream) {
    if (stream.eatSpace()) return null;
    if (stream.match(/^(--|\*\*)(>|\s|$).*/) || stream.match(/^(---|\*\*\*).*/)) return "comment";
    if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
    if (!stream.match(/^[^\s()[\]{},;"]+/)) return (stream.next(), null);
    return KEYWORDS.has(stream.current()) ? "keyword" : /^-?\d+$/.test(stream.current()) ? "number" : null;
  },
  languageData: { commentTokens: { line: "--" }, wordChars: "-?'" },
});

const highlighter = tagHighlighter(
  (["keyword", "comment", "string", "number"] as const).map((name) => ({ tag: tags[name], class: `token-${name}` })),
);

const marks = TOKEN_TYPES.map((name) => Decoration.mark({ class: `token-${name}` }));

export const semanticColours = decorationLayer();
export const colouring = [language, syntaxHighlighting(highlighter), Prec.highest(semanticColours.field)];

export function decodeTokens(text: Text, data: number[]): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  for (let i = 0, line = 1, column = 0; i < data.length; i += 5) {
    const [down, along, length, type] = data.slice(i, i + 4) as [number, number, number, number];
    line += down;
    column = down === 0 ? column + along : along;
    const from = text.line(line).from + column;
    if (length > 0) ranges.push(marks[type]!.range(from, from + length));
  }
  return Decoration.set(ranges);
}

// Code outside the editor.
export function coloured(code: string): HTMLElement {
  const block = element("pre", { className: "code" });
  highlightCode(
    code,
    language.parser.parse(code),
    highlighter,
    (text, className) => block.append(className ? element("span", { className }, text) : text),
    () => block.append("\n"),
  );
  return block;
}

// How the editor looks: the app's tokens, and light colouring for comments, strings, numbers and keywords.

import { HighlightStyle, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import { EditorView } from "codemirror";

interface Syntax {
  readonly files: RegExp;
  readonly lineComment: string;
  /** What opens a token that may span lines, what closes it, and its kind. */
  readonly blocks: readonly (readonly [open: string, close: string, kind: string])[];
  readonly keywords: string;
}

const SYNTAXES: readonly Syntax[] = [
  {
    files: /\.pyi?$/,
    lineComment: "#",
    blocks: [
      ['"""', '"""', "string"],
      ["'''", "'''", "string"],
    ],
    keywords: `and as assert async await break class continue def del elif else except False finally for from global if
      import in is lambda None nonlocal not or pass raise return True try while with yield`,
  },
  {
    files: /\.(ba)?sh$/,
    lineComment: "#",
    blocks: [],
    keywords: "case do done elif else esac fi for if in then while",
  },
  {
    files: /\.([ch](pp)?|[cm]?[jt]sx?|json|go|rs|java)$/,
    lineComment: "//",
    blocks: [
      ["/*", "*/", "comment"],
      ["`", "`", "string"],
    ],
    keywords: `async await break case catch class const continue default do else enum export false fn for func function
      if import let new null return static struct switch throw true try var void while`,
  },
];

function languageOf({ lineComment, blocks, keywords }: Syntax): Extension {
  const reserved = new Set(keywords.split(/\s+/));
  return StreamLanguage.define<{ block?: Syntax["blocks"][number] }>({
    languageData: { commentTokens: { line: lineComment } },
    startState: () => ({}),
    copyState: (state) => ({ ...state }),
    token: (stream, state) => {
      state.block ??= blocks.find(([open]) => stream.match(open));
      if (state.block) {
        const [, close, kind] = state.block;
        if (stream.skipTo(close) && stream.match(close)) state.block = undefined;
        else stream.skipToEnd();
        return kind;
      }
      if (stream.match(lineComment) && stream.match(/^.*/)) return "comment";
      if (stream.match(/^(["'])(?:\\.|(?!\1)[^\\])*\1/)) return "string";
      if (stream.match(/^\d[\w.]*/)) return "number";
      if (stream.match(/^\w+/))
        return reserved.has(stream.current()) ? "keyword" : stream.peek() === "(" ? "name" : null;
      stream.next();
      return null;
    },
  });
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.number, color: "var(--number)" },
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.name, color: "var(--name)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "13px / 1.6 var(--mono)" },
  ".cm-content": { padding: "var(--s2) 0" },
  ".cm-gutters": { border: "none", paddingLeft: "var(--s2)", background: "var(--surface)", color: "var(--muted)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "transparent" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover)" },
  ".cm-cursor": { borderColor: "var(--text)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: "color-mix(in srgb, var(--accent) 28%, transparent)",
  },
  ".cm-panels, .cm-tooltip": { borderColor: "var(--line)", background: "var(--raised)", color: "var(--text)" },
  ".cm-button, .cm-textfield": { background: "var(--surface)" },
});

export function appearanceFor(path: string): Extension {
  const syntax = SYNTAXES.find(({ files }) => files.test(path));
  return [
    theme,
    syntaxHighlighting(colours),
    indentUnit.of("    "),
    syntax ? languageOf(syntax) : EditorView.lineWrapping,
  ];
}

// What every CodeMirror in the app has: its keys, its look, and its file's language.

import "./editor.css";
import { indentWithTab } from "@codemirror/commands";
import { indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension, StateEffect } from "@codemirror/state";
import { keymap, ViewPlugin } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";
import { language } from "../language.ts";
import { CHINESE_PHRASES } from "./strings.ts";
import { highlighter, syntaxOfFile } from "./syntax.ts";

const PROSE = /\.(md|markdown|txt|rst)$|^[^.]*$/i;
const SAMPLED_CHARACTERS = 20_000;

/** Follows the file's first indented line. */
function indentOf(text: string): string {
  return /^(\t| {4}| {2})(?=[^\s*])/m.exec(text.slice(0, SAMPLED_CHARACTERS))?.[1] ?? "    ";
}

export function setUp(path: string, label: string, text: string): Extension {
  const addSyntax = ViewPlugin.define((editor) => {
    syntaxOfFile(path).then((syntax) => syntax && editor.dispatch({ effects: StateEffect.appendConfig.of(syntax) }));
    return {};
  });
  return [
    basicSetup,
    addSyntax,
    syntaxHighlighting(highlighter),
    // Esc and then Tab leaves the editor.
    keymap.of([indentWithTab]),
    indentUnit.of(indentOf(text)),
    // A stray CR is content, and must survive a save.
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    PROSE.test(path) ? EditorView.lineWrapping : [],
    language.get() === "en" ? [] : EditorState.phrases.of(CHINESE_PHRASES),
  ];
}

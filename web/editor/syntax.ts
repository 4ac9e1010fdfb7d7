// Finds a language's parser, which loads on demand, and names the classes that colour its tokens.

import "./syntax.css";
import { LanguageDescription, type LanguageSupport } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { tagHighlighter, tags } from "@lezer/highlight";
import { nameOf } from "../../worker/workspace/paths.ts";

export const highlighter = tagHighlighter([
  { tag: [tags.comment, tags.meta], class: "token-comment" },
  { tag: [tags.string, tags.regexp, tags.inserted, tags.monospace], class: "token-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape, tags.deleted], class: "token-number" },
  { tag: [tags.keyword, tags.tagName], class: "token-keyword" },
  {
    tag: [
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.function(tags.definition(tags.variableName)),
      tags.typeName,
      tags.className,
      tags.attributeName,
      tags.link,
    ],
    class: "token-name",
  },
  { tag: [tags.heading, tags.strong], class: "token-strong" },
  { tag: tags.emphasis, class: "token-emphasis" },
]);

/** Text without its colours is still text, so a parser that cannot be loaded is no failure. */
const load = async (found: LanguageDescription | null): Promise<LanguageSupport | undefined> =>
  found?.load().catch(() => undefined);

export const syntaxOfFile = (path: string): Promise<LanguageSupport | undefined> =>
  load(LanguageDescription.matchFilename(languages, nameOf(path)));

/** By a language's name or its usual extension, as after a Markdown fence. */
export const syntaxNamed = (name: string): Promise<LanguageSupport | undefined> =>
  load(
    LanguageDescription.matchLanguageName(languages, name, false) ??
      LanguageDescription.matchFilename(languages, `a.${name}`),
  );

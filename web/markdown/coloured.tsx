// Code in the editor's colours. What has only just arrived stays plain until there is a pause.

import { highlightCode } from "@lezer/highlight";
import { type ReactNode, startTransition, useEffect, useState } from "react";
import { highlighter, syntaxNamed } from "../editor/syntax.ts";

const PAUSE_MS = 120;
const MAX_CHARACTERS = 8000;

async function colour(code: string, language: string): Promise<ReactNode[]> {
  const syntax = await syntaxNamed(language);
  if (!syntax) return [code];
  const pieces: ReactNode[] = [];
  const put = (text: string, classes: string): unknown =>
    pieces.push(
      classes ? (
        <span key={pieces.length} className={classes}>
          {text}
        </span>
      ) : (
        text
      ),
    );
  highlightCode(code, syntax.language.parser.parse(code), highlighter, put, () => pieces.push("\n"));
  return pieces;
}

export default function Coloured({ code, language }: { readonly code: string; readonly language: string }): ReactNode {
  const [done, setDone] = useState<{ code: string; pieces: ReactNode[] }>();
  const head = code.slice(0, MAX_CHARACTERS);
  useEffect(() => {
    const timer = setTimeout(
      () => colour(head, language).then((pieces) => startTransition(() => setDone({ code: head, pieces }))),
      PAUSE_MS,
    );
    return () => clearTimeout(timer);
  }, [head, language]);
  if (!done || !code.startsWith(done.code)) return code;
  return (
    <>
      {done.pieces}
      {code.slice(done.code.length)}
    </>
  );
}

// Reads a Markdown document as blocks, each with the thread of review comments that follows it.

import { GFM, parser } from "@lezer/markdown";
import { type Comment, markersIn } from "./markers.ts";

/** A heading, paragraph, table and so on, or one item of a list. Lines count from 1. */
export interface Block {
  readonly line: number;
  /** Where its thread ends, or else where it does. */
  readonly lastLine: number;
  /** Markdown that renders by itself. It is empty for comments that come before any block. */
  readonly text: string;
  readonly isItem: boolean;
  /** What a marker starts with, so that it does not end the list. */
  readonly indent: string;
  readonly comments: readonly Comment[];
}

export interface Document {
  readonly blocks: readonly Block[];
  /** Its link definitions, which any block may use. */
  readonly definitions: string;
}

const FRONT_MATTER = /^---[ \t]*\r?\n[\w"'#-][\s\S]*?\n(---|\.\.\.)[ \t]*(?=\r?\n|$)/;
const gfm = parser.configure(GFM);

interface Stretch {
  readonly from: number;
  readonly to: number;
  readonly name: string;
  /** Of an item in a numbered list, as it is rendered. */
  readonly number?: number;
}

function stretchesOf(text: string): { stretches: Stretch[]; code: Stretch[] } {
  const front = FRONT_MATTER.exec(text)?.[0] ?? "";
  const tree = gfm.parse((front.replace(/[^\n]/g, " ") + text.slice(front.length)).replaceAll("\r\n", " \n"));
  const stretches: Stretch[] = front ? [{ from: 0, to: front.length, name: "FrontMatter" }] : [];
  const code = [...stretches];
  tree.iterate({
    enter: ({ name, from, to }) => void (/^(FencedCode|CodeBlock)$/.test(name) && code.push({ name, from, to })),
  });
  for (let node = tree.topNode.firstChild; node; node = node.nextSibling) {
    const first = node.name === "OrderedList" ? Number.parseInt(text.slice(node.from, node.from + 16), 10) : undefined;
    const parts = node.name.endsWith("List") ? node.getChildren("ListItem") : [node];
    for (const [index, { from, to, name }] of parts.entries())
      stretches.push({ from, to, name, number: first === undefined ? undefined : first + index });
  }
  return { stretches, code };
}

export function readDocument(source: string): Document {
  const text = source.replace(/^\ufeff/, "");
  const lines = text.split("\n");
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) as number) + line.length + 1);
  const { stretches, code } = stretchesOf(text);
  const isCode = (line: number): boolean =>
    code.some(({ from, to }) => from < (starts[line] as number) && (starts[line - 1] as number) < to);
  const comments = markersIn(lines, isCode);
  const marked = new Set(
    comments.flatMap(({ line, lastLine }) => Array.from({ length: lastLine - line + 1 }, (_, at) => line + at)),
  );

  let reached = 1;
  const lineAt = (offset: number): number => {
    while ((starts[reached] as number) <= offset) reached++;
    return reached;
  };
  const blocks: (Block & { comments: Comment[]; lastLine: number })[] = [];
  let definitions = "";
  for (const { from, to, name, number } of stretches) {
    const line = lineAt(from);
    const lastLine = lineAt(to - 1);
    const own = lines.slice(line - 1, lastLine).filter((_, at) => !marked.has(line + at));
    let shown = own.join("\n").replaceAll("\r", "").trimEnd();
    const indent = name === "ListItem" ? " ".repeat(/^\s*\S+( {1,4}(?=\S)|\s?)/.exec(shown)?.[0].length ?? 2) : "";
    if (name === "FrontMatter") shown = `~~~~yaml\n${shown.split("\n").slice(1, -1).join("\n")}\n~~~~`;
    if (number !== undefined)
      shown = shown.replace(/\d+/, (old) => (old.length === String(number).length ? String(number) : old));
    if (name === "LinkReference") definitions += `\n\n${shown}`;
    else if (shown && name !== "CommentBlock")
      blocks.push({ line, lastLine, text: shown, isItem: name === "ListItem", indent, comments: [] });
  }
  if (comments[0] && comments[0].line < (blocks[0]?.line ?? Infinity))
    blocks.unshift({ line: 0, lastLine: 0, text: "", isItem: false, indent: "", comments: [] });
  for (const comment of comments) {
    const block = blocks.findLast(({ line }) => line < comment.line) as (typeof blocks)[number];
    block.comments.push(comment);
    block.lastLine = Math.max(block.lastLine, comment.lastLine);
  }
  return { blocks, definitions };
}

// Adding, editing and deleting a review comment. Each names what was shown, and is refused if that is no longer so.

import { BothyError } from "../errors.ts";
import { type Block, readDocument } from "./blocks.ts";
import { type Comment, markerOf } from "./markers.ts";

type Shown = Pick<Comment, "line" | "author" | "body">;

export type CommentChange =
  | { readonly op: "add"; readonly block: Pick<Block, "line" | "text">; readonly body: string }
  | { readonly op: "edit"; readonly comment: Shown; readonly body: string }
  | { readonly op: "delete"; readonly comment: Shown };

/** Whole lines from `line`, which counts from 1. */
export interface LineEdit {
  readonly line: number;
  readonly removed: number;
  readonly added: readonly string[];
}

const MAX_BODY_CHARACTERS = 10_000;

const sameWords = (a: string, b: string): boolean => a.replace(/\s+/g, "") === b.replace(/\s+/g, "");

function checked(body: string): string {
  if (body.trim() === "" || body.length > MAX_BODY_CHARACTERS)
    throw new BothyError("usage", "A comment has from 1 to 10,000 characters.");
  return body;
}

function commentEdit(text: string, change: CommentChange, author: string): LineEdit {
  const { blocks } = readDocument(text);
  if (change.op === "add") {
    // Others' comments above it move a block down, and that is no reason to refuse.
    const alike = blocks.filter((block) => sameWords(block.text, change.block.text));
    const block = alike.length === 1 ? alike[0] : alike.find(({ line }) => line === change.block.line);
    if (!block) throw new BothyError("stale-comment", "That part of the document has changed since it was shown.");
    return { line: block.lastLine + 1, removed: 0, added: [block.indent + markerOf(author, checked(change.body))] };
  }
  const shown = change.comment;
  const comment = blocks.flatMap(({ comments }) => comments).find(({ line }) => line === shown.line);
  if (comment?.author !== shown.author || !sameWords(comment.body, shown.body))
    throw new BothyError("stale-comment", "That comment has moved or changed since it was shown.");
  const indent = /^[ \t]*/.exec(text.split("\n")[comment.line - 1] as string)?.[0];
  const added = change.op === "edit" ? [indent + markerOf(comment.author, checked(change.body))] : [];
  return { line: comment.line, removed: comment.lastLine - comment.line + 1, added };
}

/** Every other byte stays, line ends included. */
export function withComment(source: string, change: CommentChange, author: string): string {
  const [mark = "", text = ""] = /^(\ufeff?)(.*)$/s.exec(source)?.slice(1) ?? [];
  const { line, removed, added } = commentEdit(text, change, author);
  const end = /\r?\n/.exec(text)?.[0] ?? "\n";
  const isOpen = !text.endsWith("\n");
  const lines = (isOpen ? text + end : text).split(/(?<=\n)/);
  const changed = lines.toSpliced(line - 1, removed, ...added.map((each) => each + end)).join("");
  const count = (of: string): number => readDocument(of).blocks.flatMap(({ comments }) => comments).length;
  if (change.op === "add" && count(changed) <= count(text))
    throw new BothyError(
      "stale-comment",
      "That block of code is never closed, so a comment after it would be part of it.",
    );
  return mark + (isOpen ? changed.replace(/\r?\n$/, "") : changed);
}

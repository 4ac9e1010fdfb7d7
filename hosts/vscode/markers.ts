// Writes a change to a document's review comments through the editor, so that its preview and its threads both follow.

import { userInfo } from "node:os";
import * as vscode from "vscode";
import { type CommentChange, withComment } from "../../worker/documents/comments.ts";
import type { Connection } from "./connection.ts";

export async function changeComment(
  { person }: Connection,
  document: vscode.TextDocument,
  change: CommentChange,
): Promise<void> {
  const before = document.getText();
  const wasDirty = document.isDirty;
  const after = withComment(before, change, person ?? userInfo().username);
  // Only the lines that differ, so that the cursor and the undo history stay.
  const [old = [], fresh = []] = [before, after].map((text) => text.split(/(?<=\n)/));
  let start = 0;
  let end = 0;
  while (start < old.length && old[start] === fresh[start]) start++;
  while (end < Math.min(old.length, fresh.length) - start && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    document.validateRange(new vscode.Range(start, 0, old.length - end, 0)),
    fresh.slice(start, fresh.length - end).join(""),
  );
  if (document.uri.scheme === "bothy" || !(await vscode.workspace.applyEdit(edit)))
    throw new Error("The document is read-only, or changed meanwhile.");
  // The person's own unsaved text is theirs to save.
  if (!wasDirty && !document.isUntitled) await document.save();
}

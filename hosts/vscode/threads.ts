// A Markdown document's review comments as the editor's own comment threads.

import * as vscode from "vscode";
import { type Block, readDocument } from "../../worker/documents/blocks.ts";
import type { Comment } from "../../worker/documents/markers.ts";
import type { Commands } from "./commands.ts";
import type { Connection } from "./connection.ts";
import { changeComment } from "./markers.ts";

const SETTLE_MS = 150;

/** `marker` is what was shown, which a write must still find. */
interface Shown extends vscode.Comment {
  readonly marker: Comment;
  readonly thread: vscode.CommentThread;
}

const isMarkdown = ({ languageId, uri }: vscode.TextDocument): boolean =>
  languageId === "markdown" && uri.scheme === "file";

export function showThreads(connection: Connection, { subscriptions }: vscode.ExtensionContext): Commands {
  const controller = vscode.comments.createCommentController("bothy", "Review comments");
  const threads = new Map<string, Map<vscode.CommentThread, Block>>();
  const timers = new Map<string, NodeJS.Timeout>();
  controller.commentingRangeProvider = {
    provideCommentingRanges: (document) =>
      isMarkdown(document) ? [new vscode.Range(0, 0, document.lineCount - 1, 0)] : [],
  };

  /** A thread whose block is still there is kept, with whatever is being typed into it. */
  const refresh = (document: vscode.TextDocument): void => {
    const key = String(document.uri);
    const now = new Map<vscode.CommentThread, Block>();
    const before = threads.get(key) ?? new Map<vscode.CommentThread, Block>();
    const blocks = isMarkdown(document) && !document.isClosed ? readDocument(document.getText()).blocks : [];
    for (const block of blocks.filter(({ comments }) => comments.length > 0)) {
      const range = new vscode.Range(block.lastLine - 1, 0, block.lastLine - 1, 0);
      const kept = [...before].find(([thread, { text }]) => text === block.text && !now.has(thread))?.[0];
      const thread =
        kept ??
        Object.assign(controller.createCommentThread(document.uri, range, []), {
          label: "Review",
          collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
        });
      const shownOf = (marker: Comment): Shown => ({
        marker,
        thread,
        body: marker.body,
        author: { name: marker.author },
        mode: vscode.CommentMode.Preview,
      });
      const editing = thread.comments.find(({ mode }) => mode === vscode.CommentMode.Editing) as Shown | undefined;
      const comments = block.comments.map((marker, index) =>
        editing && thread.comments[index] === editing ? editing : shownOf(marker),
      );
      now.set(Object.assign(thread, { range, comments }), block);
    }
    for (const thread of before.keys()) if (!now.has(thread)) thread.dispose();
    threads.set(key, now);
  };
  const refreshSoon = ({ document }: vscode.TextDocumentChangeEvent): void => {
    clearTimeout(timers.get(String(document.uri)));
    if (isMarkdown(document)) timers.set(String(document.uri), setTimeout(refresh, SETTLE_MS, document));
  };
  const { workspace } = vscode;
  subscriptions.push(
    controller,
    workspace.onDidOpenTextDocument(refresh),
    workspace.onDidCloseTextDocument(refresh),
    workspace.onDidChangeTextDocument(refreshSoon),
  );
  workspace.textDocuments.forEach(refresh);

  const documentOf = ({ uri }: vscode.CommentThread): Thenable<vscode.TextDocument> => workspace.openTextDocument(uri);
  const setMode = (comment: Shown, mode: vscode.CommentMode): void => {
    comment.mode = mode;
    comment.thread.comments = [...comment.thread.comments];
  };
  const commands = {
    addComment: async ({ thread, text }: vscode.CommentReply) => {
      const document = await documentOf(thread);
      const known = threads.get(String(thread.uri))?.get(thread);
      const { blocks } = readDocument(document.getText());
      const block = known ?? blocks.findLast(({ line }) => line <= (thread.range?.end.line ?? 0) + 1) ?? blocks[0];
      if (!block) throw new Error("The document has nothing to comment on.");
      await changeComment(connection, document, { op: "add", block, body: text });
      if (!known) thread.dispose();
    },
    editComment: (comment: Shown) => setMode(comment, vscode.CommentMode.Editing),
    cancelComment: async (comment: Shown) => {
      setMode(comment, vscode.CommentMode.Preview);
      refresh(await documentOf(comment.thread));
    },
    saveComment: async (comment: Shown) => {
      await changeComment(connection, await documentOf(comment.thread), {
        op: "edit",
        comment: comment.marker,
        body: String(comment.body),
      });
      await commands.cancelComment(comment);
    },
    deleteComment: async ({ thread, marker }: Shown) =>
      changeComment(connection, await documentOf(thread), { op: "delete", comment: marker }),
  };
  // The editor gives these a reply or a comment, where others get a row.
  return commands as unknown as Commands;
}

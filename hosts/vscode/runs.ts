// The commands for the workspace's own agent and its history: run a task, answer it, undo it, and ask why.

import * as vscode from "vscode";
import { newRunId } from "../../worker/agent/journal.ts";
import type { ListedReceipt } from "../../worker/app/history.ts";
import { randomHex } from "../../worker/core/bytes.ts";
import { ask, type Commands, pick, tell } from "./commands.ts";
import type { Reviews } from "./reviews.ts";
import type { State } from "./state.ts";
import { pathIn } from "./texts.ts";

const MAX_COMMITS = 200;

const itemOf = (value: ListedReceipt): vscode.QuickPickItem & { value: ListedReceipt } => ({
  value,
  label: value.reason.split("\n")[0] as string,
  description: [
    value.author.name,
    value.approvedBy && `approved by ${value.approvedBy.name}`,
    new Date(value.time).toLocaleString(),
  ]
    .filter(Boolean)
    .join(" · "),
});

export function runCommands({ connection }: State, reviews: Reviews): Commands {
  const { engine, folder } = connection;
  const say = (run: string, text: string): Promise<void> => engine.runs.send(run, { id: randomHex(8), text });

  /** Resolves to what it said last, once it has ended. */
  const ending = async (run: string): Promise<string> => {
    for (;;) {
      const { journal, live } = await engine.runs.read(run);
      const end = journal.at(-1);
      if (end?.type === "end" && !live)
        return end.message ?? journal.findLast((entry) => entry.type === "reply")?.text ?? "It has ended.";
      await new Promise((resume) => setTimeout(resume, 300));
    }
  };

  return {
    runTask: async () => {
      const run = newRunId();
      const task = await ask("Run a task", "Its changes wait for you, unless your settings apply them at once");
      await say(run, task);
      const progress = {
        location: vscode.ProgressLocation.Notification,
        title: "Bothy is working on it",
        cancellable: true,
      };
      const said = await vscode.window.withProgress(progress, (_, cancelled) => {
        cancelled.onCancellationRequested(() => engine.runs.stop(run));
        return ending(run);
      });
      tell(said.slice(0, 500));
    },
    answer: async ({ question }) => {
      if (!question) return;
      if ("question" in question)
        return say(question.id, await ask(question.question.text, question.question.options.join(" / ")));
      const { id, question: asked, detail, scopes } = question.request;
      const choices = [
        { label: "No", value: undefined },
        ...scopes.map((value) => ({ label: `Yes, for this ${value}`, detail, value })),
      ];
      await engine.runs.answer(question.id, id, await pick(asked, choices));
    },
    undoRun: async () => {
      const standing = (await engine.history.log(MAX_COMMITS)).filter(({ run, undoneBy }) => run && !undoneBy);
      const { run = "" } = await pick(
        "Undo a run",
        standing.filter((each, at) => standing.findIndex(({ run }) => run === each.run) === at).map(itemOf),
      );
      const { reversed, left } = await engine.history.undo(run);
      tell(
        [
          reversed.length > 0 && `Undone: ${reversed.join(", ")}.`,
          ...left.map(({ path, why }) => `${path} stays. ${why}`),
        ]
          .filter(Boolean)
          .join(" "),
      );
    },
    why: async () => {
      const editor = vscode.window.activeTextEditor;
      const path = editor && pathIn(folder, editor.document.uri);
      if (!editor || path === undefined) throw new Error("Put the cursor on a line of one of this folder's files.");
      if (editor.document.isDirty)
        throw new Error("Save the file first, so that its lines are the ones that Bothy knows.");
      const line = editor.selection.active.line + 1;
      const receipts = await engine.history.log(MAX_COMMITS, { path, line });
      if (receipts.length === 0) return tell("Nobody has changed this line since Bothy first saw the file.");
      const { id, reason } = await pick(`Why line ${line}?`, receipts.map(itemOf));
      await reviews.showCommit(reason, await engine.history.diff(id, path));
    },
  };
}

// A builder's changes or a proposal in the diff editor, a file at a time, and forwarding part of one to a builder.

import * as vscode from "vscode";
import type { BuilderView } from "../../worker/crew/api.ts";
import { remarkOn } from "../../worker/crew/grouping.ts";
import { hunksIn } from "../../worker/crew/patch.ts";
import type { Diff, DiffHunk, FileDiff } from "../../worker/workspace/preview.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import { ask, builderOf, type Commands, confirm, tell } from "./commands.ts";
import type { Subject } from "./rows.ts";
import type { State } from "./state.ts";
import { pathIn, textAt } from "./texts.ts";

interface File {
  readonly path: string;
  readonly hunks: readonly DiffHunk[];
  sides(): Promise<readonly [before: string, after: string]>;
}

interface Open {
  readonly title: string;
  readonly files: readonly File[];
  readonly builder?: BuilderView;
  index: number;
  uris: readonly string[];
}

const sideOf = ({ lines }: DiffHunk, leftOut: "+" | "-"): string[] =>
  lines.filter(({ sign }) => sign !== leftOut).map(({ text }) => text);

/** Where the whole file cannot be had: its cells, or its hunks alone. */
function excerptsOf({ parts, hunks, notes, omittedLines, omittedParts }: FileDiff): [string, string] {
  const omitted =
    omittedLines || omittedParts ? "Not all of it is shown here. `bothy review show --full` has the rest." : [];
  const side = (which: "before" | "after"): string[] =>
    parts?.map((part) => `${part.label}: ${part[which] ?? ""}`) ??
    hunks.flatMap((hunk) => [hunk.header, ...sideOf(hunk, which === "before" ? "+" : "-")]);
  return [side("before").join("\n"), [side("after"), notes, omitted].flat().join("\n")];
}

export class Reviews {
  readonly #state: State;
  /** By builder, the digest of the diff that was opened. */
  readonly #seen = new Map<string, string>();
  #open: Open | undefined;

  constructor(state: State) {
    this.#state = state;
  }

  readonly commands: Commands = {
    openChanges: async (subject) =>
      subject.proposal ? this.#showProposal(subject.proposal) : this.#showBuilder(subject),
    firstFile: () => this.#show(0),
    nextFile: () => this.#show((this.#open?.index ?? 0) + 1),
    firstHunk: () => this.#goToHunk(-1),
    nextHunk: () => this.#goToHunk(vscode.window.activeTextEditor?.selection.active.line ?? -1),
    forwardFile: () => this.#forward("file"),
    forwardHunk: () => this.#forward("hunk"),
    forwardSelection: () => this.#forward("selection"),
  };

  /**
   * The digest of what the person has before them.
   * A document that is open shows as it now is, with their own comments.
   */
  async seenOf(builder: BuilderView): Promise<string | undefined> {
    const path =
      builder.gate?.document && vscode.Uri.joinPath(vscode.Uri.file(builder.worktree), builder.gate.document).fsPath;
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && uri.fsPath === path);
    if (!document) return this.#seen.get(`${builder.id} ${builder.gate?.name}`) ?? builder.gate?.digest;
    if (document.isDirty) await document.save();
    return (await this.#state.connection.crew.diff({ name: builder.id })).digest;
  }

  async decide({ id, digest, diff, reason }: ShownProposal, isAccepted: boolean): Promise<void> {
    const { review } = this.#state.connection.engine;
    const paths = diff.files.map(({ path }) => path).join("\n");
    await confirm(
      `${isAccepted ? "Accept" : "Reject"} “${reason.slice(0, 80)}”?`,
      paths.slice(0, 1500),
      isAccepted ? "Accept" : "Reject",
    );
    if (!isAccepted) return review.reject(id);
    const approval = await review.approve(id, { digest: this.#seen.get(id) ?? digest });
    if (!approval.ok) throw new Error(approval.message);
  }

  showCommit(title: string, { files }: Diff): Promise<void> {
    return this.#begin({
      title,
      files: files.map((file) => ({ path: file.path, hunks: [], sides: async () => excerptsOf(file) })),
    });
  }

  async #showBuilder(subject: Subject): Promise<unknown> {
    const { crew } = this.#state.connection;
    const builder = await builderOf(this.#state, subject, "Show the changes of");
    const { id, name, gate, worktree } = builder;
    if (gate?.document)
      return vscode.commands.executeCommand(
        "vscode.openWith",
        vscode.Uri.joinPath(vscode.Uri.file(worktree), gate.document),
        "bothy.preview",
      );
    const { from, to, files, digest } = await crew.diff({ name: id });
    this.#seen.set(`${id} ${gate?.name}`, digest);
    const fileOf = ({ path, patch }: (typeof files)[number]): File => {
      const at = async (commit: string): Promise<string> =>
        patch ? crew.file({ name: id, commit, path }) : "Empty, binary or secret, so it is not shown.";
      return { path, hunks: hunksIn(patch), sides: () => Promise.all([at(from), at(to)]) };
    };
    return this.#begin({ title: name, builder, files: files.map(fileOf) });
  }

  #showProposal({ id, digest, reason, diff }: ShownProposal): Promise<void> {
    this.#seen.set(id, digest);
    const sidesOf = async (file: FileDiff): Promise<[string, string]> => {
      const isWhole =
        !file.parts &&
        file.hunks.length > 0 &&
        !file.omittedLines &&
        file.hunks.every(({ lines }) => lines.every((line) => !line.omittedBytes));
      if (!isWhole) return excerptsOf(file);
      const before = new TextDecoder().decode(await this.#state.connection.engine.files.bytes(file.from ?? file.path));
      const lines = before.split("\n");
      for (const hunk of file.hunks.toReversed())
        lines.splice(Math.max(0, hunk.oldLine - 1), sideOf(hunk, "+").length, ...sideOf(hunk, "-"));
      return [before, lines.join("\n")];
    };
    return this.#begin({
      title: reason.slice(0, 40),
      files: diff.files.map((file) => ({ path: file.path, hunks: file.hunks, sides: () => sidesOf(file) })),
    });
  }

  async #begin(review: Omit<Open, "index" | "uris">): Promise<void> {
    if (review.files.length === 0) return tell("Nothing has been changed yet.");
    this.#open = { ...review, index: 0, uris: [] };
    await this.#show(0);
  }

  async #show(wanted: number): Promise<void> {
    const open = this.#open;
    if (!open) throw new Error("Open a builder's changes or a proposal first.");
    open.index = wanted % open.files.length;
    const { path, sides, hunks } = open.files[open.index] as File;
    const uris = (await sides()).map((text) => textAt(path, text));
    open.uris = uris.map(String);
    const line = hunks[0] ? startOf(hunks[0]) : 0;
    const title = `${path} (${open.title}, ${open.index + 1} of ${open.files.length})`;
    await vscode.commands.executeCommand("vscode.diff", ...uris, title, {
      selection: new vscode.Range(line, 0, line, 0),
    });
    if (open.builder) vscode.commands.executeCommand("bothy.noteBuilder", { name: open.builder.name });
  }

  /** After a file's last comes the next file's first. */
  async #goToHunk(afterLine: number): Promise<void> {
    const open = this.#open;
    const editor = vscode.window.activeTextEditor;
    const line = open?.files[open.index]?.hunks.map(startOf).find((start) => start > afterLine);
    if (!open || !editor || !open.uris.includes(String(editor.document.uri))) return this.#show(open?.index ?? 0);
    if (line === undefined) return this.#show(open.index + 1);
    editor.selection = new vscode.Selection(line, 0, line, 0);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
  }

  async #forward(what: "file" | "hunk" | "selection"): Promise<void> {
    const { connection, crew } = this.#state;
    const editor = vscode.window.activeTextEditor;
    if (!editor) throw new Error("Put the cursor in a file first.");
    const { document, selection } = editor;
    const open = this.#open?.uris.includes(String(document.uri)) ? this.#open : undefined;
    const owner =
      open?.builder ??
      crew.value.builders.find(({ worktree }) => pathIn(vscode.Uri.file(worktree), document.uri) !== undefined);
    const file = open?.files[open.index];
    const path =
      file?.path ??
      pathIn(owner ? vscode.Uri.file(owner.worktree) : connection.folder, document.uri) ??
      document.uri.path;
    const isOld = String(document.uri) === open?.uris[0];
    const hunk =
      file?.hunks.findLast((each) => (isOld ? each.oldLine : each.newLine) <= selection.active.line + 1) ??
      file?.hunks[0];
    if (what === "hunk" && !hunk) throw new Error("Put the cursor in a hunk of a builder's changes or a proposal.");
    const [lines, quoted] = {
      file: [undefined, ""],
      hunk: [String(hunk?.newLine), hunk?.lines.map(({ sign, text }) => sign + text).join("\n") ?? ""],
      selection: [
        [...new Set([selection.start.line + 1, selection.end.line + 1])].join("-"),
        document.getText(selection.isEmpty ? document.lineAt(selection.active).range : selection),
      ],
    }[what] as [string | undefined, string];
    const { id, name } = await builderOf(this.#state, { builder: owner }, "Forward it to");
    await connection.crew.send({
      to: id,
      text: remarkOn(path, lines, quoted, await ask(`Tell ${name} about this ${what}`)),
    });
    tell(`Sent to ${name}.`);
  }
}

/** The first line that differs, from 0, on the new side. */
const startOf = ({ newLine, lines }: DiffHunk): number =>
  Math.max(0, newLine - 1 + lines.findIndex(({ sign }) => sign !== " "));

// Keeps an editor's text, and the version that it is based on, in step with the workspace.

import { Chunk, diff } from "@codemirror/merge";
import { ChangeSet, type Extension, Text, Transaction } from "@codemirror/state";
import { EditorView } from "codemirror";
import type { OpenedFile } from "../../worker/app/files.ts";
import { engine } from "../engine.ts";
import { report, toast } from "../parts/toasts.tsx";
import { sharedCursors } from "../rooms/cursors.ts";
import { createStore } from "../store.ts";
import { adoptDraft, keepDraft } from "./drafts.ts";
import { setUp } from "./set-up.ts";
import { t } from "./strings.ts";

export interface FileStatus {
  readonly kind: OpenedFile["kind"] | "loading" | "damaged";
  readonly isUnsaved?: boolean;
  /** Someone else has changed the file under unsaved text. */
  readonly isBehind?: boolean;
  /** The file as it was when a save could not be merged with it. */
  readonly conflict?: OpenedFile;
}

const DRAFT_DELAY_MS = 200;
const DIFF_LIMITS = { scanLimit: 500, timeout: 30 };

const docOf = (text: string): Text => Text.of(text.split("\n"));

/** Touches only what differs, so that the cursor and the scroll position stay. */
function changesBetween(from: string, to: string): ChangeSet {
  const changes = diff(from, to, DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: to.slice(fromB, toB),
  }));
  return ChangeSet.of(changes, from.length, "\n");
}

export class EditedFile {
  readonly status = createStore<FileStatus>({ kind: "loading" });
  /** Undefined until there has been text to show. */
  editor: EditorView | undefined;
  readonly #path: string;
  readonly #parent: HTMLElement;
  readonly #extension: Extension;
  #base = Text.empty;
  #draftTimer: number | undefined;
  /** Loads and saves take turns, so that each sees what the last one left. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(path: string, parent: HTMLElement, extension: Extension = []) {
    this.#path = path;
    this.#parent = parent;
    this.#extension = extension;
    addEventListener("pagehide", this.#keepDraft);
    this.#inTurn(async () => {
      const draft = await adoptDraft(path).catch(() => undefined);
      if (draft) this.#start(draft.text, draft.base);
      await this.#load();
    });
  }

  refresh(): void {
    this.#inTurn(() => this.#load());
  }

  /** Resolves to whether the text is now safe in the workspace. */
  readonly save = (): Promise<boolean> =>
    this.#inTurn(async () => !this.#isUnsaved || this.#save(this.#base.toString()));

  /** Saves the person's own merge over the version that it conflicted with. */
  resolve(theirs: OpenedFile): Promise<boolean> {
    return this.#inTurn(() => this.#save(theirs.kind === "text" ? theirs.text : undefined));
  }

  /** As if the person had typed it. */
  replace(text: string): void {
    this.editor?.dispatch({ changes: changesBetween(this.editor.state.doc.toString(), text) });
  }

  readonly discard = async (): Promise<void> =>
    void (await this.#inTurn(async () => {
      this.#tell({ conflict: undefined });
      this.replace(this.#base.toString());
      await this.#load();
      await this.#keepDraft();
    }));

  close(): void {
    removeEventListener("pagehide", this.#keepDraft);
    this.#keepDraft();
    this.#inTurn(async () => this.editor?.destroy());
  }

  get #isUnsaved(): boolean {
    return this.editor !== undefined && !this.editor.state.doc.eq(this.#base);
  }

  #start(text: string, base: string): void {
    const onEdit = EditorView.updateListener.of(({ docChanged }) => {
      if (!docChanged) return;
      this.#draftTimer ??= setTimeout(this.#keepDraft, DRAFT_DELAY_MS);
      if (this.status.get().isBehind && !this.#isUnsaved) this.refresh();
      if (this.status.get().isUnsaved !== this.#isUnsaved) this.#tell({});
    });
    const extensions = [this.#extension, setUp(this.#path, this.#path, text), sharedCursors(this.#path), onEdit];
    this.editor = new EditorView({ parent: this.#parent, doc: docOf(text), extensions });
    this.#base = text === base ? this.editor.state.doc : docOf(base);
  }

  async #save(base: string | undefined): Promise<boolean> {
    const { doc } = (this.editor as EditorView).state;
    const saved = await engine.files.save(this.#path, doc.toString(), base, t.editReason(this.#path));
    if (saved.outcome === "conflict") {
      if (saved.theirs.kind === "text" && base !== undefined) this.#takeUnopposed(base, saved.theirs.text);
      this.#tell({ conflict: saved.theirs });
      return false;
    }
    this.#tell({ conflict: undefined });
    if (saved.outcome !== "saved") toast(t[saved.outcome]);
    this.#base = doc;
    await this.#keepDraft();
    await this.#load();
    return true;
  }

  /** Brings in those of their changes that touch none of the person's, so that only real clashes are left to decide. */
  #takeUnopposed(base: string, theirs: string): void {
    const editor = this.editor as EditorView;
    const baseDoc = docOf(base);
    const theirDoc = docOf(theirs);
    const mine = Chunk.build(baseDoc, editor.state.doc, DIFF_LIMITS);
    const changes = Chunk.build(baseDoc, theirDoc, DIFF_LIMITS)
      .filter(({ fromA, toA }) => mine.every((own) => own.toA < fromA || own.fromA > toA))
      .flatMap((chunk) => {
        const earlier = mine.findLast((own) => own.toA < chunk.fromA);
        const at = chunk.fromA + (earlier ? earlier.toB - earlier.toA : 0);
        return chunk.changes.map(({ fromA, toA, fromB, toB }) => ({
          from: at + fromA,
          to: at + toA,
          insert: theirDoc.slice(chunk.fromB + fromB, chunk.fromB + toB),
        }));
      });
    editor.dispatch({ changes });
  }

  async #load(): Promise<void> {
    const opened = await engine.files.open(this.#path).catch((error: unknown) => {
      if (!this.editor) this.#tell({ kind: "damaged" });
      throw error;
    });
    const text = opened.kind === "text" ? opened.text : undefined;
    if (text !== undefined && !this.editor) this.#start(text, text);
    const shown = this.editor?.state.doc.toString();
    // The base stays, since a save has to be checked against what the typing started from.
    if (this.#isUnsaved && shown !== text)
      return this.#tell({ kind: "text", isBehind: text !== this.#base.toString() });
    if (this.editor && text !== undefined) {
      const changes = changesBetween(shown as string, text);
      const transaction = this.editor.state.update({ changes, annotations: Transaction.addToHistory.of(false) });
      this.#base = transaction.newDoc;
      this.#tell({ isBehind: false });
      this.editor.dispatch(transaction);
    }
    this.#tell({ kind: opened.kind, isBehind: false, conflict: undefined });
  }

  readonly #keepDraft = (): Promise<void> => {
    clearTimeout(this.#draftTimer);
    this.#draftTimer = undefined;
    if (!this.editor) return Promise.resolve();
    const draft = this.#isUnsaved ? { text: this.editor.state.doc.toString(), base: this.#base.toString() } : undefined;
    return keepDraft(this.#path, draft);
  };

  #tell(change: Partial<FileStatus>): void {
    this.status.set({ ...this.status.get(), ...change, isUnsaved: this.#isUnsaved });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T | false> {
    const turn = this.#turn.then(work).catch((error: unknown) => {
      report(error);
      return false as const;
    });
    this.#turn = turn;
    return turn;
  }
}

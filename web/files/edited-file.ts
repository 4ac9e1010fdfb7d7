// Keeps an editor's text and the version that it is based on in step with the workspace.

import { EditorState, type Text, Transaction } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";
import type { AppEngine, OpenedFile } from "../../worker/app/engine.ts";
import { report, toast } from "../parts/toasts.tsx";
import { appearanceFor } from "./appearance.ts";

export interface FileStatus {
  readonly isUnsaved?: boolean;
  /** Someone else has changed the file under unsaved text. */
  readonly isBehind?: boolean;
  /** Why there is no text to show. */
  readonly unavailable?: string;
}

/** Replaces only the part that differs, so that the cursor and the scroll position stay. */
function changeBetween(from: string, to: string): { from: number; to: number; insert: string } {
  const most = Math.min(from.length, to.length);
  let start = 0;
  while (start < most && from[start] === to[start]) start++;
  let end = 0;
  while (end < most - start && from.at(-1 - end) === to.at(-1 - end)) end++;
  return { from: start, to: from.length - end, insert: to.slice(start, to.length - end) };
}

export class EditedFile {
  readonly #files: AppEngine["files"];
  readonly #path: string;
  readonly #editor: EditorView;
  readonly #onStatus: (status: FileStatus) => void;
  #handle: number | undefined;
  #saved: Text;
  #status: FileStatus = {};
  /** Loads and saves take turns, so that each sees what the last one left. */
  #turn: Promise<void> = Promise.resolve();

  constructor(files: AppEngine["files"], path: string, parent: HTMLElement, onStatus: (status: FileStatus) => void) {
    this.#files = files;
    this.#path = path;
    this.#onStatus = onStatus;
    const saveKey = (): boolean => {
      this.save();
      return true;
    };
    const extensions = [
      basicSetup,
      appearanceFor(path),
      // A stray CR is content, and must survive a save.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
      EditorView.contentAttributes.of({ "aria-label": path }),
      keymap.of([{ key: "Mod-s", run: saveKey }]),
      EditorView.updateListener.of(({ docChanged }) => docChanged && this.#tell(this.#status)),
    ];
    this.#editor = new EditorView({ parent, extensions });
    this.#saved = this.#editor.state.doc;
    this.refresh();
  }

  refresh(): void {
    this.#inTurn(() => this.#load());
  }

  readonly save = (): void =>
    this.#inTurn(async () => {
      if (this.#handle === undefined || !this.#isUnsaved) return;
      const { doc } = this.#editor.state;
      const landing = await this.#files.save(this.#handle, doc.toString());
      if (landing.outcome === "refused") return toast(landing.message);
      if (landing.outcome === "proposed") toast(`${landing.message} Your version waits in the chat.`);
      this.#saved = doc;
      await this.#load();
    });

  close(): void {
    this.#editor.destroy();
    this.#inTurn(async () => this.#release(this.#handle));
  }

  get #isUnsaved(): boolean {
    return !this.#editor.state.doc.eq(this.#saved);
  }

  async #load(): Promise<void> {
    const opened = await this.#files
      .open(this.#path)
      .catch((error: Error): OpenedFile => ({ kind: "other", why: error.message }));
    const { handle, text } = opened.kind === "text" ? opened : { handle: undefined, text: "" };
    if (this.#isUnsaved) {
      // The old handle stays, since the save has to be checked against what the typing started from.
      this.#release(handle);
      return this.#tell({ isBehind: handle === undefined || text !== this.#saved.toString() });
    }
    this.#release(this.#handle);
    this.#handle = handle;
    const changes = changeBetween(this.#editor.state.doc.toString(), text);
    const transaction = this.#editor.state.update({ changes, annotations: Transaction.addToHistory.of(false) });
    this.#saved = transaction.newDoc;
    this.#editor.dispatch(transaction);
    if (opened.kind === "missing")
      this.#tell({ unavailable: "This file has been deleted. History can bring it back." });
    else this.#tell({ unavailable: opened.kind === "other" ? opened.why : undefined });
  }

  #tell(status: FileStatus): void {
    this.#status = { ...status, isUnsaved: this.#isUnsaved };
    this.#onStatus(this.#status);
    if (status.isBehind && !this.#isUnsaved) this.refresh();
  }

  #release(handle: number | undefined): void {
    if (handle !== undefined) this.#files.close(handle);
  }

  #inTurn(work: () => Promise<void>): void {
    this.#turn = this.#turn.then(work).catch(report);
  }
}

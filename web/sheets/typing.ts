// The text that is being typed into a cell. It locks the cell softly, and follows it when others move it.

import type { Cell } from "../../worker/sheets/grid/queries.ts";
import { engine } from "../engine.ts";
import { explain } from "../parts/failures.ts";
import { toast } from "../parts/toasts.tsx";
import { createStore } from "../store.ts";
import type { Follower, OpenSheet } from "./open-sheet.ts";
import { awaitsReference, withMovedReferences } from "./references.ts";
import { areaOf, movedCell, type Selection } from "./selection.ts";
import { rangeName } from "./snapshot.ts";
import { t } from "./strings.ts";

export interface Draft {
  readonly cell: Cell;
  readonly text: string;
  /** What the cell held, when the text began as that. */
  readonly original?: string;
  readonly began: { readonly version: string; readonly cell: string };
  /** It began by typing over the cell, so an arrow leaves the cell and does not move the caret. */
  readonly isQuick: boolean;
  /** The cells being pointed at, and the text on either side of their name. */
  readonly pointing?: { readonly selection: Selection; readonly before: string; readonly after: string };
}

const RENEW_MS = 20_000;

export class Typing {
  readonly draft = createStore<Draft | undefined>(undefined);
  /** This grid's own, which it does not show as someone else's. */
  readonly leases = new Set<string>();
  readonly #sheet: OpenSheet;
  #unlock = (): void => undefined;

  constructor(sheet: OpenSheet) {
    this.#sheet = sheet;
    sheet.followers.add(this.#follow);
  }

  /** Starts on the cell under the cursor, if it has not started. */
  type(text: string, isQuick = true, original?: string): void {
    const draft = this.draft.get();
    if (draft) {
      this.draft.set({ ...draft, text, pointing: undefined });
      return;
    }
    const { snapshot, selection } = this.#sheet;
    const cell = selection.cursor;
    const began = { version: snapshot.sheet.at.version, cell: snapshot.label(areaOf(cell)) };
    this.draft.set({ cell, text, original, began, isQuick });
    this.#sheet.wanted.set({ ...cell });
    this.#lock(snapshot.partAt(cell));
  }

  /** Starts with what the cell holds. */
  async open(): Promise<void> {
    const { snapshot, selection } = this.#sheet;
    if (!snapshot.row(selection.cursor.row)) await snapshot.fetch([selection.cursor.row], [selection.cursor.column]);
    const draft = this.draft.get();
    const text = this.inputAt(selection.cursor);
    if (draft) this.draft.set({ ...draft, isQuick: false });
    else this.type(text, false, text);
  }

  inputAt(cell: Cell): string {
    const { snapshot, shown } = this.#sheet;
    const part = snapshot.partAt(cell);
    const entered = shown.get().pending.findLast((each) => each.part === part);
    return entered?.text ?? snapshot.cell(cell)?.input ?? snapshot.cell(cell)?.text ?? "";
  }

  canPoint(caret: number): boolean {
    const draft = this.draft.get();
    return !!draft && (!!draft.pointing || awaitsReference(draft.text.slice(0, caret)));
  }

  point(selection: Selection, caret: number): void {
    const draft = this.draft.get() as Draft;
    const { before = draft.text.slice(0, caret), after = draft.text.slice(caret) } = draft.pointing ?? {};
    this.draft.set({
      ...draft,
      text: before + rangeName(selection.area) + after,
      pointing: { selection, before, after },
    });
    this.#sheet.wanted.set({ ...selection.head });
  }

  readonly discard = async (): Promise<void> => {
    this.draft.set(undefined);
    this.#unlock();
  };

  /** Resolves to whether the text is in the workspace. If it is refused, it comes back to be mended. */
  readonly save = async (): Promise<boolean> => {
    const draft = this.draft.get();
    const sheet = this.#sheet;
    const unlock = this.#unlock;
    if (!draft) return true;
    this.draft.set(undefined);
    const text = withClosedBrackets(draft.text);
    const part = sheet.snapshot.partAt(draft.cell);
    const cell = sheet.snapshot.label(areaOf(draft.cell));
    try {
      if (text === draft.original) return true;
      const began = (): Draft["began"] => ({ ...draft.began, version: sheet.latestOf(draft.began.version) });
      await sheet.send((at) => engine.sheets.type(at, cell, text, began(), t.edited(cell)), false, { part, text });
      return true;
    } catch (error) {
      const mend = async (): Promise<void> => {
        await this.save();
        sheet.goTo(sheet.snapshot.cellOfPart(part) ?? draft.cell);
        this.type(draft.text, false);
      };
      const isBusy = this.draft.get() !== undefined || !sheet.snapshot.cellOfPart(part);
      const { advice, detail } = explain(error);
      toast(advice, { detail, isFailure: true, action: isBusy ? { label: t.editAgain, run: mend } : undefined });
      if (!isBusy) await mend();
      return false;
    } finally {
      // Only now may a write that waited for the cell be tried again, so that it meets the new value.
      unlock();
    }
  };

  readonly #follow: Follower = (moveOf, staysPut) => {
    const draft = this.draft.get();
    const move = moveOf();
    if (!draft || staysPut) return;
    const [text = "", original] = [draft.text, draft.original].map((each) => each && withMovedReferences(each, moveOf));
    const pointing = text === draft.text ? draft.pointing : undefined;
    this.draft.set({ ...draft, text, original, pointing, cell: move ? movedCell(draft.cell, move) : draft.cell });
  };

  /** A lock is a courtesy: typing goes on without one. */
  #lock(part: string): void {
    const hold = async (): Promise<string | undefined> => {
      const lease = await engine.sheets.hold(this.#sheet.path, part).catch(() => undefined);
      if (lease) this.leases.add(lease);
      return lease;
    };
    const release = async (held: Promise<string | undefined>): Promise<void> => {
      const lease = await held;
      if (lease) await engine.sheets.release(lease).catch(() => undefined);
    };
    let held = hold();
    const renewal = setInterval(() => {
      const earlier = held;
      held = hold();
      held.then(() => release(earlier));
    }, RENEW_MS);
    this.#unlock = () => {
      clearInterval(renewal);
      release(held);
      held = Promise.resolve(undefined);
    };
  }
}

/** As in Excel, `=SUM(A1:A3` will do. */
function withClosedBrackets(text: string): string {
  const bare = text.startsWith("=") ? text.replace(/"[^"]*"|'[^']*'/g, "") : "";
  return text + ")".repeat(Math.max(0, bare.split("(").length - bare.split(")").length));
}

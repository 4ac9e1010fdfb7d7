// Keeps a grid in step with its file: the version that shows, the selection on it, and this person's edits in turn.

import type { Edited, OpenedSheet, SheetAt } from "../../worker/app/sheets.ts";
import { sameName } from "../../worker/sheets/address.ts";
import type { SheetEdit } from "../../worker/sheets/edit/edits.ts";
import type { Filter } from "../../worker/sheets/grid/plan.ts";
import type { Cell } from "../../worker/sheets/grid/queries.ts";
import { moveBetweenAxes } from "../../worker/sheets/merge/layout.ts";
import { engine } from "../engine.ts";
import { reportLeft } from "../history/undo.ts";
import { toast } from "../parts/toasts.tsx";
import { createStore } from "../store.ts";
import { areaOf, HOME, type Move, movedSelection, type Selection, selectionOf, selectionOfArea } from "./selection.ts";
import { Snapshot } from "./snapshot.ts";
import { t } from "./strings.ts";

export interface Shown {
  readonly snapshot?: Snapshot;
  readonly failure?: unknown;
  readonly selection: Selection;
  readonly filters: readonly Filter[];
  /** What has been entered and has not come back yet. */
  readonly pending: readonly { readonly part: string; readonly text: string }[];
  readonly undone: readonly string[];
  readonly done: readonly string[];
}

/** Hears how the rows and columns of a sheet have moved, by its old name. With none, it is the one that shows. */
export type Follower = (moveOf: (sheet?: string) => Move | undefined, staysPut: boolean) => void;

const RESTRUCTURING: readonly SheetEdit["op"][] = ["insert", "delete", "sort"];
const SCREENFUL = { rows: 60, columns: 24 };

function movesBetween(from: OpenedSheet, to: OpenedSheet): Parameters<Follower>[0] {
  return (name) => {
    const index = name === undefined ? from.at.sheet : from.sheets.findIndex((sheet) => sameName(sheet.name, name));
    const before = from.layout.sheets[index];
    const after = to.layout.sheets.find(({ id }) => id === before?.id);
    return (
      before &&
      after && {
        rows: moveBetweenAxes(before.rows, after.rows),
        columns: moveBetweenAxes(before.columns, after.columns),
      }
    );
  };
}

export class OpenSheet {
  readonly path: string;
  readonly shown = createStore<Shown>({
    selection: selectionOfArea(areaOf(HOME)),
    filters: [],
    pending: [],
    done: [],
    undone: [],
  });
  /** The cell to bring into view. It is a new object each time. */
  readonly wanted = createStore<Cell>(HOME);
  readonly followers = new Set<Follower>();
  /** The rows and columns on the screen, which are fetched before a new version is shown. */
  inView = { rows: [...Array(SCREENFUL.rows).keys()], columns: [...Array(SCREENFUL.columns).keys()] };
  #sheetId: string | undefined;
  /** A CSV file cannot keep them. */
  readonly #widths = new Map<number, number>();
  /** What each version became by this person's own edit, so that their next one is no conflict with it. */
  readonly #successors = new Map<string, string>();
  #turn: Promise<unknown> = Promise.resolve();
  #isRefreshWaiting = false;

  constructor(path: string) {
    this.path = path;
  }

  get snapshot(): Snapshot {
    return this.shown.get().snapshot as Snapshot;
  }

  get selection(): Selection {
    return this.shown.get().selection;
  }

  /** Resolves once all that was asked for before it is done. */
  refresh(): Promise<unknown> {
    if (this.#isRefreshWaiting) return this.#turn;
    this.#isRefreshWaiting = true;
    return this.#inTurn(() => {
      this.#isRefreshWaiting = false;
      return this.#load();
    });
  }

  select(selection: Selection, wanted: Cell | undefined = selection.head): void {
    this.#tell({ selection });
    if (wanted) this.wanted.set({ ...wanted });
    const { rows, columns } = this.snapshot;
    if (selection.head.row >= rows.count - 1 || selection.head.column >= columns.count - 1) this.refresh();
  }

  goTo(cell: Cell): void {
    this.select(selectionOf(this.snapshot, cell));
  }

  /** By its place among the sheets, from the end if negative. */
  showSheet(index: number): Promise<unknown> {
    return this.#inTurn(async () => {
      const id = this.snapshot.sheet.layout.sheets.at(index)?.id;
      if (id === this.snapshot.layout.id) return;
      this.#sheetId = id;
      await this.#load([]);
    });
  }

  filter(filters: readonly Filter[]): Promise<unknown> {
    return this.#inTurn(() => this.#load(filters));
  }

  async setWidth(column: number, width: number): Promise<unknown> {
    const range = this.snapshot.label(areaOf({ row: 0, column }));
    if (this.snapshot.sheet.kind === "xlsx") return this.edit([{ op: "width", range, width }], t.resized);
    this.#widths.set(column, width);
    return this.refresh();
  }

  /** The edits mean what they did on the version that shows now. It rejects if they are refused. */
  edit(edits: readonly SheetEdit[], reason: string): Promise<void> {
    const staysPut = edits.some(({ op }) => RESTRUCTURING.includes(op));
    return this.send((at) => engine.sheets.edit(at, edits, reason), staysPut);
  }

  /** After one's own insertion or sort, the selection stays where it is on the screen. */
  send(land: (at: SheetAt) => Promise<Edited>, staysPut = false, entered?: Shown["pending"][number]): Promise<void> {
    const seen = this.snapshot.sheet.at;
    if (entered) this.#tell({ pending: [...this.shown.get().pending, entered] });
    return this.#inTurn(async () => {
      try {
        const at = { ...seen, version: this.latestOf(seen.version) };
        const edited = await land(at);
        if (edited.outcome === "proposed") toast(t.waits, { detail: edited.message });
        if (edited.outcome === "committed") {
          this.#successors.set(at.version, edited.version);
          this.#tell({ done: [...this.shown.get().done, edited.commit], undone: [] });
        }
        await this.#load(undefined, staysPut && edited.outcome === "committed");
      } finally {
        this.#tell({ pending: this.shown.get().pending.filter((other) => other !== entered) });
      }
    });
  }

  latestOf(version: string): string {
    let latest = version;
    while (this.#successors.has(latest)) latest = this.#successors.get(latest) as string;
    return latest;
  }

  /** Only this person's own edits here. To redo is to undo an undo. */
  reverse(from: "done" | "undone"): Promise<unknown> {
    const to = from === "done" ? "undone" : "done";
    return this.#inTurn(async () => {
      const commit = this.shown.get()[from].at(-1);
      const rest = this.shown.get()[from].slice(0, -1);
      if (commit === undefined) return;
      this.#tell({ [from]: rest });
      const undone = await engine.history.undo(commit);
      if (undone.commit) this.#tell({ [to]: [...this.shown.get()[to], undone.commit] });
      reportLeft(undone.left);
      await this.#load();
    });
  }

  async #load(given?: readonly Filter[], staysPut = false): Promise<void> {
    const before = this.shown.get().snapshot;
    let filters = given ?? this.shown.get().filters;
    try {
      let sheet = await engine.sheets.open(this.path, this.#sheetId, filters);
      const moveOf = before && movesBetween(before.sheet, sheet);
      const columns = !given && filters.length > 0 && moveOf?.()?.columns;
      if (columns && !columns.isStill) {
        filters = filters.flatMap((each) =>
          [columns.at(each.column) ?? []].flat().map((column) => ({ ...each, column })),
        );
        sheet = await engine.sheets.open(this.path, this.#sheetId, filters);
      }
      const isSameSheet = sheet.layout.sheets[sheet.at.sheet]?.id === before?.layout.id;
      const snapshot = new Snapshot(sheet, isSameSheet ? this.selection.head : HOME, this.#widths, before);
      await snapshot.fetch([0, this.selection.cursor.row, ...this.inView.rows], this.inView.columns);

      const follow = before && movesBetween(before.sheet, sheet);
      const move = staysPut ? undefined : follow?.();
      let selection = isSameSheet ? this.selection : selectionOf(snapshot, HOME);
      if (isSameSheet && move) selection = movedSelection(selection, move);
      this.#sheetId = snapshot.layout.id;
      this.#tell({ snapshot, selection, filters, failure: undefined });
      if (!isSameSheet) this.wanted.set({ ...HOME });
      if (follow) for (const follower of this.followers) follower(follow, staysPut);
    } catch (failure) {
      // What shows stays, so that typing is not lost with it.
      this.#tell({ failure });
    }
  }

  #tell(change: Partial<Shown>): void {
    this.shown.set({ ...this.shown.get(), ...change });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#turn.then(work);
    this.#turn = turn.catch(() => undefined);
    return turn;
  }
}

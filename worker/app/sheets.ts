// A person's work in the grid. Each call names the version on their screen, so a cell means what they saw there.

import { BothyError } from "../errors.ts";
import type { Author } from "../ledger/change-set.ts";
import type { Area } from "../sheets/address.ts";
import { applyEdits } from "../sheets/edit/apply.ts";
import type { Search, SheetEdit } from "../sheets/edit/edits.ts";
import { sheetFormat } from "../sheets/format.ts";
import { type Filter, fittedWidth, planOf, type SheetPlan } from "../sheets/grid/plan.ts";
import * as queries from "../sheets/grid/queries.ts";
import { type ShownCell, shownRow } from "../sheets/grid/shown.ts";
import type { Layout, SheetVersion } from "../sheets/merge/layout.ts";
import { exportSheet } from "../sheets/sheets.ts";
import { type Sheet, sheetIndex, type Workbook } from "../sheets/workbook.ts";
import { partOfElement } from "../workspace/file-state.ts";
import type { PartedBase, PartedView } from "../workspace/parted-view.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { throwUnlessLanded } from "./files.ts";

/** One sheet of one version of a file. */
export interface SheetAt {
  readonly path: string;
  readonly version: string;
  readonly sheet: number;
}

export interface OpenedSheet extends SheetPlan {
  readonly at: SheetAt;
  readonly kind: "xlsx" | "csv";
  readonly sheets: readonly { readonly name: string; readonly isHidden: boolean }[];
  readonly layout: Layout;
  readonly notices: readonly string[];
}

/** Who set a cell, and why. */
export interface Origin {
  readonly part: string;
  readonly author: Author;
  readonly reason: string;
  readonly time: string;
  readonly evidence?: string;
}

export interface Activity {
  readonly locks: readonly { readonly part: string; readonly holder: Author; readonly lease: string }[];
  /** The cells that the last few commits set, where the last to set them was someone else. */
  readonly recent: readonly Origin[];
}

export type Edited =
  /** `version` is the one that was edited with these edits in it, whatever else has landed. */
  | { readonly outcome: "committed"; readonly commit: string; readonly version: string }
  | { readonly outcome: "proposed"; readonly message: string }
  | { readonly outcome: "unchanged" };

export interface AppSheets {
  /** The file as it is now. `sheet` is an id from its layout, and by default the first that shows. */
  open(path: string, sheet?: string, filters?: readonly Filter[]): Promise<OpenedSheet>;
  cells(at: SheetAt, rows: readonly number[], left: number, right: number): Promise<ShownCell[][]>;
  edge(at: SheetAt, from: queries.Cell, down: number, across: number): Promise<queries.Cell>;
  totals(at: SheetAt, areas: readonly Area[]): Promise<queries.Totals>;
  find(at: SheetAt, search: Search, from: queries.Cell, step: -1 | 0 | 1): Promise<queries.Found>;
  choices(at: SheetAt, column: number): Promise<string[]>;
  fittedWidth(at: SheetAt, column: number): Promise<number>;
  copy(at: SheetAt, areas: readonly Area[]): Promise<queries.CopiedCell[][]>;
  origin(path: string, cell: string): Promise<Origin | undefined>;
  activity(path: string): Promise<Activity>;
  edit(at: SheetAt, edits: readonly SheetEdit[], reason: string): Promise<Edited>;
  /** `began` is where the typing started. If someone has changed that cell since, the typing becomes a proposal. */
  type(
    at: SheetAt,
    cell: string,
    text: string,
    began: { version: string; cell: string },
    reason: string,
  ): Promise<Edited>;
  /** A CSV file as a workbook, or one sheet as CSV. */
  saveAs(path: string, to: string, sheet: string, reason: string): Promise<void>;
  /** Locks a cell softly for half a minute, and gives the lease. There is none while someone else has it. */
  hold(path: string, part: string): Promise<string | undefined>;
  release(lease: string): Promise<void>;
}

const LEASE_MS = 30_000;
const RECENT_COMMITS = 12;
const MAX_RECENT_CELLS = 2000;
/** Only their names are kept, so a screen can be far behind. */
const MAX_NAMED_VERSIONS = 5000;

export function appSheets(workspace: Workspace): AppSheets {
  const bases = new Map<string, PartedBase>();
  const name = (path: string, { state, asOf }: PartedBase): string => {
    const version = `${state.digest}@${asOf}`;
    bases.set(`${version}/${path}`, { state, asOf });
    if (bases.size > MAX_NAMED_VERSIONS) bases.delete(bases.keys().next().value as string);
    return version;
  };
  const baseOf = ({ path, version }: Omit<SheetAt, "sheet">): PartedBase => {
    const base = bases.get(`${version}/${path}`);
    if (!base) throw new BothyError("stale-read", `That version of ${path} is no longer open.`);
    return base;
  };
  const fileAt = async (path: string): Promise<PartedView<SheetVersion>> => {
    const view = await workspace.view();
    return view.parted<SheetVersion>(await view.resolve(path));
  };
  /** Scrolling asks about one version many times, and must not wait for the workspace's lock. */
  let latest: [name: string, version: SheetVersion] | undefined;
  const versionAt = async (at: Omit<SheetAt, "sheet">): Promise<SheetVersion> => {
    const base = baseOf(at);
    if (latest?.[0] === `${at.version}/${at.path}`) return latest[1];
    return (await fileAt(at.path)).at(base);
  };
  const asking =
    <Values extends unknown[], Answer>(ask: (book: Workbook, sheet: Sheet, ...values: Values) => Answer) =>
    async (at: SheetAt, ...values: Values): Promise<Answer> => {
      const { document } = await versionAt(at);
      const sheet = document.sheets[at.sheet];
      if (!sheet) throw new BothyError("bad-cell", `${at.path} has no such sheet.`);
      return ask(document, sheet, ...values);
    };

  const edit: AppSheets["edit"] = async (at, edits, reason) => {
    const change = (base: SheetVersion): { version: SheetVersion; steps: typeof edits } => ({
      version: applyEdits(base, edits),
      steps: edits,
    });
    const { landing, state } = await (await fileAt(at.path)).change(change, { base: baseOf(at), reason });
    if (landing.outcome === "refused") throw new BothyError("file-refused", landing.message);
    if (landing.outcome !== "committed") return landing;
    const { outcome, commit } = landing;
    return { outcome, commit, version: name(at.path, { state, asOf: Number(commit) }) };
  };

  const origins = async (path: string, cell: string | undefined, commits: number): Promise<Origin[]> =>
    (await workspace.why(path, cell, commits)).flatMap(({ author, reason, time, changes: [change] }) => {
      const parts = change?.change === "added" && !cell ? [] : (change?.parts ?? []);
      return parts.slice(0, MAX_RECENT_CELLS).map(({ part, evidence }) => ({ part, author, reason, time, evidence }));
    });

  return {
    open: async (path, id, filters = []) => {
      const opened = await (await fileAt(path)).peek();
      const { document: book, identities: layout } = opened.version;
      const wanted = layout.sheets.findIndex((sheet) => sheet.id === id);
      const at = { path, version: name(path, opened), sheet: wanted >= 0 ? wanted : sheetIndex(book, undefined) };
      latest = [`${at.version}/${path}`, opened.version];
      return {
        ...planOf(book, book.sheets[at.sheet] as Sheet, wanted >= 0 ? filters : []),
        at,
        layout,
        kind: book.file.kind,
        sheets: book.sheets.map(({ name, isHidden }) => ({ name, isHidden })),
        notices: book.notices,
      };
    },
    cells: async (at, rows, left, right) => {
      const { document } = await versionAt(at);
      return rows.map((row) => shownRow(document, at.sheet, row, left, right));
    },
    edge: asking((_, sheet, ...rest) => queries.edgeFrom(sheet, ...rest)),
    totals: asking((_, sheet, areas) => queries.totalsOf(sheet, areas)),
    find: asking(queries.nextMatch),
    choices: asking(queries.choicesIn),
    fittedWidth: asking(fittedWidth),
    copy: asking(queries.copiedRows),
    origin: async (path, cell) => (await origins(path, cell, 1))[0],
    activity: async (path) => {
      const [leases, set] = await Promise.all([workspace.locks(), origins(path, undefined, RECENT_COMMITS)]);
      const fileId = leases.length > 0 ? await workspace.fileId(path) : undefined;
      const locks = leases.flatMap(({ id: lease, holder, elements }) =>
        elements
          .map(partOfElement)
          .flatMap((named) => (named && named.fileId === fileId ? { part: named.part, holder, lease } : [])),
      );
      const lastSet = new Map(set.toReversed().map((origin) => [origin.part, origin]));
      const { person } = workspace;
      const isOthers = ({ author }: Origin): boolean => author.kind !== person.kind || author.name !== person.name;
      return { locks, recent: [...lastSet.values()].filter(isOthers) };
    },
    edit,
    type: async (at, cell, value, began, reason) => {
      const earlier = { ...at, version: began.version };
      const then = await versionAt(earlier);
      const now = await versionAt(at);
      const part = sheetFormat.partNamed(then, began.cell);
      if (!sheetFormat.partIn(now, part)) return edit(earlier, [{ op: "set", cell: began.cell, value }], reason);
      const isOvertaken =
        then.document !== now.document && [...sheetFormat.changes(then, now)].some((change) => change.part === part);
      if (!isOvertaken) return edit(at, [{ op: "set", cell, value }], reason);
      // The typing's references mean the rows as they are now, but the cell's base is what it held then.
      const unseen = await (await fileAt(at.path)).without(part, baseOf(earlier), baseOf(at));
      return edit({ ...at, version: name(at.path, unseen) }, [{ op: "set", cell, value }], reason);
    },
    saveAs: async (path, to, sheet, reason) => {
      const view = await workspace.view();
      throwUnlessLanded(await exportSheet(view, await view.resolve(path), await view.resolve(to), { sheet, reason }));
    },
    hold: async (path, part) => {
      const grant = await workspace.lock([{ path, part }], { leaseMs: LEASE_MS });
      return grant.ok ? grant.lease.id : undefined;
    },
    release: (lease) => workspace.unlock(lease),
  };
}

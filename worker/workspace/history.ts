// Reads a workspace's history: the log, the story of one file or part, and what a commit or run did.

import { BothyError } from "../errors.ts";
import type { Commit, Element } from "../ledger/change-set.ts";
import { elementOfKey, KEY, numberOfKey, PREFIX } from "../ledger/keys.ts";
import { rowOf, rowsIn } from "../ledger/records.ts";
import type { Engine } from "./engine.ts";
import { type Edit, type FileState, fileElement, partElement, pathOfElement, sameState } from "./file-state.ts";
import { looksLike, unlessRefused } from "./files.ts";
import type { PartChange } from "./format.ts";
import type { Rebased } from "./operations.ts";
import { MANY_PARTS } from "./part-operations.ts";
import { byPath, isWithin, relativeTo } from "./paths.ts";
import { type Excerpt, editsOf, type Receipt, receiptsOf, touchesScope } from "./receipts.ts";
import { transact } from "./transaction.ts";
import { hasParts, Versions } from "./versions.ts";

export interface LogOptions {
  readonly limit?: number;
  /** Only commits older than this one. */
  readonly before?: string;
}

/** The coarsest file systems keep times to two seconds. */
const COARSE_TIME_MS = 2100;
const PAGE_ROWS = 4096;

/** Every file that the ledger has ever tracked, with its latest state. */
export async function* trackedFiles({ records }: Engine): AsyncGenerator<[string, Element<FileState>]> {
  for await (const [key, bytes] of rowsIn(records.store, { prefix: `${PREFIX.element}/` }, PAGE_ROWS)) {
    yield [pathOfElement(elementOfKey(key)) as string, records.parse(key, bytes)];
  }
}

/**
 * Records the edits that were made outside to any tracked file.
 * One that has not changed since the last look is not read.
 */
export async function noticeOutsideEdits(engine: Engine): Promise<void> {
  const { host, records, files } = engine;
  if (!host.folder) return;
  await transact(engine, async (transaction) => {
    const startMs = host.clock.nowMs();
    const settledMs = ((await records.get<number>(KEY.checked)) ?? 0) - COARSE_TIME_MS;
    const suspects: string[] = [];
    for await (const [path, { value }] of trackedFiles(engine)) {
      // A file that may not be read cannot be compared, and must not keep the rest of history from being shown.
      await unlessRefused(async () => {
        const probe = await files.stat(path);
        if (looksLike(probe, value) && (probe?.changedMs ?? -Infinity) < settledMs) return;
        if (probe?.kind === "file") await files.read(path, 0, 0);
        suspects.push(path);
      });
    }
    await transaction.observe(suspects);
    await records.store.write([rowOf(KEY.checked, startMs)], { relaxed: true });
  });
}

export async function log(engine: Engine, { limit = Infinity, before }: LogOptions): Promise<Receipt[]> {
  const found: Excerpt[] = [];
  for await (const commit of engine.ledger.commits(before === undefined ? undefined : Number(before))) {
    if (found.length >= limit) break;
    if (touchesScope(engine, editsOf(commit))) found.push({ commit });
  }
  return receiptsOf(engine, found);
}

/** The commits to a file, newest first, following it back through renames. */
async function* fileHistory({ ledger }: Engine, start: string): AsyncGenerator<Excerpt, undefined> {
  let next: { path: string; version: number } | undefined = {
    path: start,
    version: (await ledger.elements([fileElement(start)]))[0]?.version ?? 0,
  };
  while (next) {
    const { path, version }: { path: string; version: number } = next;
    next = undefined;
    for await (const { commit, operation } of ledger.history(fileElement(path), version)) {
      yield { commit, path };
      if (operation.from === undefined) continue;
      next = editsOf(commit).find((edit) => fileElement(edit.path) === operation.from);
      break;
    }
  }
}

/** What a commit that records its many parts as one did to one of them, if its contents are still kept. */
async function changeAmongMany(
  versions: Versions,
  { before, after }: Edit,
  part: string,
): Promise<PartChange | undefined> {
  const [old, fresh] = await versions.openAll(before, after);
  for (const change of fresh && (old || !before) ? versions.format.changes(old, fresh) : [])
    if (change.part === part) return change;
  return undefined;
}

/** The commits to a part, newest first. One that never changed is as it was when its file was made. */
async function* partHistory(engine: Engine, path: string, label: string): AsyncGenerator<Excerpt> {
  const { ledger } = engine;
  if (!hasParts(path))
    throw new BothyError("bad-cell", `${relativeTo(engine.scope, path)} is not a sheet, so it has no cells.`);
  const { versions, version } = await transact(engine, async (transaction) => {
    const state = (await transaction.observe([path])).get(path)?.state;
    if (state?.kind !== "file")
      throw new BothyError("no-file", `There is no file at ${relativeTo(engine.scope, path)}.`);
    const opened = await Versions.of(transaction, path);
    return { versions: opened, version: await opened.open(state) };
  });
  const part = versions.format.partNamed(version, label);
  const names = [part, MANY_PARTS].map((each) => partElement(versions.fileId, each));
  const [own, many] = (await ledger.elements(names)).map((element, at) =>
    ledger.history(names[at] as string, element.version),
  );
  let next = (await own?.next())?.value;
  let nextOfMany = (await many?.next())?.value;
  let hasAny = false;
  while (next || nextOfMany) {
    const isOwn: boolean = (next?.commit.number ?? 0) >= (nextOfMany?.commit.number ?? 0);
    const commit = (isOwn ? next : nextOfMany)?.commit as Commit;
    const file = editsOf(commit).find((edit) => ((edit.after ?? edit.before)?.id ?? edit.path) === versions.fileId);
    const change = isOwn || !file ? undefined : await changeAmongMany(versions, file, part);
    if (isOwn || change) yield { commit, path: file?.path ?? path, part, change };
    hasAny ||= isOwn || change !== undefined;
    if (nextOfMany?.commit.number === commit.number) nextOfMany = (await many?.next())?.value;
    if (isOwn) next = (await own?.next())?.value;
  }
  if (hasAny || versions.format.partIn(version, part)?.value === undefined) return;
  for await (const excerpt of fileHistory(engine, path)) {
    const edit = editsOf(excerpt.commit).find((each) => each.path === excerpt.path);
    if (edit?.before || edit?.from !== undefined) continue;
    yield { ...excerpt, part };
    return;
  }
}

/** The commits to anything in a folder, newest first. */
async function* folderHistory(engine: Engine, folder: string): AsyncGenerator<Excerpt> {
  await noticeOutsideEdits(engine);
  for await (const commit of engine.ledger.commits()) {
    if (editsOf(commit).some(({ path }) => isWithin(folder, path))) yield { commit, folder };
  }
}

/** Whether it is one now or, being gone, was one last. */
async function isFolder(engine: Engine, path: string): Promise<boolean> {
  const probe = await unlessRefused(() => engine.files.stat(path));
  if (probe) return probe.kind === "folder";
  const { value: last } = await fileHistory(engine, path).next();
  return (
    last !== undefined && editsOf(last.commit).some((edit) => edit.path === path && edit.before?.kind === "folder")
  );
}

export async function why(engine: Engine, path: string, part?: string, limit = Infinity): Promise<Receipt[]> {
  const { ledger, host } = engine;
  const [tracked] = await ledger.elements([fileElement(path)]);
  if (host.folder && tracked?.version) {
    await unlessRefused(() => transact(engine, (transaction) => transaction.observe([path])));
  }
  const found: Excerpt[] = [];
  const whole = part === undefined && (await isFolder(engine, path)) ? folderHistory : fileHistory;
  for await (const excerpt of part === undefined ? whole(engine, path) : partHistory(engine, path, part)) {
    if (found.push(excerpt) >= limit) break;
  }
  return receiptsOf(engine, found);
}

/** The commit with this id, or else the commits of the run with this id, oldest first. */
export async function commitsOf({ ledger, records }: Engine, id: string): Promise<Commit[]> {
  const ofRun = (await records.store.keys({ prefix: KEY.runCommits(id) })).map(numberOfKey);
  const numbers = ofRun.length === 0 && /^\d{1,9}$/.test(id) ? [Number(id)] : ofRun;
  const commits = await Promise.all(numbers.map((number) => ledger.commit(number)));
  return commits.filter((commit) => commit !== undefined);
}

export function unknownId(id: string): BothyError {
  return new BothyError("not-in-history", `No commit or run called ${id} has changed anything here.`);
}

/** From each file as the first of these commits found it, to as the last left it. */
export function netEdits(commits: readonly Commit[]): Rebased[] {
  const net = new Map<string, Rebased>();
  for (const edit of commits.flatMap(editsOf)) {
    const first = net.get(edit.path);
    net.set(edit.path, first ? { ...first, after: edit.after, from: edit.after && (edit.from ?? first.from) } : edit);
  }
  const hasChanged = ({ before, after }: Rebased): boolean =>
    !sameState(before, after) || (commits.length === 1 && after !== undefined);
  const edits = [...net.values()].filter(hasChanged);
  const sources = new Set(edits.filter(({ before }) => before).map(({ path }) => path));
  return edits.map((edit) => (sources.has(edit.from ?? "") ? edit : { ...edit, from: undefined })).sort(byPath);
}

// Moves a whole workspace, with its history, between folders, browsers and devices.

import { randomHex } from "../../core/bytes.ts";
import type { Chunks } from "../../ledger/blobs.ts";
import type { Author, Operation } from "../../ledger/change-set.ts";
import { KEY, PREFIX } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { MemoryStore } from "../../ledger/memory-store.ts";
import { migrate } from "../../ledger/migrate.ts";
import { Records, rowOf, rowsIn } from "../../ledger/records.ts";
import type { Row } from "../../ports/store.ts";
import { Contents, isSecretState, staysOnDevice } from "../contents.ts";
import type { Engine } from "../engine.ts";
import { type Edit, type FileState, fileElement, MODE_BITS, sameState } from "../file-state.ts";
import { fitToTree } from "../fit.ts";
import { trackedFiles } from "../history.ts";
import { FolderLanding } from "../landing.ts";
import type { Rebased } from "../operations.ts";
import { cacheFolderOf, gitFolderOf, isSecret } from "../path-kinds.ts";
import { checkPath, joinPath } from "../paths.ts";
import { allProposals } from "../proposals.ts";
import { editsOf } from "../receipts.ts";
import type { Transaction } from "../transaction.ts";
import { verify } from "../verify.ts";
import { type ArchiveRow, archiveOf, badArchive, rowsOfArchive } from "./archive-format.ts";
import { digestOfChunk } from "./collect.ts";

export interface Exported {
  readonly files: number;
  readonly commits: number;
  /** Secret files, Git folders, dependency folders, and Git-ignored files that Bothy never touched. */
  readonly leftOut: readonly string[];
}

/** Rows that mean the same on any device. What a run read, locks and the device's key do not. */
const PORTABLE = [
  KEY.format,
  KEY.retainedFrom,
  KEY.retentionDays,
  PREFIX.commit,
  PREFIX.element,
  PREFIX.run,
  PREFIX.undone,
  PREFIX.answer,
  PREFIX.identities,
  PREFIX.proposal,
  PREFIX.gathering,
  PREFIX.log,
  PREFIX.logName,
];
/** Only in an archive: each file as it is now, tracked or not. */
const FILE = "file/";
const BATCH_BYTES = 16 * 2 ** 20;

/** The stored contents that a commit or a proposal names, and that may leave the device. */
async function portableContents(engine: Engine): Promise<Set<string>> {
  const named = new Set<string>();
  const note = ({ path, before, after }: Edit): void => {
    for (const state of [before, after]) if (state?.digest && !staysOnDevice(path, state)) named.add(state.digest);
  };
  for await (const commit of engine.ledger.commits()) editsOf(commit).forEach(note);
  for (const { edits } of await allProposals(engine)) edits.forEach(note);
  const digests = [...named];
  const isStored = await engine.blobs.has(digests);
  return new Set(digests.filter((_, index) => isStored[index]));
}

export async function exportArchive(
  transaction: Transaction,
  write: (chunk: Uint8Array) => Promise<void> | void,
): Promise<Exported> {
  const { engine, ignored } = transaction;
  const { records, files, ledger } = engine;
  const leftOut: string[] = [];
  const written = await portableContents(engine);
  let fileCount = 0;

  async function* filesIn(folder: string): AsyncGenerator<ArchiveRow> {
    for (const { name, kind } of await files.list(folder)) {
      const path = joinPath(folder, name);
      const isTracked = (await ledger.elements([fileElement(path)]))[0]?.value !== undefined;
      const isDerived =
        !isTracked && (cacheFolderOf(path) ?? (await ignored.groupOf(path, kind === "folder"))) !== undefined;
      if (isDerived || gitFolderOf(path) !== undefined || (kind !== "folder" && isSecret(path))) {
        leftOut.push(path);
        continue;
      }
      const contents = new Contents(engine);
      const state = await contents.capture(path, await files.stat(path));
      if (!state || isSecretState(state)) continue;
      yield rowOf(FILE + path, state) as ArchiveRow;
      if (kind === "folder") yield* filesIn(path);
      else fileCount++;
      if (!state.digest || written.has(state.digest)) continue;
      written.add(state.digest);
      let index = 0;
      for await (const chunk of contents.chunks(state)) yield [KEY.chunk(state.digest, index++), chunk];
    }
  }

  async function* rows(): AsyncGenerator<ArchiveRow> {
    for (const prefix of PORTABLE) yield* rowsIn(records.store, { prefix });
    for await (const row of rowsIn(records.store, { prefix: PREFIX.blob }, 32)) {
      if (written.has(digestOfChunk(row[0]))) yield row;
    }
    yield* filesIn("");
  }

  for await (const chunk of archiveOf(rows(), engine.core.createSha256())) await write(chunk);
  return { files: fileCount, commits: await ledger.head(), leftOut };
}

/** Contents go straight to the store, where they mean nothing yet. All else waits in memory to be checked. */
async function unpack(engine: Engine, archive: Chunks): Promise<Records> {
  const waiting = new MemoryStore();
  let chunks: Row[] = [];
  let sizeBytes: number = 0;
  for await (const row of rowsOfArchive(archive, engine.core.createSha256())) {
    const [key, value] = row;
    if (key.startsWith(PREFIX.blob)) {
      chunks.push(row);
      sizeBytes += value.length;
      if (sizeBytes < BATCH_BYTES) continue;
      await engine.records.store.write(chunks, { relaxed: true });
      [chunks, sizeBytes] = [[], 0];
    } else if ([FILE, ...PORTABLE].some((prefix) => key.startsWith(prefix))) await waiting.write([row]);
  }
  await engine.records.store.write(chunks, { relaxed: true });
  await waiting.write([rowOf(KEY.imported, true)]);
  const records = new Records(waiting, engine.core);
  await migrate(records);
  const [problem] = (
    await verify({ ...engine, records, ledger: new Ledger(records, engine.host.core, engine.host.clock) })
  ).problems;
  if (problem) throw badArchive(problem);
  return records;
}

export async function importArchive(
  transaction: Transaction,
  archive: Chunks,
  author: Author,
): Promise<Pick<Exported, "files" | "commits">> {
  const { engine, contents } = transaction;
  const { records, ledger, files, host } = engine;
  const hasRecords = async (prefix: string): Promise<boolean> =>
    (await records.store.keys({ prefix, limit: 1 })).length > 0;
  const isUsed = await Promise.all([PREFIX.commit, PREFIX.proposal, PREFIX.log].map(hasRecords));
  if (isUsed.includes(true) || (await files.list("")).length > 0) throw badArchive("this workspace is not empty.");

  const clearContents = async (): Promise<void> => {
    await records.store.write((await records.store.keys({ prefix: PREFIX.blob })).map((key) => [key, undefined]));
  };
  await clearContents();
  const unpacked = await unpack(engine, archive).catch(async (error: unknown) => {
    await clearContents();
    throw error;
  });
  const listed = (await unpacked.scan<FileState>({ prefix: FILE })).map(
    ([key, state]): Rebased => ({
      path: checkPath(key.slice(FILE.length)),
      version: 0,
      after: { ...state, mode: state.mode & MODE_BITS },
    }),
  );
  const { edits, obstacles } = await fitToTree(transaction, files, listed);
  for (const { message } of obstacles.values()) throw badArchive(message);
  const history = (await unpacked.store.scan({ prefix: "" })).filter(([key]) => !key.startsWith(FILE));
  const rows = [...history, rowOf(KEY.generation, randomHex(8))];

  if (host.folder) {
    const operations = edits.map(
      ({ path, after }) => ({ element: fileElement(path), base: 0, after }) as unknown as Operation,
    );
    const landing = new FolderLanding(engine, contents, operations);
    try {
      await transaction.write([...rows, await landing.stage({ operations })]);
    } catch (error) {
      await FolderLanding.recover(engine, contents);
      throw error;
    }
    await landing.finish();
  } else await transaction.write(rows);
  const commits = await ledger.head();
  await reconcile(transaction, edits, author);
  return { files: edits.filter(({ after }) => after?.kind !== "folder").length, commits };
}

/** Records that the files which were left out are gone and, where there is no folder, that the untracked are there. */
async function reconcile(transaction: Transaction, listed: readonly Edit[], author: Author): Promise<void> {
  const { engine } = transaction;
  const wanted = new Map(listed.map(({ path, after }) => [path, after]));
  const edits: Rebased[] = [];
  for await (const [path, { version, value }] of trackedFiles(engine)) {
    if (!sameState(value, wanted.get(path))) edits.push({ path, version, before: value, after: wanted.get(path) });
    wanted.delete(path);
  }
  if (!engine.host.folder) for (const [path, after] of wanted) edits.push({ path, version: 0, after });
  if (edits.length === 0) return;
  await transaction.commit(
    edits,
    { author, reason: "Import an archive", via: "import", standing: { mayWrite: true } },
    false,
  );
}

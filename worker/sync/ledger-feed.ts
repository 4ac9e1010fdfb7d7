// The feed of a workspace whose ledger has every file, as a room's does.

import { toText } from "../core/bytes.ts";
import type { Commit } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import type { Engine } from "../workspace/engine.ts";
import { type FileState, fileElement, pathOfElement } from "../workspace/file-state.ts";
import { trackedFiles } from "../workspace/history.ts";
import { type InlineContents, isSyncable, type News, portable, SMALL_SHEET_BYTES, type SyncEntry } from "./protocol.ts";
import type { Feed } from "./source.ts";

/** Further behind than this, a snapshot is the shorter way. */
const MAX_REPLAYED_COMMITS = 5000;
/** Small contents go with the news, which saves each member a round trip. */
const MAX_INLINE_BYTES = 64 * 1024;
const MAX_ALL_INLINE_BYTES = 256 * 1024;

async function smallContents({ records }: Engine, entries: readonly SyncEntry[]): Promise<InlineContents> {
  const digests: string[] = [];
  let leftBytes = MAX_ALL_INLINE_BYTES;
  for (const { state, recipes } of entries) {
    if (recipes && (state?.sizeBytes ?? 0) > SMALL_SHEET_BYTES) continue;
    if (!state?.digest || state.sizeBytes > Math.min(MAX_INLINE_BYTES, leftBytes)) continue;
    digests.push(state.digest);
    leftBytes -= state.sizeBytes;
  }
  const found = await records.store.get(digests.map((digest) => KEY.chunk(digest, 0)));
  return Object.fromEntries(digests.flatMap((digest, index) => (found[index] ? [[digest, found[index]]] : [])));
}

export function ledgerFeed(engine: Engine): Feed {
  const { ledger, records, recipes } = engine;
  const generationNow = async (): Promise<string> =>
    toText((await records.store.get([KEY.generation]))[0] ?? new Uint8Array());

  /** It is read while commits go on. Those are after `head`, so they will be told again. */
  const snapshot = async (generation: string): Promise<News> => {
    const head = await ledger.head();
    const entries: SyncEntry[] = [];
    for await (const [path, { version, value }] of trackedFiles(engine)) {
      if (value && isSyncable(path, value.kind)) entries.push({ path, version, state: portable(value) });
    }
    return { generation, head, entries };
  };

  return {
    since: async (cursor) => {
      const [generation, head] = await Promise.all([generationNow(), ledger.head()]);
      const from = cursor?.generation === generation ? cursor.head : -Infinity;
      if (head < from || head - from > MAX_REPLAYED_COMMITS) return snapshot(generation);
      const keys = Array.from({ length: head - from }, (_, index) => KEY.commit(from + 1 + index));
      const rows = await records.store.get(keys);
      const latest = new Map<string, SyncEntry>();
      const firstDigests = new Map<string, string | undefined>();
      let commit: Commit | undefined;
      for (const [index, key] of keys.entries()) {
        commit = ledger.parseCommit(key, rows[index] as Uint8Array);
        for (const { element, before, after } of commit.operations) {
          const path = pathOfElement(element);
          if (path === undefined || !isSyncable(path, ((after ?? before) as unknown as FileState)?.kind)) continue;
          if (!latest.has(path)) firstDigests.set(path, (before as unknown as FileState)?.digest);
          latest.set(path, { path, version: commit.number, state: portable(after as unknown as FileState) });
        }
      }
      const entries = Array.from(latest.values(), (entry) => ({
        ...entry,
        recipes: recipes.leadingTo(entry.state?.digest, firstDigests.get(entry.path)),
      }));
      const { author, reason } = rows.length === 1 ? (commit as Commit) : ({} as Partial<Commit>);
      return { generation, from, head, entries, author, reason, contents: await smallContents(engine, entries) };
    },
    entriesAt: async (paths) => ({
      generation: await generationNow(),
      entries: (await ledger.elements<FileState>(paths.map(fileElement))).map(({ version, value }, index) => ({
        path: paths[index] as string,
        version,
        state: portable(value),
        recipes: recipes.leadingTo(value?.digest),
      })),
    }),
  };
}

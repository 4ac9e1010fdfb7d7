// A workspace's history, narrowed as a timeline asks for it.

import type { Author } from "../ledger/change-set.ts";
import type { Diff } from "../workspace/preview.ts";
import type { Receipt } from "../workspace/receipts.ts";
import type { Undone } from "../workspace/undo.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface HistoryFilter {
  /** A file or a folder. With it may go one line, from 1, or one part, such as a cell. */
  readonly path?: string;
  readonly line?: number;
  readonly part?: string;
  readonly author?: Pick<Author, "kind" | "name">;
  readonly run?: string;
}

/** It names only the first of its changes, since an import may have very many. */
export interface ListedReceipt extends Receipt {
  readonly changeCount: number;
}

export interface AppHistory {
  /** Newest first. */
  log(limit: number, filter?: HistoryFilter): Promise<ListedReceipt[]>;
  /** `id` is a commit's or a run's. With a path, only what it did there. */
  diff(id: string, path?: string): Promise<Diff>;
  undo(id: string): Promise<Undone>;
}

const PAGE_COMMITS = 200;
const MAX_LISTED_CHANGES = 10;

export function appHistory(workspace: Workspace): AppHistory {
  async function* candidates({ path, line, part, run }: HistoryFilter, limit: number): AsyncGenerator<Receipt> {
    if (path !== undefined) return yield* await (line ? workspace.whyLine(path, line) : workspace.why(path, part));
    if (run !== undefined) return yield* (await workspace.receipts(run)).toReversed();
    const size = Math.min(limit, PAGE_COMMITS);
    for (let page = await workspace.log({ limit: size }); page.length > 0; ) {
      yield* page;
      page = await workspace.log({ limit: size, before: page.at(-1)?.id });
    }
  }
  return {
    log: async (limit, filter = {}) => {
      const { author, run } = filter;
      const found: ListedReceipt[] = [];
      for await (const receipt of candidates(filter, limit)) {
        if (author && (author.kind !== receipt.author.kind || author.name !== receipt.author.name)) continue;
        if (run !== undefined && run !== receipt.run) continue;
        const { changes } = receipt;
        const listed = { ...receipt, changes: changes.slice(0, MAX_LISTED_CHANGES), changeCount: changes.length };
        if (found.push(listed) === limit) break;
      }
      return found;
    },
    diff: async (id, path) => {
      const diff = await workspace.diff(id);
      const files = diff.files.filter((file) => file.path === path);
      return files.length > 0 ? { files, groups: [] } : diff;
    },
    undo: (id) => workspace.undo(id),
  };
}

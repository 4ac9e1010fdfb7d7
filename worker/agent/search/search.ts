// One search: walks the folders here, while the host's threads read and match the files.

import { readTexts } from "../../workspace/read-texts.ts";
import { untilAborted } from "../lazy-machine.ts";
import type { ToolContext } from "../tool.ts";
import { type Batch, type Findings, MAX_SCANNED_BYTES } from "./scan.ts";
import { ON_THIS_THREAD } from "./scanners.ts";
import { type Scope, walk } from "./walk.ts";

const BATCH_FILES = 256;
const MAX_BATCHES_AHEAD = 32;
const MAX_BATCH_MS = 20_000;
const TOO_SLOW = "The search was stopped as too slow. Avoid repeats within repeats, such as (a+)+, or narrow it.";

/** Nobody writes these, and their matches would crowd out the source. */
const GENERATED =
  /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$|\.(?:lockb?|min\.(?:js|css)|(?:js|css)\.map)$/;

export type Query = Pick<Batch, "expression" | "isFilesOnly" | "maxMatches">;

async function* batchesOf(query: Query, scope: Scope, context: ToolContext, unread: string[]): AsyncGenerator<Batch> {
  const { view, host } = context;
  const disk = host.scanners?.readsFolders ? await view.onDisk() : undefined;
  const named = await view.resolve(scope.path ?? "");
  let waiting: string[] = [];
  let areOnDisk = false;
  async function* flush(): AsyncGenerator<Batch> {
    const paths = waiting;
    waiting = [];
    if (areOnDisk) return yield { ...query, location: disk?.location, paths, given: new Map() };
    const left = new Set(paths);
    for await (const given of readTexts(view.peek, paths, MAX_SCANNED_BYTES)) {
      for (const path of given.keys()) left.delete(path);
      yield { ...query, paths: [...given.keys()], given };
    }
    unread.push(...left);
  }
  for await (const found of walk(scope, context)) {
    for (const { path, kind } of found) {
      if (kind !== "file") continue;
      if (!view.mayRead(path) || (path !== named && GENERATED.test(path))) {
        unread.push(path);
        continue;
      }
      const isOnDisk = disk?.has(path) ?? false;
      if (isOnDisk !== areOnDisk || waiting.length === BATCH_FILES) yield* flush();
      areOnDisk = isOnDisk;
      waiting.push(path);
    }
  }
  yield* flush();
}

/** Matches come in the order of the walk, however the threads finish. */
export async function searchFiles(query: Query, scope: Scope, context: ToolContext): Promise<Findings> {
  const scanner = (context.host.scanners ?? ON_THIS_THREAD).open();
  const all: Findings = { matches: [], unread: [] };
  const ahead: Promise<Findings>[] = [];
  const isFull = (): boolean => all.matches.length >= query.maxMatches;
  const collect = async (next: Promise<Findings>): Promise<void> => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const tooSlow = new Promise<never>((_, reject) => {
      timer = setTimeout(reject, MAX_BATCH_MS, new Error(TOO_SLOW));
    });
    const findings = await untilAborted(Promise.race([next, tooSlow]), context.signal).finally(() =>
      clearTimeout(timer),
    );
    all.matches.push(...findings.matches);
    all.unread.push(...findings.unread);
  };
  try {
    for await (const batch of batchesOf(query, scope, context, all.unread)) {
      const findings = scanner.scan(batch);
      // Its failure is heard when its turn comes, if it does.
      findings.catch(() => {});
      if (ahead.push(findings) > MAX_BATCHES_AHEAD) await collect(ahead.shift() as Promise<Findings>);
      if (isFull()) break;
    }
    for (const findings of ahead) if (!isFull()) await collect(findings);
    return { matches: all.matches.slice(0, query.maxMatches), unread: all.unread.sort() };
  } finally {
    scanner.close();
  }
}

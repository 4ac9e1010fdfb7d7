// The diff of versions that come from elsewhere, such as Git. No file is summarised or called protected.

import { toText } from "../core/bytes.ts";
import { Contents } from "./contents.ts";
import type { Engine } from "./engine.ts";
import { type FileState, linkState } from "./file-state.ts";
import { checkPath, joinPath } from "./paths.ts";
import { DEFAULT_LIMITS, type Diff, type FileDiff, previewOf } from "./preview.ts";

export interface ComparedFile {
  /** For one that is too large to compare, only its size and a name for its content. */
  readonly content: Uint8Array | Pick<FileState, "sizeBytes" | "digest">;
  readonly mode: number;
  /** Its content is then where it points. */
  readonly isLink?: boolean;
}

export interface Compared {
  readonly path: string;
  readonly before?: ComparedFile;
  readonly after?: ComparedFile;
}

async function stateOf(contents: Contents, path: string, file?: ComparedFile): Promise<FileState | undefined> {
  if (!file) return undefined;
  const { content, mode, isLink } = file;
  if ("sizeBytes" in content) return { kind: "file", mode, mtimeMs: 0, ...content };
  return isLink ? linkState(toText(content), 0) : contents.hold(path, content, { mode, mtimeMs: 0 });
}

/** It holds the contents of one pair at a time. */
export async function comparePairs(
  engine: Engine,
  pairs: AsyncIterable<Compared>,
  limits = DEFAULT_LIMITS,
): Promise<Diff> {
  const ignored = { groupOf: async (): Promise<undefined> => undefined };
  const files: FileDiff[] = [];
  let { maxLines } = limits;
  for await (const pair of pairs) {
    const contents = new Contents(engine);
    const path = joinPath(engine.scope, checkPath(pair.path));
    const [before, after] = [await stateOf(contents, path, pair.before), await stateOf(contents, path, pair.after)];
    const diff = await previewOf({ engine, contents, ignored }, [{ path, version: 0, before, after }], {
      ...limits,
      maxLines,
    });
    for (const file of diff.files) {
      files.push({ ...file, protected: undefined });
      for (const { lines } of file.hunks) maxLines -= lines.length;
    }
  }
  return { files, groups: [] };
}

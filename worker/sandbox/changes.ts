// Turns the paths that a guest touched, each as it was and as it is, into changes that apply in order.

import { BothyError } from "../errors.ts";
import type { Entry, Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";

export interface Touched {
  readonly path: string;
  readonly before: Entry["kind"] | undefined;
  readonly now: Entry["kind"] | undefined;
  readonly mode: number;
  readonly mtimeMs: number;
  readonly sizeBytes: number;
  /** True when the guest set the mode or the time. */
  readonly hasNewAttributes: boolean;
  /** A link's target; for a file whose bytes the guest left alone, the path at which the tree has them. */
  readonly origin: string | undefined;
  /** The bytes of any other file. */
  readonly content: Uint8Array;
}

/** Holes and hard links cost the guest nothing, so its memory limit does not bound this. */
export const MAX_CONTENT_BYTES = 4 * 2 ** 30;
const MAX_FILE_BYTES = 2 ** 31 - 1;

export const tooMuch = (what = "wrote more than 4 GiB of files"): BothyError =>
  new BothyError("too-large", `The command ${what}, so none of its changes were kept.`);

function* selfAndAncestors(path: string): Generator<string> {
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) yield path.slice(0, end);
}

/** At the `outdated` paths, the tree no longer has what was there before. */
export async function toChanges(
  touched: readonly Touched[],
  tree: Tree,
  outdated?: ReadonlySet<string>,
): Promise<FileChange[]> {
  const sorted = touched.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const replaced = new Set(sorted.filter(({ before, now }) => before && now && before !== now).map(({ path }) => path));
  // What stands where something of another kind must go is removed first. Other removals come last, after any rename.
  const isInTheWay = (path: string): boolean =>
    replaced.size > 0 && [...selfAndAncestors(path)].some((part) => replaced.has(part));
  const gone = sorted.filter(({ before, now }) => before && before !== now).map(({ path }) => path);
  const early = gone.filter(isInTheWay);
  const late = new Set(gone.filter((path) => !isInTheWay(path)));

  const made: FileChange[] = [];
  let heldBytes = touched.reduce((sum, { content }) => sum + content.length, 0);
  for (const { path, before, now, mode, mtimeMs, sizeBytes, hasNewAttributes, origin, content } of sorted) {
    const attributes = { mode, mtimeMs };
    if (now === "folder") {
      if (before !== "folder") made.push({ op: "folder", path, ...attributes });
      else if (hasNewAttributes) made.push({ op: "attributes", path, ...attributes });
    } else if (now === "link") {
      made.push({ op: "link", path, target: origin ?? "" });
    } else if (now === "file") {
      if (origin === undefined) {
        made.push({ op: "write", path, content, ...attributes });
      } else if (!outdated?.has(origin) && (origin === path || (before === undefined && late.delete(origin)))) {
        if (origin !== path) made.push({ op: "rename", path, from: origin });
        if (hasNewAttributes) made.push({ op: "attributes", path, ...attributes });
      } else {
        heldBytes += sizeBytes;
        if (sizeBytes > MAX_FILE_BYTES) throw tooMuch(`moved a file of over 2 GiB onto ${path}`);
        if (heldBytes > MAX_CONTENT_BYTES) throw tooMuch();
        made.push({ op: "write", path, content: await tree.read(origin, 0, sizeBytes), ...attributes });
      }
    }
  }
  const removals = (paths: readonly string[]): FileChange[] =>
    paths.toReversed().map((path) => ({ op: "remove", path }));
  return [...removals(early), ...made, ...removals([...late])];
}

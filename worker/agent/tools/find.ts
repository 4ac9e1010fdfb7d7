// The tools that look through many files. They pass over what Git ignores, and over dependency folders.

import picomatch from "picomatch";
import { z } from "zod";
import { toText } from "../../core/bytes.ts";
import type { Entry } from "../../ports/tree.ts";
import { IgnoredFiles } from "../../workspace/ignored.ts";
import { cacheFolderOf, isSecret } from "../../workspace/path-kinds.ts";
import { joinPath, nameOf, relativeTo } from "../../workspace/paths.ts";
import { isBinary } from "../../workspace/rebase.ts";
import { defineTool, named, type ToolContext } from "../tool.ts";
import { MAX_FILE_BYTES } from "./files.ts";

const MAX_LISTED = 500;
const MAX_MATCHES = 200;
const MAX_LINE_CHARACTERS = 240;
const MAX_BUSY_MS = 100;

const scope = {
  path: z.string().nullish().describe("A folder or file; by default the whole workspace"),
  glob: z.string().nullish().describe("Only files that match, such as *.py or src/**/*.ts"),
};

interface Found {
  readonly path: string;
  readonly kind: Entry["kind"];
}

/** Shallow entries come first, so a list that is cut short still shows the workspace's outline. */
async function* walk(
  { view, signal }: ToolContext,
  typed: string | null | undefined,
  glob: string | null | undefined,
): AsyncGenerator<Found> {
  const root = await view.resolve(typed ?? "");
  const entry = await view.stat(root);
  if (!entry) throw new Error(`${typed} does not exist.`);
  if (entry.kind !== "folder") return yield { path: root, kind: entry.kind };

  const isMatch = picomatch(glob || "**", { dot: true });
  const fits = (path: string): boolean => !glob || [nameOf(path), relativeTo(root, path), path].some((p) => isMatch(p));
  const ignored = new IgnoredFiles(view.peek);
  const isPassedOver = async (path: string, isFolder: boolean): Promise<boolean> =>
    (cacheFolderOf(path) ?? (await ignored.groupOf(path, isFolder))) !== undefined;
  // Naming an ignored folder is asking to see inside it.
  const showsAll = await isPassedOver(root, true);
  const folders = [root];
  let restedAtMs = Date.now();
  for (const folder of folders) {
    // A folder on disk answers at once, so without a rest nothing could stop a long search.
    if (Date.now() - restedAtMs > MAX_BUSY_MS) {
      await new Promise((resolve) => setTimeout(resolve));
      restedAtMs = Date.now();
    }
    signal.throwIfAborted();
    for (const { name, kind } of (await view.list(folder)).toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = joinPath(folder, name);
      const isWanted = kind === "folder" || fits(path);
      if (!isWanted || (!showsAll && (await isPassedOver(path, kind === "folder")))) continue;
      if (kind === "folder") folders.push(path);
      if (kind !== "folder" || !glob) yield { path, kind };
    }
  }
}

export const listFiles = defineTool({
  name: "list_files",
  isReadOnly: true,
  description: "List files and folders at any depth, leaving out those that Git ignores.",
  schema: z.object(scope),
  execute: async ({ path: typed, glob }, context) => {
    const paths: string[] = [];
    for await (const { path, kind } of walk(context, typed, glob)) {
      if (paths.length === MAX_LISTED) {
        return { text: `${paths.sort().join("\n")}\n[Only the ${MAX_LISTED} shallowest. Narrow it by path or glob.]` };
      }
      paths.push(kind === "folder" ? `${path}/` : path);
    }
    return { text: paths.sort().join("\n") || "No files." };
  },
});

function compile(pattern: string): RegExp {
  const ignoresCase = pattern.startsWith("(?i)");
  try {
    return new RegExp(ignoresCase ? pattern.slice(4) : pattern, ignoresCase ? "mi" : "m");
  } catch (error) {
    throw new Error(`${(error as Error).message}. Put a backslash before a character that is meant as itself.`);
  }
}

/** Of a long line, the part around the match. */
function around(line: string, at: number): string {
  const start = line.length > MAX_LINE_CHARACTERS ? Math.max(at - MAX_LINE_CHARACTERS / 4, 0) : 0;
  const end = start + MAX_LINE_CHARACTERS;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}

export const search = defineTool({
  name: "search",
  isReadOnly: true,
  description: "Find the lines of text files that match a regular expression, as path:line:text.",
  schema: z.object({
    pattern: z.string().min(1).describe("A JavaScript regular expression. Start it with (?i) to ignore case"),
    ...scope,
    files_only: z.boolean().nullish().describe("Give only the path of each file that matches"),
  }),
  execute: async ({ pattern, path: typed, glob, files_only }, context) => {
    const expression = compile(pattern);
    const { view } = context;
    const matches: string[] = [];
    const unread: string[] = [];
    for await (const { path, kind } of walk(context, typed, glob)) {
      if (kind !== "file") continue;
      let bytes: Uint8Array | undefined;
      try {
        bytes = isSecret(path) ? undefined : await view.peek.read(path, 0, MAX_FILE_BYTES);
      } catch {
        // It is named below, with the secret ones.
      }
      if (!bytes) {
        unread.push(path);
        continue;
      }
      const text = isBinary(bytes) ? "" : toText(bytes).replace(/^\ufeff/, "");
      if (text === "" && isBinary(bytes)) unread.push(path);
      else if (bytes.length === MAX_FILE_BYTES) unread.push(`the end of ${path}`);
      if (text === "" || !expression.test(text)) continue;
      for (const [index, line] of text.split(/\r?\n/).entries()) {
        const at = line.search(expression);
        if (at < 0) continue;
        if (matches.push(files_only ? path : `${path}:${index + 1}:${around(line, at)}`) === MAX_MATCHES) {
          return { text: `${matches.join("\n")}\n[Only the first ${MAX_MATCHES} matches. Narrow the search.]` };
        }
        if (files_only) break;
      }
    }
    const remark = unread.length > 0 ? `\n[Not searched, being secret, not text or too large: ${named(unread)}.]` : "";
    return { text: (matches.join("\n") || "No matches.") + remark };
  },
});

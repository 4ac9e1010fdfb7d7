// Brings files, folders and zips into a workspace, and packs a folder as a zip. Git's metadata goes neither way.

import { strToU8, unzipSync, type Zippable, zipSync } from "fflate";
import { isUtf8 } from "../agent/tools/text.ts";
import { toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { gitFolderOf, isSecret } from "../workspace/path-kinds.ts";
import { checkPath, joinPath, relativeTo } from "../workspace/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { landOrThrow } from "./files.ts";
import { walk } from "./walk.ts";

export interface IncomingFile {
  /** One that ends in `/` is a folder. */
  readonly path: string;
  readonly bytes: Uint8Array;
}

export interface ImportOptions {
  readonly folder: string;
  readonly reason: string;
  /** Each file is a zip, whose contents are what is wanted. */
  readonly unzips?: boolean;
  /** What to do with a file that is already there. Left out, nothing is imported while there is any. */
  readonly existing?: "replace" | "keep";
}

export type Imported = { readonly added: number; readonly leftOut: number } | { readonly existing: readonly string[] };

export interface AppTransfers {
  /** All of it lands in one commit, or none does. */
  import(files: readonly IncomingFile[], options: ImportOptions): Promise<Imported>;
  /** `leftOut` names the secret files and the links, which a zip does not get. */
  zip(folder: string): Promise<{ bytes: Uint8Array; leftOut: string[] }>;
}

const MAX_TOTAL_BYTES = 2 ** 30;
const MAX_FILES = 200_000;
/** A zip's plain directory counts its entries in 16 bits. */
const MAX_ZIPPED_FILES = 65_535;
const ARCHIVER_LITTER = /(^|\/)(__MACOSX(\/|$)|\.DS_Store$)/;
const UNIX = 3;
const REGULAR_FILE = 0o100000;
const EARLIEST_ZIP_TIME_MS = Date.UTC(1980, 0, 2);

const isMetadata = (path: string): boolean => gitFolderOf(path) !== undefined || ARCHIVER_LITTER.test(path);

/** A browser is told no modes, and a project's scripts should run. */
const isScript = (bytes: Uint8Array): boolean => toText(bytes.subarray(0, 2)) === "#!";

/** macOS writes names in UTF-8 without saying so, and old Windows tools separate them with backslashes. */
function pathInZip(name: string): string {
  const bytes = /[\u0100-\uffff]/.test(name) ? undefined : strToU8(name, true);
  return (bytes && isUtf8(bytes) ? toText(bytes) : name).replaceAll("\\", "/").replace(/^(\.\/)+/, "");
}

function unzip({ path, bytes }: IncomingFile): IncomingFile[] {
  let totalBytes = 0;
  let count = 0;
  try {
    // The sizes are added up first, so that a small zip of something huge is refused before any of it is unpacked.
    unzipSync(bytes, {
      filter: ({ originalSize }) => {
        totalBytes += originalSize;
        count++;
        return false;
      },
    });
    if (totalBytes <= MAX_TOTAL_BYTES && count <= MAX_FILES) {
      return Object.entries(unzipSync(bytes)).map(([name, content]) => ({ path: pathInZip(name), bytes: content }));
    }
  } catch (cause) {
    throw new BothyError("bad-zip", `${path} is not a zip, is damaged, or needs a password.`, { cause });
  }
  throw new BothyError("too-large", `${path} holds over 1 GiB, or over 200,000 files.`);
}

/** A zip's flag for a password is in the header of its first entry. */
const isEncrypted = ({ bytes }: IncomingFile): boolean =>
  toText(bytes.subarray(0, 4)) === "PK\x03\x04" && Boolean((bytes[6] ?? 0) & 1);

export function appTransfers(workspace: Workspace): AppTransfers {
  return {
    import: async (files, { folder, reason, unzips, existing }) => {
      const locked = unzips && files.find(isEncrypted);
      if (locked) throw new BothyError("bad-zip", `${locked.path} needs a password.`);
      const all = (unzips ? files.flatMap(unzip) : files).filter(({ path }) => path !== "");
      const wanted = all.filter(({ path }) => !isMetadata(path));
      const view = await workspace.view();
      const there = new Set((await walk(view, folder)).map(({ path }) => path));
      const changes = wanted.map(({ path: given, bytes }): FileChange => {
        const path = joinPath(folder, checkPath(given.replace(/\/$/, "")));
        if (given.endsWith("/")) return { op: "folder", path };
        return { op: "write", path, content: bytes, mode: isScript(bytes) && !there.has(path) ? 0o755 : undefined };
      });
      const clashes = changes.filter(({ op, path }) => op === "write" && there.has(path)).map(({ path }) => path);
      if (clashes.length > 0 && !existing) return { existing: clashes };
      const chosen = changes.filter(({ op, path }) => !there.has(path) || (op === "write" && existing === "replace"));
      await landOrThrow(view, chosen, reason);
      return { added: chosen.filter(({ op }) => op === "write").length, leftOut: all.length - wanted.length };
    },
    zip: async (folder) => {
      const { peek } = await workspace.view();
      const found = await walk(peek, folder, (path) => !isMetadata(path));
      const tooLarge = new BothyError("too-large", "The zip would hold over 1 GiB, or over 65,535 files.");
      if (found.length > MAX_ZIPPED_FILES) throw tooLarge;
      const entries: Zippable = Object.create(null);
      const leftOut: string[] = [];
      let totalBytes = 0;
      for (const { path, kind } of found) {
        const entry = await peek.stat(path);
        if (!entry) continue;
        const name = relativeTo(folder, path);
        if (kind === "folder") entries[`${name}/`] = new Uint8Array();
        else if (kind === "link" || isSecret(path)) leftOut.push(path);
        else {
          totalBytes += entry.sizeBytes;
          if (totalBytes > MAX_TOTAL_BYTES) throw tooLarge;
          const mtime = Math.max(entry.mtimeMs, EARLIEST_ZIP_TIME_MS);
          const attrs = (REGULAR_FILE | entry.mode) * 2 ** 16;
          entries[name] = [await peek.read(path, 0, entry.sizeBytes), { os: UNIX, attrs, mtime }];
        }
      }
      return { bytes: zipSync(entries), leftOut };
    },
  };
}

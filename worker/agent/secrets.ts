// Keeps the values in secret files, and tokens of well-known shapes, out of what a model is sent. An agent cannot
// read those files, but their values get copied into logs, tests and source.

import { toText } from "../core/bytes.ts";
import type { FolderEntry } from "../ports/folder.ts";
import type { Awaitable, ListedEntry, Tree } from "../ports/tree.ts";
import { unlessRefused } from "../workspace/files.ts";
import { cacheFolderOf, gitFolderOf, isSecret, isTemplate } from "../workspace/path-kinds.ts";
import { joinPath, resolvePath } from "../workspace/paths.ts";
import type { OtherNames } from "../workspace/session.ts";
import { pacer } from "./pacer.ts";
import { valuesIn, valuesInGitConfig } from "./secret-values.ts";
import { TOKEN_SHAPES } from "./token-shapes.ts";

/**
 * Only the shallowest are seen before the first request, so that a large workspace starts as quickly as a small one.
 */
const NEAR_ENTRIES = 3000;
const FAR_ENTRIES = 1_000_000;
/** What listing a folder costs, counted in entries. */
const ENTRIES_A_FOLDER = 30;
const MAX_SECRET_FILE_BYTES = 256 * 1024;
/** How far beyond a cut a secret is followed. An RSA key of 4,096 bits is shorter. */
export const SECRET_CHARACTERS = 4096;

const TOKEN = new RegExp(TOKEN_SHAPES.map(({ source }) => source).join("|"), "g");

interface Looked {
  readonly inner: readonly string[];
  readonly count: number;
}

export interface Redactor {
  /** What stands in a secret's place. It names the run, so no file holds it by chance. */
  readonly mark: string;
  redact(text: string): string;
  /** A part of a text, redacted. A secret that the cut would split is hidden too, as half of one is not recognised. */
  cut(text: string, start: number, end: number): Promise<string>;
  /** It grows as secret files are found. */
  readonly otherNames: OtherNames;
  /** Takes in the values of these files, wherever they are. */
  learn(paths: readonly string[]): Promise<void>;
  /** Takes in a folder that a tool has listed anyway, which saves listing it again. */
  note(folder: string, entries: readonly ListedEntry[]): Promise<unknown>;
  /** Looks through the shallowest folders again. */
  lookNear(): Promise<void>;
  /** Looks through the rest, once. That can wait until a tool's result is to be sent. */
  lookFar(): Promise<void>;
}

/** `tree` is the person's, which may read secret files. */
export async function redactorFor(tree: Tree, run: string): Promise<Redactor> {
  const mark = `[hidden-secret-${run}]`;
  const hide = (): string => mark;
  let values: string[] = [];
  const looked = new Map<string, Looked>();
  const otherNames = { paths: new Set<string>(), inodes: new Set<number>() };
  let far: Promise<void> | undefined;

  const learn = async (paths: readonly string[], pick = valuesIn): Promise<void> => {
    for (const path of paths) {
      const bytes = await unlessRefused(() => tree.read(path, 0, MAX_SECRET_FILE_BYTES));
      // A value that holds another goes first, or its remainder would show.
      if (bytes) values = [...new Set([...values, ...pick(toText(bytes))])].sort((a, b) => b.length - a.length);
    }
  };
  /** A link can give a secret's bytes a harmless name. */
  const found = async (path: string): Promise<void> => {
    const target = await resolvePath(tree, path).catch(() => undefined);
    const entry: FolderEntry | undefined =
      target === undefined
        ? undefined
        : await unlessRefused(() => tree.stat(target) as Awaitable<FolderEntry | undefined>);
    if (target === undefined || entry?.kind !== "file" || isTemplate(target)) return;
    if (target !== path) otherNames.paths.add(target);
    if (entry.hasOtherNames) otherNames.inodes.add(entry.inode);
    await learn([target]);
  };
  const note = async (folder: string, entries: readonly ListedEntry[]): Promise<Looked> => {
    const inner: string[] = [];
    for (const { name, kind } of entries) {
      const path = joinPath(folder, name);
      if (gitFolderOf(name)) await learn([`${path}/config`], valuesInGitConfig).catch(() => {});
      else if (kind === "folder" && !cacheFolderOf(name)) inner.push(path);
      else if (kind !== "folder" && isSecret(path)) await found(path);
    }
    const seen = { inner, count: entries.length + ENTRIES_A_FOLDER };
    looked.set(folder, seen);
    return seen;
  };
  const look = async (maxEntries: number, known: ReadonlyMap<string, Looked>): Promise<void> => {
    const rest = pacer();
    const folders = [""];
    let total = 0;
    for (const folder of folders) {
      if (total > maxEntries) return;
      await rest();
      const { inner, count } =
        known.get(folder) ?? (await note(folder, (await unlessRefused(() => tree.list(folder))) ?? []));
      for (const path of inner) folders.push(path);
      total += count;
    }
  };

  const lookFar = (): Promise<void> => {
    far ??= look(FAR_ENTRIES, looked);
    return far;
  };
  const redact = (text: string): string =>
    values.reduce((rest, value) => rest.replaceAll(value, hide), text).replace(TOKEN, hide);
  /** The start and the end of each secret that lies across this place. */
  const across = (text: string, at: number): number[] => {
    const from = Math.max(at - SECRET_CHARACTERS, 0);
    const near = at > 0 && at < text.length ? text.slice(from, at + SECRET_CHARACTERS) : "";
    const spans = [
      ...Array.from(near.matchAll(TOKEN), ({ index, 0: token }) => [index, token.length] as const),
      ...values.map((value) => [near.indexOf(value, at - from - value.length + 1), value.length] as const),
    ];
    return spans.flatMap(([index, length]) =>
      index >= 0 && from + index < at && at < from + index + length ? [from + index, from + index + length] : [],
    );
  };

  await look(NEAR_ENTRIES, looked);
  return {
    mark,
    redact,
    cut: async (text, start, end) => {
      await lookFar();
      return redact(text.slice(Math.min(start, ...across(text, start)), Math.max(end, ...across(text, end))));
    },
    otherNames,
    learn,
    lookNear: () => look(NEAR_ENTRIES, new Map()),
    note,
    lookFar,
  };
}

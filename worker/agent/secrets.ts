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

/** Only the shallowest are seen before the first request, so that a large workspace starts as quickly as a small one. */
const NEAR_ENTRIES = 3000;
const FAR_ENTRIES = 1_000_000;
/** What listing a folder costs, counted in entries. */
const ENTRIES_A_FOLDER = 30;
const MAX_SECRET_FILE_BYTES = 256 * 1024;

const TOKEN_SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\]{64,}(?:-----END [A-Z ]*PRIVATE KEY-----)?/,
  /\bsk-(?=[\w-]{0,60}\d)[\w-]{32,}/,
  /\b[sr]k_live_\w{24,}/,
  /\b(?:gh[pousr]_|npm_)[A-Za-z0-9]{36,}/,
  /\bgithub_pat_\w{50,}/,
  /\bglpat-[\w-]{20,}/,
  /\bxox[abprs]-[\w-]{20,}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\bAIza[\w-]{35}/,
];
const TOKEN = new RegExp(TOKEN_SHAPES.map(({ source }) => source).join("|"), "g");

/** As in .env, JSON, YAML, TOML and INI files. */
const SETTING = /(?<![\w.-])([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))/g;
const SECRET_NAME = /key|token|secret|pass|pwd|credential|auth|salt|signature/i;
const PASSWORD_IN_URL = /:\/\/[^\s:/@]*:([^\s/@]+)@/g;

/** Hiding a value such as `postgres` or `production` would blot out ordinary text, and protect nothing. */
function isWorthHiding(name: string, value: string): boolean {
  if (/^(\w+:\/\/|[.~]*\/|\$)/.test(value)) return false;
  if (SECRET_NAME.test(name)) return value.length >= 8 && !/^([a-z]{0,15}|[A-Z]{0,15})$/.test(value);
  return value.length >= 20 && /\d/.test(value) && /[a-z]/i.test(value) && !/\s/.test(value);
}

function valuesIn(text: string): string[] {
  const settings = Array.from(text.matchAll(SETTING), ([, name = "", ...forms]) => [name, forms.join("")] as const);
  const passwords = Array.from(text.matchAll(PASSWORD_IN_URL), ([, value = ""]) => ["password", value] as const);
  return [...settings, ...passwords].filter((setting) => isWorthHiding(...setting)).map(([, value]) => value);
}

interface Looked {
  readonly inner: readonly string[];
  readonly count: number;
}

export interface Redactor {
  /** What stands in a secret's place. It names the run, so no file holds it by chance. */
  readonly mark: string;
  redact(text: string): string;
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

  const learn = async (paths: readonly string[]): Promise<void> => {
    for (const path of paths) {
      const bytes = await unlessRefused(() => tree.read(path, 0, MAX_SECRET_FILE_BYTES));
      // A value that holds another goes first, or its remainder would show.
      if (bytes) values = [...new Set([...values, ...valuesIn(toText(bytes))])].sort((a, b) => b.length - a.length);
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
      if (kind === "folder" && !cacheFolderOf(name) && !gitFolderOf(name)) inner.push(path);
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

  await look(NEAR_ENTRIES, looked);
  return {
    mark,
    redact: (text) => values.reduce((rest, value) => rest.replaceAll(value, hide), text).replace(TOKEN, hide),
    otherNames,
    learn,
    lookNear: () => look(NEAR_ENTRIES, new Map()),
    note,
    lookFar: () => {
      far ??= look(FAR_ENTRIES, looked);
      return far;
    },
  };
}

// Keeps the values in secret files, and tokens of well-known shapes, out of what a model is sent. An agent cannot
// read those files, but their values get copied into logs, tests and source.

import { toText } from "../core/bytes.ts";
import type { Tree } from "../ports/tree.ts";
import { cacheFolderOf, gitFolderOf, isSecret } from "../workspace/path-kinds.ts";
import { joinPath } from "../workspace/paths.ts";

/** The shallowest are searched, so that a large workspace starts as quickly as a small one. */
const MAX_FOLDERS = 100;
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

async function secretValues(tree: Tree, granted: readonly string[]): Promise<string[]> {
  const values = new Set<string>();
  const gather = async (path: string): Promise<void> => {
    const bytes = await (async () => tree.read(path, 0, MAX_SECRET_FILE_BYTES))().catch(() => new Uint8Array());
    for (const value of valuesIn(toText(bytes))) values.add(value);
  };
  for (const path of granted) await gather(path);
  const folders = [""];
  for (const folder of folders) {
    try {
      for (const { name, kind } of await tree.list(folder)) {
        const path = joinPath(folder, name);
        if (kind === "folder") {
          if (folders.length < MAX_FOLDERS && !cacheFolderOf(path) && !gitFolderOf(path)) folders.push(path);
        } else if (kind === "file" && isSecret(path)) await gather(path);
      }
    } catch {
      // What the person cannot list must not stop their run.
    }
  }
  // A value that holds another goes first, or its remainder would show.
  return [...values].sort((a, b) => b.length - a.length);
}

export interface Redactor {
  /** What stands in a secret's place. It names the run, so no file holds it by chance. */
  readonly mark: string;
  redact(text: string): string;
}

/** `tree` is the person's, which may read secret files. */
export async function redactorFor(tree: Tree, run: string, granted: readonly string[] = []): Promise<Redactor> {
  const mark = `[hidden-secret-${run}]`;
  const values = await secretValues(tree, granted);
  const hide = (): string => mark;
  return {
    mark,
    redact: (text) => values.reduce((rest, value) => rest.replaceAll(value, hide), text).replace(TOKEN, hide),
  };
}

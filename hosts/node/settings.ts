// Settings in layers: defaults, the user's, a project's, and the user's own for that project. An edit counts at once.

import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { z } from "zod";
import { SETTINGS_PATH } from "../../worker/agent/policy/project-settings.ts";
import { bothyHome } from "./home.ts";
import { foldersAbove } from "./workspace/folders-above.ts";

const LOCAL_PATH = ".bothy/settings.local.json";
const MAX_BYTES = 2 ** 20;

export interface Setting<T> {
  /** At the top of each file. */
  readonly key: string;
  /** It takes undefined, and gives the defaults. */
  readonly schema: z.ZodType<T>;
  /** It never comes from a file that a repository may have brought. */
  readonly isPersonal?: boolean;
}

type Fields = Readonly<Record<string, unknown>>;

const isFields = (value: unknown): value is Fields => Object.getPrototypeOf(value ?? 0) === Object.prototype;

/** Objects are merged. Anything else is replaced, and null takes it back to its default. */
function merged(under: unknown, over: unknown): unknown {
  if (!isFields(over)) return over === undefined ? under : (over ?? undefined);
  const lower = isFields(under) ? under : {};
  const pairs = [...new Set([lower, over].flatMap(Object.keys))].map((key) => [key, merged(lower[key], over[key])]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}

/** Outside a repository nothing can show that it was not unpacked along with the project. */
async function isUncommitted(file: string): Promise<boolean> {
  const dir = [dirname(file), ...foldersAbove(dirname(file))].find((folder) => existsSync(join(folder, ".git")));
  if (!dir) return false;
  const [git, fs] = await Promise.all([import("isomorphic-git"), import("node:fs")]);
  const name = relative(dir, fs.realpathSync.native(file)).replaceAll(sep, "/").toLowerCase();
  const tracked = await git.listFiles({ fs, dir }).catch(() => undefined);
  return (
    name.endsWith(LOCAL_PATH) && tracked?.some((path) => `${name}/`.startsWith(`${path.toLowerCase()}/`)) === false
  );
}

export class LayeredSettings {
  readonly #warn: (message: string) => void;
  readonly #files = new Map<string, { readonly stamp: string; readonly fields: Fields }>();
  readonly #warned = new Set<string>();

  /** A file that cannot be used is warned of once, and its last good content stands. */
  constructor(warn: (message: string) => void) {
    this.#warn = warn;
  }

  /** Without a folder, from the defaults and the user's file alone. */
  async read<T>({ key, schema, isPersonal }: Setting<T>, folder?: string): Promise<T> {
    const [project, local] = folder === undefined ? [] : [join(folder, SETTINGS_PATH), join(folder, LOCAL_PATH)];
    let value: unknown;
    for (const file of [join(bothyHome(), "settings.json"), project, local]) {
      const given = file && this.#fieldsOf(file)[key];
      if (!file || given === undefined) continue;
      if (isPersonal && (file === project || (file === local && !(await isUncommitted(file))))) {
        this.#warnOnce(`"${key}" in ${file} is ignored: it comes only from settings that no repository holds.`);
        continue;
      }
      const { error } = schema.safeParse(merged(value, given));
      if (error)
        this.#warnOnce(`"${key}" in ${file} is ignored: ${z.prettifyError(error).replace(/^✖ |\n\s*→/gm, "")}`);
      else value = merged(value, given);
    }
    return schema.parse(value);
  }

  #fieldsOf(file: string): Fields {
    const known = this.#files.get(file);
    let stamp = "";
    let fields = known?.fields ?? {};
    try {
      const found = statSync(file, { throwIfNoEntry: false });
      stamp = `${found?.ino} ${found?.size} ${found?.ctimeMs}`;
      if (stamp === known?.stamp) return fields;
      if (found && (!found.isFile() || found.size > MAX_BYTES)) throw new Error("It is not a file of up to 1 MiB.");
      const parsed: unknown = JSON.parse((found && readFileSync(file, "utf8").trim()) || "{}");
      if (!isFields(parsed)) throw new Error("It is not a JSON object.");
      fields = parsed;
    } catch (error) {
      this.#warnOnce(`${file} cannot be used: ${(error as Error).message}`);
    }
    this.#files.set(file, { stamp, fields });
    return fields;
  }

  #warnOnce(message: string): void {
    if (!this.#warned.has(message)) this.#warn(message);
    this.#warned.add(message);
  }
}

// What .gitattributes and core.autocrlf do to a file on its way into Git and out again.

import ignore, { type Ignore } from "ignore";
import { toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import { joinPath, parentOf, relativeTo } from "../workspace/paths.ts";
import { isBinary } from "../workspace/rebase.ts";
import type { Repository } from "./repository.ts";

const CR = 0x0d;
const LF = 0x0a;
const MACRO = "[attr]";

type Values = Record<string, string | boolean | undefined>;
type Rule = readonly [matcher: Ignore, values: Values];

type Macros = Map<string, Values>;

function valuesOf(words: readonly string[], macros: Macros): Values {
  const values: Values = {};
  for (const word of words) {
    const [, sign, name = "", value] = /^([-!]?)([^=]*)=?(.*)/.exec(word) ?? [];
    values[name] = sign === "!" ? undefined : value || sign !== "-";
    if (values[name] === true) Object.assign(values, macros.get(name));
  }
  return values;
}

/** After gitattributes(5). It adds the macros that the text defines. */
function rulesIn(text: string, macros: Macros): Rule[] {
  return text.split("\n").flatMap((line): Rule[] => {
    const [, quoted, bare, rest = ""] = /^(?:"((?:[^"\\]|\\.)*)"|(\S*))\s*(.*)/.exec(line.trim()) ?? [];
    const pattern = quoted?.replace(/\\(["\\])/g, "$1") ?? bare ?? "";
    if (/^[#!]|\/$|^$/.test(pattern)) return [];
    const values = valuesOf(rest.split(/\s+/), macros);
    if (pattern.startsWith(MACRO)) {
      macros.set(pattern.slice(MACRO.length), values);
      return [];
    }
    // Unlike in .gitignore, a pattern that matches a folder says nothing of what is in it.
    return [[ignore({ ignorecase: false, allowRelativePaths: true }).add([pattern, "!*/"]), values]];
  });
}

const hasCrLf = (bytes: Uint8Array): boolean =>
  bytes.includes(CR) && bytes.some((byte, at) => byte === CR && bytes[at + 1] === LF);

function withCrLf(bytes: Uint8Array): Uint8Array {
  const longer = new Uint8Array(2 * bytes.length);
  let length = 0;
  for (const [at, byte] of bytes.entries()) {
    if (byte === LF && bytes[at - 1] !== CR) longer[length++] = CR;
    longer[length++] = byte;
  }
  return longer.slice(0, length);
}

export class Attributes {
  readonly #repository: Repository;
  readonly #read: (path: string) => Promise<Uint8Array | undefined>;
  readonly #rules = new Map<string, Promise<Rule[]>>();
  readonly #macros: Macros = new Map([["binary", { text: false, merge: false }]]);
  #autoCrLf: Promise<string | undefined> | undefined;

  /** `read` gives a .gitattributes, from the working tree or from a commit. */
  constructor(repository: Repository, read: (path: string) => Promise<Uint8Array | undefined>) {
    this.#repository = repository;
    this.#read = read;
  }

  /** Throws for a file that Git would pass through a program. */
  async check(path: string): Promise<void> {
    const { filter, "working-tree-encoding": encoding } = await this.#of(path);
    const filterName = filter === "lfs" ? "Git LFS" : `the filter ${filter}`;
    const what = filter ? filterName : encoding && "working-tree-encoding";
    if (what) throw new BothyError("git-unsupported", `${path} uses ${what}, which is not supported.`);
  }

  /** False where Git would keep our side whole, or would leave it to a program. */
  async mergesByLine(path: string): Promise<boolean> {
    const { merge = true } = await this.#of(path);
    if (typeof merge === "boolean") return merge;
    return merge !== "binary" && (await this.#repository.setting(`merge.${merge}.driver`)) === undefined;
  }

  /** `stored` gives what Git has for it now. Unless it is declared text, a file that is stored with CRLF stays so. */
  async inward(path: string, bytes: Uint8Array, stored: () => Promise<Uint8Array | undefined>): Promise<Uint8Array> {
    if (!hasCrLf(bytes)) return bytes;
    const { text } = await this.#endings(path);
    if (!text || (text === "auto" && (isBinary(bytes) || hasCrLf((await stored()) ?? new Uint8Array())))) return bytes;
    return bytes.filter((byte, at) => byte !== CR || bytes[at + 1] !== LF);
  }

  async outward(path: string, bytes: Uint8Array): Promise<Uint8Array> {
    const { text, isCrLf } = await this.#endings(path);
    return text && isCrLf && !(text === "auto" && (isBinary(bytes) || bytes.includes(CR))) ? withCrLf(bytes) : bytes;
  }

  async #endings(path: string): Promise<{ text: string | boolean; isCrLf: boolean }> {
    this.#autoCrLf ??= this.#repository.setting("core.autocrlf");
    const auto = await this.#autoCrLf;
    const { text, eol } = await this.#of(path);
    return {
      text: text ?? (eol ? true : (auto === "true" || auto === "input") && "auto"),
      isCrLf: eol ? eol === "crlf" : auto === "true",
    };
  }

  async #of(path: string): Promise<Values> {
    const files: [file: string, folder: string][] = [[".git/info/attributes", ""]];
    for (let folder = path; folder !== ""; ) {
      folder = parentOf(folder);
      files.unshift([joinPath(folder, ".gitattributes"), folder]);
    }
    const values: Values = {};
    for (const [file, folder] of files) {
      if (!this.#rules.has(file)) this.#rules.set(file, this.#load(file));
      for (const [matcher, given] of (await this.#rules.get(file)) ?? [])
        if (matcher.ignores(relativeTo(folder, path))) Object.assign(values, given);
    }
    return values;
  }

  async #load(file: string): Promise<Rule[]> {
    const bytes = await (file.startsWith(".git/") ? this.#repository.draft.read("info/attributes") : this.#read(file));
    return bytes ? rulesIn(toText(bytes), this.#macros) : [];
  }
}

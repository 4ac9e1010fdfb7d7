// Finds files by their names, and lines by their text. It passes over Git's metadata and dependency folders.

import { ON_THIS_THREAD, type Scanners } from "../agent/search/scanners.ts";
import { BothyError } from "../errors.ts";
import type { Tree } from "../ports/tree.ts";
import { cacheFolderOf, gitFolderOf } from "../workspace/path-kinds.ts";
import { nameOf } from "../workspace/paths.ts";
import { readTexts } from "../workspace/read-texts.ts";
import { MAX_EDITED_BYTES } from "./files.ts";
import type { AppHost } from "./host.ts";
import { walk } from "./walk.ts";

export interface Query {
  readonly text: string;
  readonly matchesCase?: boolean;
  readonly isPattern?: boolean;
}

export interface Match {
  readonly path: string;
  /** From 1. */
  readonly line: number;
  readonly before: string;
  readonly found: string;
  readonly after: string;
}

export interface Lines {
  readonly matches: readonly Match[];
  /** It ended early, since it had found its fill or another search had begun. */
  readonly isCut: boolean;
  /** The files of which only the first 16 MiB were searched. */
  readonly partlyRead: readonly string[];
  /** Those whose content is missing, as it may be in a room while offline. */
  readonly unread: readonly string[];
}

export interface AppSearch {
  /** The files whose paths hold these letters in order, best first. */
  paths(letters: string, limit: number): Promise<string[]>;
  lines(query: Query): Promise<Lines>;
}

const MAX_MATCHES = 1000;
const MARGIN_CHARACTERS = 60;
const MAX_PATTERN_MS = 10_000;
/** A real folder changes with no notice. */
const LISTING_LIFE_MS = 30_000;

function holdsInOrder(text: string, letters: string): boolean {
  let at = 0;
  for (const letter of letters) {
    at = text.indexOf(letter, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/** Lower is better, and -1 is no match. */
function rankOf(path: string, letters: string): number {
  if (!holdsInOrder(path, letters)) return -1;
  const name = nameOf(path);
  return [
    name.startsWith(letters),
    name.includes(letters),
    path.includes(letters),
    holdsInOrder(name, letters),
    true,
  ].indexOf(true);
}

function compile({ text, matchesCase, isPattern }: Query): RegExp {
  try {
    return new RegExp(isPattern ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), matchesCase ? "m" : "mi");
  } catch (cause) {
    throw new BothyError("bad-pattern", `${(cause as Error).message}.`, { cause });
  }
}

function* matchesIn(path: string, text: string, expression: RegExp): Generator<Match> {
  if (!expression.test(text)) return;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const match = expression.exec(line);
    if (!match) continue;
    const end = match.index + match[0].length;
    yield {
      path,
      line: index + 1,
      before: line.slice(Math.max(0, match.index - MARGIN_CHARACTERS), match.index).trimStart(),
      found: match[0].slice(0, 4 * MARGIN_CHARACTERS),
      after: line.slice(end, end + 2 * MARGIN_CHARACTERS),
    };
  }
}

/** A pattern can backtrack for ever, so it is first tried on a thread that can be ended. */
async function tryPattern(
  scanners: Scanners,
  expression: RegExp,
  given: ReadonlyMap<string, Uint8Array>,
): Promise<void> {
  const scanner = scanners.open();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const tooSlow = new Promise<never>((_, reject) => {
    timer = setTimeout(
      reject,
      MAX_PATTERN_MS,
      new BothyError("bad-pattern", "It is too slow. Avoid repeats within repeats, such as (a+)+."),
    );
  });
  try {
    await Promise.race([
      scanner.scan({ expression, isFilesOnly: false, maxMatches: MAX_MATCHES + 1, paths: [...given.keys()], given }),
      tooSlow,
    ]);
  } finally {
    clearTimeout(timer);
    scanner.close();
  }
}

export function appSearch({ workspace, scanners = ON_THIS_THREAD }: AppHost): AppSearch {
  let listing: { readonly paths: Promise<string[]>; readonly timeMs: number } | undefined;
  let searches = 0;
  workspace.onChange(({ paths }) => {
    if (paths.length > 0) listing = undefined;
  });
  const list = async (): Promise<string[]> =>
    (await walk(await workspace.view(), "", (path) => (gitFolderOf(path) ?? cacheFolderOf(path)) === undefined))
      .filter(({ kind }) => kind === "file")
      .map(({ path }) => path);
  const allPaths = (): Promise<string[]> => {
    if (!listing || Date.now() - listing.timeMs > LISTING_LIFE_MS) listing = { paths: list(), timeMs: Date.now() };
    return listing.paths;
  };

  return {
    paths: async (typed, limit) => {
      const letters = typed.toLowerCase().replace(/\s/g, "");
      return (await allPaths())
        .map((path) => ({ path, rank: rankOf(path.toLowerCase(), letters) }))
        .filter(({ rank }) => rank >= 0)
        .sort((a, b) => a.rank - b.rank || (letters ? a.path.length - b.path.length : 0))
        .slice(0, limit)
        .map(({ path }) => path);
    },
    lines: async (query) => {
      const turn = ++searches;
      const expression = compile(query);
      const { peek } = await workspace.view();
      const paths = (await allPaths()).toSorted();
      const matches: Match[] = [];
      const partlyRead: string[] = [];
      const unread: string[] = [];
      const read: Tree["read"] = async (path, ...range) => {
        try {
          return await peek.read(path, ...range);
        } catch (error) {
          if (!(error instanceof BothyError) || error.code === "file-refused") throw error;
          unread.push(path);
          return new Uint8Array();
        }
      };
      for await (const texts of readTexts({ read }, paths, MAX_EDITED_BYTES + 1)) {
        if (turn !== searches) return { matches, isCut: true, partlyRead, unread };
        if (query.isPattern) await tryPattern(scanners, expression, texts);
        for (const [path, bytes] of texts) {
          if (bytes.length > MAX_EDITED_BYTES) partlyRead.push(path);
          for (const match of bytes.length > 0 ? matchesIn(path, new TextDecoder().decode(bytes), expression) : []) {
            if (matches.length === MAX_MATCHES) return { matches, isCut: true, partlyRead, unread };
            matches.push(match);
          }
        }
      }
      return { matches, isCut: false, partlyRead, unread };
    },
  };
}

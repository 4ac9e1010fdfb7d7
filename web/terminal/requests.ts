// What other screens ask of the terminal, which may not have loaded yet: to run a source file.

import { nameOf, parentOf } from "../../worker/workspace/paths.ts";
import { focusPane } from "../shell/focus.ts";
import { createStore } from "../store.ts";

export interface RunRequest {
  readonly name: string;
  /** For bash, from the workspace's root. */
  readonly command: string;
  /** The environment that has the program. */
  readonly needs: string;
}

/** The first that matches wins. Each command is given the file's name, quoted, and runs in its folder. */
const RUNNERS: readonly (readonly [names: RegExp, needs: string, command: (file: string) => string])[] = [
  [/^test_.*\.py$|_test\.py$/, "python", (file) => `python3 -m pytest -q ${file}`],
  [/\.py$/, "python", (file) => `python3 ${file}`],
  [/\.(ba)?sh$/, "base", (file) => `bash ${file}`],
  [/\.[cm]?js$/, "node", (file) => `node ${file}`],
  [/\.test\.[cm]?tsx?$/, "bun", (file) => `bun test ${file}`],
  [/\.[cm]?tsx?$/, "bun", (file) => `bun ${file}`],
  [/\.c$/, "c", (file) => `gcc ${file} -o /tmp/program -lm && /tmp/program`],
  [/\.go$/, "go", (file) => `go run ${file}`],
  [/\.rs$/, "rust", (file) => `rustc ${file} -o /tmp/program && /tmp/program`],
  [/\.java$/, "java", (file) => `java ${file}`],
];

const quoted = (name: string): string => (/^\w[\w./-]*$/.test(name) ? name : `'./${name.replaceAll("'", "'\\''")}'`);
const runnerOf = (path: string): (typeof RUNNERS)[number] | undefined =>
  RUNNERS.find(([names]) => names.test(nameOf(path)));

export const runRequest = createStore<RunRequest | undefined>(undefined);

export const canRun = (path: string): boolean => runnerOf(path) !== undefined;

export function runFile(path: string): void {
  const runner = runnerOf(path);
  if (!runner) return;
  const [, needs, commandFor] = runner;
  const folder = parentOf(path);
  const name = nameOf(path);
  runRequest.set({ name, needs, command: `${folder && `cd ${quoted(folder)} && `}${commandFor(quoted(name))}` });
  focusPane("terminal");
}

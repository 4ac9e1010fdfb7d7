// The built-in assistant. It is no language model: it follows a few requests, through the same loop and tools.

import { BothyError } from "../../errors.ts";
import { joinPath, parentOf } from "../../workspace/paths.ts";
import type { Reply, Result } from "../journal.ts";
import { fenced } from "../markdown.ts";
import type { Model } from "../model.ts";

type Call = readonly [tool: string, input: object];
/** Yields the calls of each round, is given their results, and returns its answer. */
type Plan = Generator<readonly Call[], string, readonly Result[]>;

const NOT_UNDERSTOOD =
  "The built-in assistant is not a language model, and follows only these requests: " +
  'run the tests; run COMMAND; find "TEXT"; replace "OLD" with "NEW"; those two may end with in GLOB; ' +
  "fill column COLUMN in FILE, with =FORMULA if it has none; audit FILE.";

const QUOTED = /("[^"]*"|'[^']*'|“[^”]*”|`[^`]*`|\S+)/.source;
const SCOPE = `(?: in ${QUOTED})?$`;

const unquoted = (word: string): string => (/^(["'`]).*\1$|^“.*”$/s.test(word) ? word.slice(1, -1) : word);
const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
/** A tool's own remarks stand in brackets on the last line. */
const remarkOf = ({ text }: Result): string | undefined => text.match(/(?:^|\n)\[(.*\.)\]$/)?.[1];
const linesOf = (result: Result): string[] =>
  /^No (matches|files)\./.test(result.text) ? [] : result.text.split("\n").slice(0, remarkOf(result) ? -1 : undefined);

function* one(...call: Call): Generator<readonly Call[], Result, readonly Result[]> {
  return (yield [call])[0] as Result;
}

function* run(command: string): Plan {
  const result = yield* one("run_command", { command });
  const ending = result.text.split("\n").slice(-25).join("\n");
  return `The command ${result.isError ? "failed" : "succeeded"}.\n\n${fenced(ending)}`;
}

/** By a file at the top of the project. */
const TEST_COMMANDS = {
  "package.json": "npm test",
  "Cargo.toml": "cargo test",
  "go.mod": "go test ./...",
  Makefile: "make test",
};

/** The top of the workspace, or else the only folder there that has such a file, as after importing a zip. */
function projectAmong(manifests: readonly string[]): string {
  const folders = new Set(manifests.map(parentOf).filter((folder) => !folder.includes("/")));
  const [only = ""] = folders.size === 1 ? folders : [];
  return only;
}

function* runTests(): Plan {
  const glob = `{test_*.py,*_test.py,${Object.keys(TEST_COMMANDS).join(",")}}`;
  const files = linesOf(yield* one("list_files", { glob }));
  if (files.some((path) => path.endsWith(".py"))) return yield* run("python3 -m pytest -q");
  const project = projectAmong(files);
  const [, command] = Object.entries(TEST_COMMANDS).find(([file]) => files.includes(joinPath(project, file))) ?? [];
  const entering = project && `cd './${project.replaceAll("'", "'\\''")}' && `;
  if (command) return yield* run(entering + command);
  return "I found no tests that I know how to run. Give me the command, as in: run ./check.sh";
}

function* find(text: string, glob?: string): Plan {
  const result = yield* one("search", { pattern: literal(text), glob });
  return result.isError || linesOf(result).length === 0 ? result.text : fenced(result.text);
}

function* replace(old_text: string, new_text: string, glob?: string): Plan {
  const found = yield* one("search", { pattern: literal(old_text), glob, files_only: true });
  const remark = remarkOf(found);
  if (found.isError || linesOf(found).length === 0) return found.text;
  if (remark?.startsWith("Only")) return "Too many files hold that text, so I changed none. Narrow it with: in GLOB";
  const results = yield linesOf(found).map((path) => ["edit_file", { path, old_text, new_text, replace_all: true }]);
  return [...results.map(({ text }) => `- ${text}`), ...(remark ? [`- ${remark}`] : [])].join("\n");
}

function* fill(column: string, path: string, formula?: string): Plan {
  const result = yield* one("fill_column", { path, column, formula });
  return result.isError ? result.text : fenced(result.text);
}

function* audit(path: string): Plan {
  const result = yield* one("audit_sheet", { path });
  return result.isError || result.text.startsWith("No errors") ? result.text : fenced(result.text);
}

/** With no file named, the workspace's only sheet is meant. */
function* onSheet(path: string | undefined, plan: (path: string) => Plan): Plan {
  const found = path ? [path] : linesOf(yield* one("list_files", { glob: "*.{xlsx,xlsm,csv,tsv}" }));
  if (found.length === 1) return yield* plan(found[0] as string);
  return found.length === 0
    ? "I found no workbook or CSV file."
    : `Say which file, as in: ${found.slice(0, 5).join(", ")}`;
}

function planFor(request: string): Plan {
  const words = (pattern: string): (string | undefined)[] =>
    (new RegExp(`^${pattern}`, "is").exec(request) ?? []).slice(1).map((word) => word && unquoted(word));
  if (/^run (all )?(the )?tests\.?$/i.test(request)) return runTests();
  const command = request.match(/^run:?\s+(?:`([^`]+)`|(.+))$/is);
  if (command) return run(command[1] ?? command[2] ?? "");
  const [column, named, formula, last] = words(
    `fill (?:in |down )?(?:the )?(?:column )?${QUOTED}(?: column)?(?: (?:in|of) ${QUOTED})?(?: with (.+?))?${SCOPE}`,
  );
  if (column) return onSheet(named ?? last, (path) => fill(column, path, formula));
  const audited = words(`audit(?: (?:the |this |my )?(?:sheet|workbook|spreadsheet))?(?: (?:in )?${QUOTED})?$`);
  if (audited.length > 0) return onSheet(audited[0], audit);
  const [before, after = "", within] = words(`replace ${QUOTED} with ${QUOTED}${SCOPE}`);
  if (before) return replace(before, after, within);
  const [text, glob] = words(`(?:find|search for) ${QUOTED}${SCOPE}`);
  if (text) return find(text, glob);
  throw new BothyError("model-choice", NOT_UNDERSTOOD);
}

/** It keeps no state: each round replays its plan over the journal, so it resumes like any model. */
export const assistant: Model = {
  reply: async ({ journal, onEvent }): Promise<Reply> => {
    const start = journal.findLastIndex(({ type }) => type === "task");
    const [task, ...since] = journal.slice(start);
    const results = since.filter((entry) => entry.type === "result");
    const plan = planFor(task?.type === "task" ? task.text.trim() : "");
    let step = plan.next([]);
    while (!step.done && results.length > 0) step = plan.next(results.splice(0, step.value.length));

    const text = step.done ? step.value : "";
    const calls = (step.done ? [] : step.value).map(([name, input], index) => ({
      id: `call_${journal.length}_${index}`,
      name,
      arguments: JSON.stringify(input),
    }));
    if (text) onEvent({ type: "text", text });
    return { type: "reply", text, calls, isCut: false, usage: { inputTokens: 0, outputTokens: 0 } };
  },
};

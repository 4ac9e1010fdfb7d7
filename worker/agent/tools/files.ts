// The tools that read, write and edit one file.

import { z } from "zod";
import { toBytes, toText } from "../../core/bytes.ts";
import type { Tree } from "../../ports/tree.ts";
import type { FileChange } from "../../workspace/file-change.ts";
import { cacheFolderOf } from "../../workspace/path-kinds.ts";
import { isBinary } from "../../workspace/rebase.ts";
import { defineTool, landed, MAX_RESULT_CHARACTERS } from "../tool.ts";
import { inStyleOf, isUtf8, replaceText } from "./text.ts";

export const MAX_FILE_BYTES = 32 * 2 ** 20;
const DEFAULT_LINES = 2000;
/** Leaves room for the remark that says what was cut. */
const MAX_SHOWN_CHARACTERS = MAX_RESULT_CHARACTERS - 200;

const pathArgument = z.string().min(1).describe("Relative to the workspace");

async function readText(tree: Tree, path: string): Promise<Uint8Array> {
  const entry = await tree.stat(path);
  if (!entry) throw new Error(`${path} does not exist. Use list_files to see what does.`);
  if (entry.kind !== "file") throw new Error(`${path || "."} is a folder. Use list_files.`);
  if (entry.sizeBytes > MAX_FILE_BYTES) throw new Error(`${path} is over 32 MiB. Use run_command, with head or sed.`);
  const bytes = await tree.read(path, 0, MAX_FILE_BYTES);
  if (isBinary(bytes)) throw new Error(`${path} is not text, or is UTF-16. Use run_command to work with it.`);
  return bytes;
}

interface Excerpt {
  readonly whole: string;
  readonly start: number;
  readonly end: number;
  /** Says what was left out, if anything was. */
  readonly remark?: string;
}

function excerpt(bytes: Uint8Array, offset: number, limit: number): Excerpt {
  const whole = new TextDecoder().decode(bytes);
  const lines = whole.split(/(?<=\n)/);
  if (offset > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  const start = lines.slice(0, offset - 1).reduce((sum, line) => sum + line.length, 0);
  let length = 0;
  let last = offset - 1;
  for (const line of lines.slice(last, last + limit)) {
    if (length > 0 && length + line.length > MAX_SHOWN_CHARACTERS) break;
    length += line.length;
    last++;
  }
  const shown = { whole, start, end: start + Math.min(length, MAX_SHOWN_CHARACTERS) };
  if (length > MAX_SHOWN_CHARACTERS)
    return { ...shown, remark: `Line ${last} of ${lines.length} was cut: it has ${length} characters.` };
  if (offset === 1 && last === lines.length) return shown;
  const more = last < lines.length ? ` Use offset ${last + 1} for more.` : "";
  return { ...shown, remark: `Lines ${offset} to ${last} of ${lines.length}.${more}` };
}

/**
 * Python trusts its bytecode while the source keeps its size and its time in whole seconds. An agent can change `-` to
 * `+` and run the tests again within one second, so such a write is dated the next.
 */
async function writing(tree: Tree, path: string, content: Uint8Array): Promise<FileChange> {
  const former = path.endsWith(".py") ? await tree.stat(path) : undefined;
  const nextSecondMs = former?.sizeBytes === content.length ? (Math.floor(former.mtimeMs / 1000) + 1) * 1000 : 0;
  return { op: "write", path, content, mtimeMs: nextSecondMs > Date.now() ? nextSecondMs : undefined };
}

export const readFile = defineTool({
  name: "read_file",
  isReadOnly: true,
  description: `Read a text file, by default its first ${DEFAULT_LINES} lines.`,
  schema: z.object({
    path: pathArgument,
    offset: z.int().min(0).nullish().describe("The first line to read, counting from 1"),
    limit: z.int().min(1).nullish().describe("How many lines to read"),
  }),
  execute: async ({ path: typed, offset, limit }, { view, redactor }) => {
    const path = await view.resolve(typed);
    const show = async (tree: Tree): Promise<Excerpt> =>
      excerpt(await readText(tree, path), offset || 1, limit ?? DEFAULT_LINES);
    // Someone's edit may lie outside an excerpt. A command's view notes a read without replacing an earlier one.
    const isWhole = (await show(view.peek)).remark === undefined;
    const { whole, start, end, remark } = await show(isWhole ? view : await view.startCommand());
    if (remark === undefined) return { text: whole || "[The file is empty.]" };
    return { text: `${await redactor.cut(whole, start, end)}\n[${remark}]` };
  },
});

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, with its folders, or replace all of one. To change part of a file, use edit_file.",
  schema: z.object({ path: pathArgument, content: z.string() }),
  execute: async ({ path: typed, content }, { view, receipt }) => {
    const path = await view.resolve(typed);
    const entry = await view.stat(path);
    if (entry?.kind === "folder") throw new Error(`${typed} is a folder.`);
    const former = entry ? await view.peek.read(path, 0, MAX_FILE_BYTES) : new Uint8Array();
    if (!isUtf8(former) && (isBinary(former) || /\P{ASCII}/u.test(content))) {
      throw new Error(`${path} is not UTF-8, and this would change its encoding. Use edit_file, or a command.`);
    }
    const change = await writing(view, path, toBytes(inStyleOf(toText(former), content)));
    return landed(await view.land([change], receipt), `${entry ? "Wrote" : "Created"} ${path}.`);
  },
});

export const editFile = defineTool({
  name: "edit_file",
  description: "Replace exact text in a file. It must occur once, unless replace_all is set.",
  schema: z.object({
    path: pathArgument,
    old_text: z.string().min(1).describe("Copied exactly from the file, with its indentation"),
    new_text: z.string(),
    replace_all: z.boolean().nullish(),
  }),
  execute: async ({ path: typed, old_text, new_text, replace_all }, { view: runView, receipt }) => {
    const path = await runView.resolve(typed);
    // The edit is based on the file as it is now, but the model has not seen that, so the run's own base must stay.
    // A command's view does just this, though it would set a write to a dependency folder aside.
    const view = cacheFolderOf(path) ? runView : await runView.startCommand();
    const { content, count } = replaceText(await readText(view, path), old_text, new_text, replace_all ?? false);
    const done = count === 1 ? `Edited ${path}.` : `Edited ${path} in ${count} places.`;
    return landed(await view.land([await writing(view, path, content)], receipt), done);
  },
});

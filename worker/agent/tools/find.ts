// The tools that look through many files. They pass over what Git ignores, and over dependency folders.

import { z } from "zod";
import { searchFiles } from "../search/search.ts";
import { walk } from "../search/walk.ts";
import { defineTool, named } from "../tool.ts";

const MAX_LISTED = 500;
const MAX_MATCHES = 200;

const scope = {
  path: z.string().nullish().describe("A folder or file; by default the whole workspace"),
  glob: z.string().nullish().describe("Only files that match, such as *.py or src/**/*.ts"),
};

export const listFiles = defineTool({
  name: "list_files",
  isReadOnly: true,
  description: "List files and folders at any depth, leaving out those that Git ignores.",
  schema: z.object(scope),
  execute: async (where, context) => {
    const paths: string[] = [];
    for await (const found of walk(where, context)) {
      for (const { path, kind } of found) {
        if (paths.length === MAX_LISTED)
          return {
            text: `${paths.sort().join("\n")}\n[Only the ${MAX_LISTED} shallowest. Narrow it by path or glob.]`,
          };
        paths.push(kind === "folder" ? `${path}/` : path);
      }
    }
    return { text: paths.sort().join("\n") || "No files." };
  },
});

function compile(pattern: string): RegExp {
  const ignoresCase = pattern.startsWith("(?i)");
  try {
    return new RegExp(ignoresCase ? pattern.slice(4) : pattern, ignoresCase ? "mi" : "m");
  } catch (error) {
    throw new Error(`${(error as Error).message}. Put a backslash before a character that is meant as itself.`);
  }
}

export const search = defineTool({
  name: "search",
  isReadOnly: true,
  description:
    "Find the lines of text files that match a regular expression, as path:line:text. " +
    "A lock file or a minified one is searched only when path names it.",
  schema: z.object({
    pattern: z.string().min(1).describe("A JavaScript regular expression. Start it with (?i) to ignore case"),
    ...scope,
    files_only: z.boolean().nullish().describe("Give only the path of each file that matches"),
  }),
  execute: async ({ pattern, files_only, ...where }, context) => {
    const query = { expression: compile(pattern), isFilesOnly: files_only ?? false, maxMatches: MAX_MATCHES };
    const { matches, unread } = await searchFiles(query, where, context);
    const lines: string[] = [];
    for (const { before, text, start, end, after } of matches)
      lines.push(before + (await context.redactor.cut(text, start, end)) + after);
    const text = lines.join("\n") || "No matches.";
    if (matches.length === MAX_MATCHES)
      return { text: `${text}\n[Only the first ${MAX_MATCHES} matches. Narrow the search.]` };
    if (unread.length === 0) return { text };
    return { text: `${text}\n[Not searched, being secret, generated, not text or too large: ${named(unread)}.]` };
  },
});

// The built-in agent's tools.

import type { Tool } from "../tool.ts";
import { runCommand } from "./command.ts";
import { fetchUrl } from "./fetch.ts";
import { editFile, readFile, writeFile } from "./files.ts";
import { listFiles, search } from "./find.ts";
import { git } from "./git.ts";
import { askPerson, updatePlan } from "./person.ts";
import { SHEET_TOOLS } from "./sheets.ts";

export const PERSON_TOOLS: readonly Tool[] = [askPerson, updatePlan];

/** Those that an outside agent gets too. */
export const TOOLS: readonly Tool[] = [
  readFile,
  writeFile,
  editFile,
  listFiles,
  search,
  runCommand,
  fetchUrl,
  git,
  ...SHEET_TOOLS,
];

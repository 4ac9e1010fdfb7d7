// The built-in agent's tools.

import type { Tool } from "../tool.ts";
import { runCommand } from "./command.ts";
import { editFile, readFile, writeFile } from "./files.ts";
import { listFiles, search } from "./find.ts";

export const TOOLS: readonly Tool[] = [readFile, writeFile, editFile, listFiles, search, runCommand];

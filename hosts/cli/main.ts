#!/usr/bin/env node
// The `bothy` command. Each subcommand loads its code only when it runs, which keeps start-up short.

import { Command } from "commander";

const program = new Command("bothy")
  .description("A workspace where people and AI agents work on the same files without overwriting each other.")
  .option("-C <dir>", "use this folder as the workspace");

await program.parseAsync();

#!/usr/bin/env node
// The `bothy` command: every subcommand's usage. The code of each is in commands/, loaded by `lazily`.

import { Command } from "commander";
import { tolerateClosedPipes } from "./frame.ts";
import { EXIT } from "./invocation.ts";

const program = new Command("bothy")
  .description("A workspace where people and AI agents work on the same files without overwriting each other.")
  .option("-C <dir>", "use this folder as the workspace")
  .enablePositionalOptions()
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage));

// Agents

// The sandbox

// Environments

// History

tolerateClosedPipes();
await program.parseAsync();

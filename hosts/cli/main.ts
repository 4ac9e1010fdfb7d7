#!/usr/bin/env node
// The `bothy` command: every subcommand's usage. The code of each is in commands/, loaded by `lazily`.

import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addAgentCommands } from "./agent-usage.ts";
import { addCrewCommands } from "./crew-usage.ts";
import { addExamples } from "./examples.ts";
import { gather, lazily, tolerateClosedPipes } from "./frame.ts";
import { addGitCommands } from "./git-usage.ts";
import { arrangeHelp } from "./help.ts";
import { addHubCommands } from "./hub-usage.ts";
import { EXIT } from "./invocation.ts";
import { addNetworkCommands } from "./network-usage.ts";
import { addSheetCommands } from "./sheet-usage.ts";

const program = new Command("bothy")
  .description("A workspace where people and AI agents work on the same files without overwriting each other.")
  .version(manifest.version, "--version", "print the version")
  .option("-C <dir>", "use this folder as the workspace")
  .enablePositionalOptions()
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage));

const FORWARD = "let this computer reach a port of the sandbox on its own loopback";
const NO_ASK = "refuse the hosts that are not allowed, without asking";
const sandboxCommand = (name: string): Command =>
  program
    .command(name)
    .option("--with <env>", "add an environment, such as python", gather)
    .option("--root <dir>", "use this unpacked Linux tree, read-only, in place of an environment")
    .option("--env <name=value>", "set a variable in the sandbox", gather)
    .option("--allow-host <host>", "let the sandbox reach a public host, such as example.com or *.example.com", gather)
    .option("--allow-local <host>", "let it reach a loopback or private host, such as localhost:5432", gather)
    .option("--throwaway", "start without what was installed in this workspace, and keep nothing outside /workspace")
    .option("--memory <mib>", "limit the sandbox's memory (default: 1024)")
    .option("--no-jit", "interpret every instruction")
    .option("--eager-jit", "translate every instruction, however cold: slow, for testing the translator");

// The app
program
  .command("app")
  .description("serve the app on this computer, and open it on a sample workspace")
  .option("--port <number>", "listen on this port; 0 picks a free one")
  .option("--with <env>", "offer another environment besides python", gather)
  .option("--no-open", "only print the address")
  .action(lazily(async () => (await import("./commands/app.ts")).app));
program
  .command("site")
  .description("write the app and its environments as a static site")
  .argument("<dir>")
  .option("--with <env>", "offer another environment besides python", gather)
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/site.ts")).site));

addAgentCommands(program, sandboxCommand);

// The sandbox
sandboxCommand("exec")
  .description("run one program in the sandbox, and land its changes as your own commit")
  .argument("<command...>")
  .option("--dry-run", "show the changes, and land none")
  .option("--timeout <seconds>", "stop the program after this long")
  .option("--forward <[host-port:]port>", FORWARD, gather)
  .option("--no-ask", NO_ASK)
  .option("--profile", "report where the sandbox's time went")
  .option("--json", "print the output, the status and the changes as JSON")
  .passThroughOptions()
  .action(lazily(async () => (await import("./commands/exec.ts")).exec, EXIT.execFailed));
sandboxCommand("shell")
  .description("open a shell in the sandbox; each command's changes land as it ends")
  .option("--forward <[host-port:]port>", FORWARD, gather)
  .option("--no-ask", NO_ASK)
  .action(lazily(async () => (await import("./commands/shell.ts")).shell, EXIT.execFailed));

// Environments
const env = program.command("env").description("the Debian packages that a sandbox starts from");
env
  .command("list", { isDefault: true })
  .description("list the environments, and which of them are built")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/env.ts")).list));
env
  .command("add")
  .description("build environments, or any Debian packages, now and not on first use")
  .argument("<name...>")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/env.ts")).add));
env
  .command("remove")
  .description("delete built environments")
  .argument("<name...>")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/env.ts")).remove));
env
  .command("reset")
  .description("discard what your commands in this workspace wrote outside /workspace")
  .action(lazily(async () => (await import("./commands/reset.ts")).reset));
env
  .command("export")
  .description("write environments, and base, as static files for a site or an app's bundle")
  .argument("<dir>")
  .argument("<name...>")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/env.ts")).exportTo));

addNetworkCommands(program);
addSheetCommands(program);
addGitCommands(program);
addCrewCommands(program);
addHubCommands(program);

// History
program
  .command("log")
  .description("show the workspace's history, newest first")
  .option("-n, --limit <count>", "show only this many commits")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/log.ts")).log));
program
  .command("show")
  .description("show the diff of a commit, a run or a proposal")
  .argument("<id>")
  .option("--full", "leave nothing out")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/show.ts")).show));
program
  .command("why")
  .description("say who set a file, a cell or what is in a folder, and why")
  .argument("<path>")
  .argument("[cell]")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/why.ts")).why));
program
  .command("undo")
  .description("reverse a run or a commit, by default the latest by an agent or a command")
  .argument("[id]")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/undo.ts")).undo));
program
  .command("verify")
  .description("check the hash chain and every stored content")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/verify.ts")).verify));

const upkeep = (): Promise<typeof import("./commands/upkeep.ts")> => import("./commands/upkeep.ts");
program
  .command("trash")
  .description("list the removed files that can be restored")
  .option("--json", "print JSON")
  .action(lazily(async () => (await upkeep()).trash));
program
  .command("restore")
  .description("bring back a removed file or folder, or with --at an earlier state of any")
  .argument("<path>")
  .option("--at <commit>", "put it back as it was just after this commit; 0 is before the first")
  .option("--json", "print JSON")
  .action(lazily(async () => (await upkeep()).restore));
program
  .command("gc")
  .description("free the space of old versions; their receipts stay")
  .option("--keep-days <days>", "keep versions this long, now and from now on (at first, 90)")
  .option("--json", "print JSON")
  .action(lazily(async () => (await upkeep()).gc));
program
  .command("purge")
  .description("destroy the past versions of a file or folder")
  .argument("<path>")
  .option("--confirm <code>", "the code that was shown with what would be destroyed")
  .option("--json", "print JSON")
  .action(lazily(async () => (await upkeep()).purge));
program
  .command("forget")
  .description("destroy this folder's history, proposals and conversations; its files stay")
  .option("--confirm <code>", "the code that was shown with what would be destroyed")
  .option("--json", "print JSON")
  .action(lazily(async () => (await upkeep()).forget));
program
  .command("export")
  .description("write the workspace's files and history to one archive")
  .argument("<archive>")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/archive.ts")).exportArchive));
program
  .command("import")
  .description("fill an empty folder from such an archive")
  .argument("<archive>")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/archive.ts")).importArchive));

const review = program.command("review").description("look at, approve or reject the changes that wait for you");
review
  .command("list", { isDefault: true })
  .description("list the proposals that are waiting")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/review.ts")).list));
review
  .command("show")
  .description("show what approving a proposal would do")
  .argument("<id>")
  .option("--full", "leave nothing out")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/review.ts")).show));
review
  .command("approve")
  .description("apply a proposal, or only some of its files")
  .argument("<id>")
  .argument("[paths...]")
  .option("--digest <digest>", "approve only if it is still what `review show --json` gave this digest for")
  .option("--overwrite", "where there is a conflict, take the proposal's side")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/review.ts")).approve));
review
  .command("reject")
  .description("discard a proposal")
  .argument("<id>")
  .option("--json", "print JSON")
  .action(lazily(async () => (await import("./commands/review.ts")).reject));

addExamples(program);
arrangeHelp(program);
tolerateClosedPipes();
program.parseAsync();

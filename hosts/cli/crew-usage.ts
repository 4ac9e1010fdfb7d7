// The usage of `bothy crew` and `bothy doctor`.

import { type Command, Option } from "commander";
import { HARNESSES } from "../../worker/crew/api.ts";
import { withService } from "./agent-usage.ts";
import { gather, lazily } from "./frame.ts";
import type { Handler } from "./invocation.ts";

const steering = (): Promise<typeof import("./commands/crew.ts")> => import("./commands/crew.ts");
const backlog = (): Promise<typeof import("./commands/crew-backlog.ts")> => import("./commands/crew-backlog.ts");

const withHarness = (command: Command): Command =>
  withService(command)
    .addOption(
      new Option("--harness <harness>", "the agent program; all but the built-in one run on the host").choices(
        HARNESSES,
      ),
    )
    .option("--command <command>", "start the program this way; alone, it also says which harness is meant")
    .option("--model <model>", "PROVIDER/ID for the built-in agent, or the program's own name for a model")
    .option("--read-only", "let it only read");

export function addCrewCommands(program: Command): void {
  const crew = program
    .command("crew")
    .description("architects and builders that take tasks to merged changes, through your gates");
  const add = <Options>(
    usage: string,
    about: string,
    example: string,
    load: () => Promise<Handler<Options>>,
  ): Command =>
    crew
      .command(usage)
      .description(about)
      .option("--json", "print JSON")
      .addHelpText("after", `\nExample:\n  bothy crew ${usage.split(" ")[0]} ${example}`.trimEnd())
      .action(lazily(load));

  withHarness(
    add(
      "spawn [issue]",
      "start a builder in its own worktree, and return",
      '--task "Add a --quiet flag" --name quiet',
      async () => (await steering()).spawn,
    ),
  )
    .option("--task <text>", "what to do, in place of an issue or besides it")
    .option("--name <name>", "by default, from the task")
    .option("--protocol <protocol>", "air (the default), bugfix, pir, spir, aspir, or the project's own")
    .option("--architect <name>", "whose builder it is (default: main)")
    .option("--area <area>", "for grouping; by default, from an issue's area/ label")
    .option("--with <env>", "add an environment to its sandbox", gather)
    .option("--root <dir>", "use this unpacked Linux tree in its sandbox, in place of an environment");
  add(
    "status [name]",
    "list the builders, or say all about one",
    "quiet",
    async () => (await import("./commands/crew-status.ts")).status,
  ).option("--architects", "list the architects in their place");
  add(
    "send <name> <text...>",
    "message a builder, `architect` or `architect:NAME`; - reads it from stdin",
    'architect "What is left?"',
    async () => (await steering()).send,
  );
  add(
    "attach [name]",
    "show an agent's terminal, or with NAME:dev its dev server's, and type to it; Ctrl-] leaves",
    "quiet",
    async () => (await import("./commands/crew-attach.ts")).attach,
  );
  add("diff <name>", "show a builder's changes since the merge base", "quiet", async () => (await steering()).diff);
  add("approve <name>", "open the gate that it waits at", "quiet", async () => (await steering()).approve).option(
    "--digest <digest>",
    "only if it is still what `diff` gave this digest for",
  );
  add(
    "reject <name> [reason...]",
    "send it back from its gate",
    'quiet "It also hides errors"',
    async () => (await steering()).reject,
  );
  add(
    "merge <name>",
    "merge its approved work: its pull request, or with no forge its branch",
    "quiet",
    async () => (await steering()).merge,
  );
  withService(
    add(
      "consult <name> [subject]",
      "have reviewers read its spec, plan or diff",
      "quiet plan --reviewer codex --model anthropic/claude-opus-4-5",
      async () => (await steering()).consult,
    ),
  )
    .option("--model <model>", "a model to review with, in place of those in the settings", gather)
    .option("--reviewer <harness>", "another maker's program to review with", gather);
  add(
    "rollback <name> <phase>",
    "take it back to the start of a phase",
    "quiet plan",
    async () => (await steering()).rollBack,
  );
  add("retry <name>", "let one that has failed go on", "quiet", async () => (await steering()).retry);
  add("dev <name>", "start its dev server", "quiet", async () => (await steering()).dev).option("--stop", "stop it");
  add(
    "receipts <name>",
    "show its receipts, also after it was cleaned up",
    "quiet",
    async () => (await steering()).receipts,
  );
  add(
    "cleanup <name>",
    "remove it and its worktree; work that was not merged is saved under a ref",
    "quiet",
    async () => (await steering()).cleanUp,
  ).option("--force", "also when that loses secret files or unapproved changes");
  withHarness(
    add(
      "architect <name> <brief...>",
      "add an architect",
      'web "You own the front end"',
      async () => (await steering()).addArchitect,
    ),
  );
  add(
    "backlog [words...]",
    "list the open issues, or with no forge the tasks",
    "login",
    async () => (await backlog()).list,
  );
  add("issue <id>", "show an issue", "'#1234' --open", async () => (await backlog()).show).option(
    "--open",
    "open it in the browser, if it has an address",
  );
  add(
    "comment <id> <text...>",
    "comment on an issue",
    '1234 "Seen on Linux too"',
    async () => (await backlog()).comment,
  );
  add(
    "task <title> [body...]",
    "add a task to the backlog of a project that has no forge",
    '"Add a --quiet flag"',
    async () => (await backlog()).addTask,
  );
  add("protocols", "list the protocols, with their [gates]", "", async () => (await backlog()).protocols);
  add(
    "stop",
    "pause this workspace's crew, and end the background hub if it serves nothing else",
    "",
    async () => (await import("./commands/crew-stop.ts")).stop,
  );
  add(
    "done [summary...]",
    "for an agent in a terminal: end your turn",
    '"Added the flag and a test"',
    async () => (await steering()).done,
  );
  crew.command("mcp", { hidden: true }).action(lazily(async () => (await import("./commands/crew-mcp.ts")).mcp));

  program
    .command("doctor")
    .description("check the set-up, and say how to mend it")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  bothy doctor")
    .action(lazily(async () => (await import("./commands/doctor.ts")).doctor));
}

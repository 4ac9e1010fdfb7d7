// The usage of the commands for agents: their runs, models and keys.

import { type Command, Option } from "commander";
import { APIS, THINKING } from "../../worker/agent/models/providers.ts";
import { gather, lazily } from "./frame.ts";

const withMode = (command: Command): Command =>
  command
    .option("-y, --yes", "land each change at once; undo reverses the run")
    .option("--read-only", "let it read and run commands, and refuse every change")
    .option("--allow-secret <path>", "let its commands read this secret file; the model never sees the values", gather);

export const withService = (command: Command): Command =>
  command
    .option("--base-url <url>", "the address of another service; its key, if any, goes in BOTHY_API_KEY")
    .addOption(new Option("--api <api>", "the API that the service speaks").choices(APIS))
    .addOption(new Option("--thinking <level>", "how hard the model reasons (default: its own)").choices(THINKING));

function addRuns(runs: Command): void {
  const load = (): Promise<typeof import("./commands/runs.ts")> => import("./commands/runs.ts");
  const add = (usage: string, about: string, handler: keyof Awaited<ReturnType<typeof load>>): Command =>
    runs
      .command(usage, { isDefault: handler === "list" })
      .description(about)
      .option("--json", "print JSON")
      .action(lazily(async () => (await load())[handler]));
  add("list [words...]", "list them, the latest first, or only those that hold these words", "list").alias("search");
  add("export <run>", "print one as Markdown", "exportOne").alias("show");
  add("rename <run> <title...>", "give one another title", "rename");
  add("rewind <run> [number]", "take back your last message, or all from this one, and what they changed", "rewind");
  add("delete <run>", "delete one; its changes and their receipts stay", "remove");
}

function addModels(model: Command): void {
  model
    .command("list", { isDefault: true })
    .description("list the catalogue")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("./commands/model.ts")).list));
  withService(model.command("add <name> [model]"))
    .description("add or replace a name for PROVIDER/ID, or for an id with --base-url")
    .option("--price <input,output>", "for a million tokens; cache reads and writes may follow")
    .option("--context <tokens>", "how much the model holds")
    .option("--default", "use it when no model is named")
    .action(lazily(async () => (await import("./commands/model.ts")).add));
  model
    .command("remove <name>")
    .description("take a model out of the catalogue")
    .action(lazily(async () => (await import("./commands/model.ts")).remove));
}

function addKeys(key: Command): void {
  key
    .command("list", { isDefault: true })
    .description("say where each service's key comes from")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("./commands/key.ts")).list));
  key
    .command("set <service>")
    .description("store the key for a provider or an address; it is asked for, or read from stdin")
    .action(lazily(async () => (await import("./commands/key.ts")).set));
  key
    .command("remove <service>")
    .description("delete a stored key")
    .action(lazily(async () => (await import("./commands/key.ts")).remove));
}

function addPolicy(program: Command): void {
  const load = (): Promise<typeof import("./commands/policy.ts")> => import("./commands/policy.ts");
  const policy = program.command("policy").description("what an agent may do here, and a conversation's grants");
  policy
    .command("show [run]", { isDefault: true })
    .description("show what a new run may do, or this one")
    .option("--json", "print JSON")
    .action(lazily(async () => (await load()).show));
  policy
    .command("allow <run> <kind> <name>")
    .description("grant a conversation a host, a local host, a secret or a tool")
    .action(lazily(async () => (await load()).allow));
  policy
    .command("revoke <run> <kind> <name>")
    .description("take such a grant back")
    .action(lazily(async () => (await load()).revoke));
  program
    .command("trust")
    .description("show what this repository's .bothy/settings.json asks for, and trust it")
    .option("--confirm <code>", "the code that was shown with it")
    .option("--revoke", "trust it no longer")
    .option("--json", "print JSON")
    .action(lazily(async () => (await load()).trust));
}

function addServers(mcp: Command): void {
  const load = (): Promise<typeof import("./commands/mcp-servers.ts")> => import("./commands/mcp-servers.ts");
  mcp
    .command("add <name> <command-or-url> [args...]")
    .description("offer the agent another MCP server's tools; put -- before a command that has flags")
    .option("--env <name=value>", "set a variable for the command", gather)
    .option("--header <name: value>", "send a header to the address", gather)
    .action(lazily(async () => (await load()).add));
  mcp
    .command("list")
    .description("list those servers")
    .option("--json", "print JSON")
    .action(lazily(async () => (await load()).list));
  mcp
    .command("remove <name>")
    .description("remove one")
    .action(lazily(async () => (await load()).remove));
}

export function addAgentCommands(program: Command, sandboxCommand: (name: string) => Command): void {
  withService(withMode(sandboxCommand("run")))
    .description("give an agent a task, or with none chat with it; its changes wait for you unless you pass --yes")
    .argument("[task...]")
    .option(
      "--model <model>",
      "PROVIDER/ID, a name from `bothy model`, or an id with --base-url (default: BOTHY_MODEL)",
    )
    .option("--attach <file>", "send a text file, PDF or image with the task", gather)
    .option("--allow-tool <server[/tool]>", "let it call this MCP server's tools without asking", gather)
    .option("--switch-provider", "agree to send a resumed conversation to another service than it was with")
    .option("--resume", "continue the latest run, or the one whose id comes before the task")
    .option("--max-steps <count>", "stop after this many replies (default: 200)")
    .option("--max-tokens <count>", "stop once this many tokens have been sent and received")
    .option("--max-seconds <count>", "start no new round after this long")
    .option("--max-cost <amount>", "stop once it has cost this much, by the model's price in the catalogue")
    .option("--max-bytes <count>", "stop once it has written this many bytes to the workspace")
    .option("--max-context <tokens>", "sum the conversation up when a round is this large (default: 100000)")
    .option("--json", "print the outcome, the answer and the diff as JSON")
    .action(lazily(async () => (await import("./commands/run.ts")).run));
  addRuns(program.command("runs").description("list, search, rename, export, rewind or delete the conversations here"));
  addModels(program.command("model").description("your own names for models, with their addresses and prices"));
  addKeys(program.command("key").description("models' keys, kept in the system's keychain"));
  addPolicy(program);
  const mcp = withMode(sandboxCommand("mcp"))
    .description("serve the agent's tools to an MCP client on stdio; its changes wait for you unless you pass --yes")
    .action(lazily(async () => (await import("./commands/mcp.ts")).mcp));
  addServers(mcp);
}

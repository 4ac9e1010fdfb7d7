// The usage of the commands for agents: their runs, models and keys.

import { type Command, Option } from "commander";
import { APIS, THINKING } from "../../worker/agent/models/providers.ts";
import { gather, lazily } from "./frame.ts";

const withMode = (command: Command): Command =>
  command
    .option("-y, --yes", "land each change at once; undo reverses the run")
    .option("--read-only", "let it read and run commands, and refuse every change");

const withService = (command: Command): Command =>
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

export function addAgentCommands(program: Command, sandboxCommand: (name: string) => Command): void {
  withService(withMode(sandboxCommand("run")))
    .description("give an agent a task, or with none chat with it; its changes wait for you unless you pass --yes")
    .argument("[task...]")
    .option(
      "--model <model>",
      "PROVIDER/ID, a name from `bothy model`, or an id with --base-url (default: BOTHY_MODEL)",
    )
    .option("--attach <file>", "send a text file, PDF, PNG or JPEG with the task", gather)
    .option(
      "--allow-secret <path>",
      "let its commands read this secret file; the values stay hidden from the model",
      gather,
    )
    .option("--resume", "continue the latest run, or the one whose id comes before the task")
    .option("--max-steps <count>", "stop after this many replies (default: 200)")
    .option("--max-tokens <count>", "stop once this many tokens have been sent and received")
    .option("--max-seconds <count>", "start no new round after this long")
    .option("--max-cost <amount>", "stop once it has cost this much, by the model's price in the catalogue")
    .option("--max-bytes <count>", "stop once it has written this many bytes to the workspace")
    .option("--max-context <tokens>", "sum the conversation up when a round is this large (default: 100000)")
    .option("--json", "print the outcome, the answer and the diff as JSON")
    .action(lazily(async () => (await import("./commands/run.ts")).run));
  addRuns(program.command("runs").description("list, search, rename, export or delete the conversations here"));
  addModels(program.command("model").description("your own names for models, with their addresses and prices"));
  addKeys(program.command("key").description("models' keys, kept in the system's keychain"));
  withMode(sandboxCommand("mcp"))
    .description("serve the agent's tools to an MCP client on stdio; its changes wait for you unless you pass --yes")
    .action(lazily(async () => (await import("./commands/mcp.ts")).mcp));
}

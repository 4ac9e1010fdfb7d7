// The usage of `bothy serve`, and of the commands for hubs and rooms.

import { type Command, Option } from "commander";
import { APIS, THINKING } from "../../worker/agent/models/providers.ts";
import { gather, lazily } from "./frame.ts";

const DATABASE = "a postgres:// URL or the path of a SQLite file (default: BOTHY_DATABASE, or one in BOTHY_HOME)";

const ONCE = "send and take what there is, and then stop";

export function addHubCommands(program: Command): void {
  program
    .command("serve")
    .description("serve this folder, and a team's rooms, with the app and an API")
    .option("--port <number>", "listen on this port; 0 picks a free one")
    .option("--host <address>", "listen on this address, such as 0.0.0.0 (default: 127.0.0.1)")
    .option("--origin <url>", "an address by name at which people reach the hub, as through a proxy", gather)
    .option("--cert <file>", "serve HTTPS with this certificate, in PEM")
    .option("--key <file>", "and this private key")
    .option("--database <url>", DATABASE)
    .option("--name <name>", "your name in the rooms that you make (default: your user name)")
    .option("--no-folder", "serve only rooms")
    .option("--model <name>", "the default model of the hub's runs")
    .option("--base-url <url>", "the address of that model's service")
    .addOption(new Option("--api <api>", "the protocol that it speaks").choices(APIS))
    .addOption(new Option("--thinking <level>", "how long it thinks").choices(THINKING))
    .option("--allow-host <host>", "let sandboxes reach a public host, from the hub or a browser", gather)
    .option("--allow-local <host>", "let them reach a loopback or private host", gather)
    .option("--json", "print the address as JSON")
    .action(lazily(async () => (await import("./commands/serve.ts")).serve));

  const room = (): Promise<typeof import("./commands/room.ts")> => import("./commands/room.ts");
  program
    .command("share")
    .description("make this folder a room on a hub, and keep the two in step")
    .argument("<link>", "the address that `bothy serve` printed, or a link for another device")
    .option("--name <name>", "the room's name (default: the folder's)")
    .option("--once", ONCE)
    .action(lazily(async () => (await room()).share));
  program
    .command("join")
    .description("fill this empty folder from a room, and keep the two in step")
    .argument("<link>", "an invitation")
    .option("--name <name>", "your name in the room")
    .option("--once", ONCE)
    .action(lazily(async () => (await room()).join));
  program
    .command("sync")
    .description("keep this folder in step with its room")
    .option("--once", ONCE)
    .action(lazily(async () => (await room()).sync));
  program
    .command("invite")
    .description("print a link that lets one person into this folder's room")
    .addOption(new Option("--role <role>", "their role").choices(["owner", "editor", "viewer"]).default("editor"))
    .option("--hours <hours>", "how long the link lasts", "24")
    .option("--device", "print a link that signs in another device of your own")
    .option("--json", "print JSON")
    .action(lazily(async () => (await room()).invite));
  program
    .command("unshare")
    .description("stop following the room; the files stay on both sides")
    .action(lazily(async () => (await room()).unshare));

  const commands = (): Promise<typeof import("./commands/hub.ts")> => import("./commands/hub.ts");
  const hub = program.command("hub").description("your background hub, and a hub's database");
  hub
    .command("status", { isDefault: true })
    .description("say whether the background hub is running, and what it serves")
    .option("--json", "print JSON")
    .action(lazily(async () => (await commands()).status));
  hub
    .command("start")
    .description("have the background hub serve this folder, and print its address")
    .option("--json", "print JSON")
    .action(lazily(async () => (await commands()).start));
  hub
    .command("stop")
    .description("stop the background hub; its runs go on when it next starts")
    .action(lazily(async () => (await commands()).stop));
  hub
    .command("run", { hidden: true })
    .action(lazily(async () => (await import("./commands/serve.ts")).runInBackground));
  hub
    .command("backup")
    .description("write a hub's rooms and members to one file, even while it runs")
    .argument("<file>")
    .option("--database <url>", DATABASE)
    .action(lazily(async () => (await commands()).backup));
  hub
    .command("restore")
    .description("fill a database that has no rooms from such a file")
    .argument("<file>")
    .option("--database <url>", DATABASE)
    .action(lazily(async () => (await commands()).restore));
  hub
    .command("move")
    .description("copy a stopped hub into another database, such as PostgreSQL")
    .argument("<url>")
    .option("--database <url>", DATABASE)
    .action(lazily(async () => (await commands()).move));
}

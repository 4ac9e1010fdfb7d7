// The usage of `bothy network`.

import { Argument, type Command } from "commander";
import { lazily } from "./frame.ts";

const commands = (): Promise<typeof import("./commands/network.ts")> => import("./commands/network.ts");

export function addNetworkCommands(program: Command): void {
  const network = program.command("network").description("the hosts that sandboxes may reach, and their mirrors");
  network
    .command("list", { isDefault: true })
    .description("list the hosts that are allowed in this workspace, and the mirrors")
    .option("--json", "print JSON")
    .action(lazily(async () => (await commands()).list));
  network
    .command("allow")
    .description("let this workspace's sandboxes reach hosts from now on, an agent's too")
    .argument("<host...>")
    .option("--local", "also at a loopback, private or link-local address")
    .option("--everywhere", "in every workspace")
    .action(lazily(async () => (await commands()).allow));
  network
    .command("remove")
    .description("take back hosts that were allowed here or everywhere")
    .argument("<host...>")
    .action(lazily(async () => (await commands()).remove));
  network
    .command("mirror")
    .description("set where a package manager looks; without an address, go back to the default")
    .addArgument(new Argument("<program>").choices(["apt", "pip", "npm"]))
    .argument("[address]")
    .action(lazily(async () => (await commands()).mirror));
}

// `bothy mcp add`, `list` and `remove`: the MCP servers whose tools the agent may ask to use.

import { describeServer, type Server } from "../../../worker/agent/servers/settings.ts";
import { BothyError } from "../../../worker/errors.ts";
import { readServers, writeServers } from "../../node/mcp-servers.ts";
import { variablesOf } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, oneLine, paint, print, printJson } from "../output.ts";

interface Flags {
  readonly env?: readonly string[];
  readonly header?: readonly string[];
}

function headersOf({ header = [] }: Flags): Record<string, string> {
  const pairs = header.map((typed) => {
    const [, name, value] = /^([\w-]+):\s*(.+)$/.exec(typed) ?? [];
    // What was typed is not repeated, since it may be a key.
    if (!name || !value) throw new BothyError("usage", '--header takes "NAME: VALUE".');
    return [name, value];
  });
  return Object.fromEntries(pairs);
}

export async function add({ args: [name = "", command = "", ...args], options }: Invocation<Flags>): Promise<number> {
  const server: Server = /^https?:\/\//.test(command)
    ? { url: command, headers: headersOf(options) }
    : { command, args, env: variablesOf(options) };
  writeServers({ ...readServers(), [name]: server });
  print(`The agent is now offered the tools of ${name}, and asks before it calls one.`);
  return EXIT.done;
}

export async function remove({ args: [name = ""] }: Invocation): Promise<number> {
  const servers = new Map(Object.entries(readServers()));
  if (!servers.delete(name)) throw new BothyError("usage", `There is no MCP server called ${name}.`);
  writeServers(Object.fromEntries(servers));
  print(`Removed ${name}.`);
  return EXIT.done;
}

export async function list({ options }: Invocation): Promise<number> {
  const rows = Object.entries(readServers()).map(([name, server]) => ({ name, server: describeServer(server) }));
  if (options.json) printJson(rows);
  else if (rows.length === 0) notice("There are none. Add one with `bothy mcp add NAME -- COMMAND`, or its address.");
  else for (const { name, server } of rows) print(`${paint("bold", name)}  ${oneLine(server)}`);
  return EXIT.done;
}

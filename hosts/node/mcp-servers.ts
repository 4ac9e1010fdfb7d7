// The MCP servers that a person has configured, for every workspace.

import { checkServers, type Servers } from "../../worker/agent/servers/settings.ts";
import { readHomeFile, writeHomeFile } from "./home-file.ts";

const FILE = "mcp.json";

export const readServers = (): Servers => readHomeFile(FILE, ({ mcpServers }) => checkServers(mcpServers));

export const writeServers = (servers: Servers): void => writeHomeFile(FILE, { mcpServers: checkServers(servers) });

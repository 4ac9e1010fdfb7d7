// `bothy crew mcp`: the crew's tools for a harness whose commands cannot reach the hub.

import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { z } from "zod";
import manifest from "../../../package.json" with { type: "json" };
import { crewOver } from "../../../worker/crew/api.ts";
import { crewTools } from "../../../worker/crew/tools.ts";
import { callAsAgent } from "../crew.ts";
import { harnessed } from "../harnessed.ts";
import { EXIT } from "../invocation.ts";

export async function mcp(): Promise<number> {
  const server = new McpServer({ name: "crew", version: manifest.version });
  for (const { name, description, schema, call } of crewTools(
    crewOver(callAsAgent),
    harnessed()?.address.startsWith("architect:") ?? false,
  ))
    server.registerTool(name, { description, inputSchema: (schema as z.ZodObject).shape }, async (input: object) => ({
      content: [{ type: "text", text: await call(input) }],
    }));
  await server.connect(new StdioServerTransport());
  await once(process.stdin, "end");
  return EXIT.done;
}

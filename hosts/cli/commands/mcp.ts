// `bothy mcp`: the agent's tools as an MCP server on stdio.

import { isAbsolute } from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../../package.json" with { type: "json" };
import { openToolbox, type Toolbox } from "../../../worker/agent/toolbox.ts";
import { nodeAgentHost } from "../../node/agent-host.ts";
import { exitSoon, type ModeFlags, modeOf, type RightFlags, rightsFrom } from "../agent-flags.ts";
import { type GuestFlags, sandboxOptionsOf, variablesOf } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { pathWithin, withWorkspace } from "../workspace.ts";

const MAX_NAME_CHARACTERS = 80;
/** Well within the minute after which clients give up on a call that shows no progress. */
const PROGRESS_EVERY_MS = 5000;

/** A client's model knows files by their places on this computer, from its own tools. */
function withinWorkspace(folder: string, input: Record<string, unknown>): object {
  const { path } = input;
  if (typeof path !== "string" || !isAbsolute(path)) return input;
  const inside = pathWithin(folder, path);
  return inside === undefined ? input : { ...input, path: inside || "." };
}

function serverFor(folder: string, { tools, instructions, call }: Toolbox): Server {
  const server = new Server(
    { name: "bothy", version: manifest.version },
    { capabilities: { tools: {} }, instructions },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, parameters, isReadOnly }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: "object" as const },
      annotations: { readOnlyHint: isReadOnly, openWorldHint: name === "fetch_url" || name === "git" },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    if (!tools.some(({ name }) => name === params.name))
      throw new McpError(ErrorCode.InvalidParams, `There is no tool named ${params.name}.`);
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const timer = setInterval(() => {
      if (progressToken === undefined) return;
      sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++progress } }).catch(
        () => {},
      );
    }, PROGRESS_EVERY_MS);
    const input = withinWorkspace(folder, params.arguments ?? {});
    const { text, isError } = await call(params.name, input, signal).finally(() => clearInterval(timer));
    return { content: [{ type: "text", text }], isError: isError ?? false };
  });
  return server;
}

export function mcp({ folder, options }: Invocation<GuestFlags & ModeFlags & RightFlags>): Promise<number> {
  return withWorkspace(folder, async (workspace) => {
    const toolbox = await openToolbox({
      ...nodeAgentHost,
      workspace,
      rights: rightsFrom(folder, options),
      sandbox: sandboxOptionsOf(folder, options, workspace),
      variables: variablesOf(options),
      mode: modeOf(options),
      name: () => server.getClientVersion()?.name.slice(0, MAX_NAME_CHARACTERS).toWellFormed() || "MCP client",
    });
    const server: Server = serverFor(folder, toolbox);
    await server.connect(new StdioServerTransport());
    await new Promise((leave) => {
      // A client that closes its end may still be waiting for what it has asked.
      process.stdin.once("end", () => setImmediate(() => toolbox.close().then(() => setImmediate(leave))));
      process.once("SIGINT", leave).once("SIGTERM", leave);
    });
    // This cancels a command, whose changes then wait for a person.
    await server.close();
    await toolbox.close();
    return EXIT.done;
  }).then(exitSoon);
}

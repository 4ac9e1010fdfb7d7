// The tools of other MCP servers, as the agent's own. They act outside the sandbox, so each call needs a grant.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult, Tool as ServerTool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { AgentHost } from "../host.ts";
import { cutToFit, defineTool, type Tool } from "../tool.ts";
import type { Server, Servers } from "./settings.ts";

const START = { timeout: 30_000 };
/** Progress starts the wait again, up to the longer of these. */
const CALL = { timeout: 300_000, maxTotalTimeout: 3_600_000, resetTimeoutOnProgress: true };
const END_TIMEOUT_MS = 2000;
const MAX_PAGES = 100;
/** With the built-in ones, within the 128 that Chat Completions takes. */
const MAX_TOOLS = 100;
const MAX_NAME_CHARACTERS = 64;
const MAX_DESCRIPTION_CHARACTERS = 1024;

export interface OpenServers {
  readonly tools: readonly Tool[];
  close(): Promise<void>;
}

async function transportTo(server: Server, { startServer }: AgentHost, folder?: string): Promise<Transport> {
  if ("url" in server) {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    // A redirect would carry the headers, which hold a key, somewhere else.
    const requestInit = { headers: server.headers, redirect: "error" } as const;
    return new StreamableHTTPClientTransport(new URL(server.url), { requestInit });
  }
  if (!startServer) throw new Error("this host cannot start programs");
  return startServer(server, folder);
}

/** The SDK never stops listening to a signal, and would later cancel a request that had long been answered. */
function whileAsked<T>(signal: AbortSignal, ask: (signal: AbortSignal) => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const own = new AbortController();
  const abort = (): void => own.abort(signal.reason);
  signal.addEventListener("abort", abort);
  return ask(own.signal).finally(() => signal.removeEventListener("abort", abort));
}

async function listTools(client: Client, signal: AbortSignal): Promise<ServerTool[]> {
  const tools: ServerTool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  for (let page = 0, cursor: string | undefined; page < MAX_PAGES && (page === 0 || cursor); page++) {
    const listed = await whileAsked(signal, (own) => client.listTools({ cursor }, { ...START, signal: own }));
    // One that runs only as a task cannot simply be called.
    tools.push(...listed.tools.filter(({ execution }) => execution?.taskSupport !== "required"));
    cursor = listed.nextCursor;
  }
  return tools;
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    return part.type === "resource_link" ? part.uri : `[Left out: ${part.type} that is not text.]`;
  });
  return parts.length === 0 && structuredContent ? JSON.stringify(structuredContent) : parts.join("\n");
}

/** Models' APIs refuse a whole request if a tool has alternatives at its top. The server still holds a call to them. */
function asOneObject(schema: ServerTool["inputSchema"]): Record<string, unknown> {
  const { oneOf, anyOf, allOf, not: _not, enum: _enum, const: _const, ...rest } = schema;
  const parts = [oneOf, anyOf, allOf, rest].flat().map((part) => Object(part).properties);
  return { ...rest, properties: Object.assign({}, ...parts) };
}

/** Names that differ only in what a model's API does not take get a number. */
function namedApart(tools: readonly Tool[]): Tool[] {
  const taken = new Set<string>();
  return tools.map((tool) => {
    let { name } = tool;
    for (let count = 2; taken.has(name); count++)
      name = `${tool.name.slice(0, MAX_NAME_CHARACTERS - `_${count}`.length)}_${count}`;
    taken.add(name);
    return { ...tool, name };
  });
}

/** A server at an address keeps a session until it is told. */
async function leave(client: Client): Promise<void> {
  const transport = client.transport as { terminateSession?(): Promise<void> } | undefined;
  const patience = setTimeout(() => client.close(), END_TIMEOUT_MS);
  await transport?.terminateSession?.().catch(() => {});
  clearTimeout(patience);
  await client.close();
}

function toolOf(client: Client, server: string, { name, description, inputSchema, annotations }: ServerTool): Tool {
  const right = { kind: "tool", name: `${server}/${name}` } as const;
  return defineTool({
    name: `mcp__${server}__${name}`.replace(/[^\w-]/g, "_").slice(0, MAX_NAME_CHARACTERS),
    description: (description ?? name).slice(0, MAX_DESCRIPTION_CHARACTERS).toWellFormed(),
    // The server checks its own arguments.
    schema: z.looseObject({}),
    parameters: asOneObject(inputSchema),
    isReadOnly: annotations?.readOnlyHint,
    execute: async (input, { rights, signal, goingOutside, mode, redactor }) => {
      if (mode === "read-only" && !annotations?.readOnlyHint)
        throw new Error(`Refused: this run is read-only, and ${right.name} may change things.`);
      if (!(await rights.obtain(right, JSON.stringify(input, undefined, 2))))
        throw new Error(
          `Nothing ran: the person has not allowed ${right.name}. They can, with --allow-tool ${right.name}.`,
        );
      await goingOutside();
      // A server is asked for progress only if something listens.
      const result = (await whileAsked(signal, (own) =>
        client.callTool({ name, arguments: input }, undefined, { ...CALL, signal: own, onprogress: () => {} }),
      )) as CallToolResult;
      return { text: await cutToFit(textOf(result), redactor), isError: result.isError };
    },
  });
}

/** One that fails to start is reported, and the run goes on without it. */
export async function openServers(
  servers: Servers,
  host: AgentHost,
  folder: string | undefined,
  signal: AbortSignal,
  report: (message: string) => void,
): Promise<OpenServers> {
  const clients: Client[] = [];
  const open = async ([name, server]: [string, Server]): Promise<Tool[]> => {
    const client = new Client({ name: "bothy", version: "1" });
    clients.push(client);
    try {
      const transport = await transportTo(server, host, folder);
      await whileAsked(signal, (own) => client.connect(transport, { ...START, signal: own }));
      return (await listTools(client, signal)).map((tool) => toolOf(client, name, tool));
    } catch (error) {
      if (!signal.aborted)
        report(`The MCP server ${name} is left out, as it did not start: ${(error as Error).message}`);
      return [];
    }
  };
  const all = (await Promise.all(Object.entries(servers).map(open))).flat();
  const tools = namedApart(all.slice(0, MAX_TOOLS));
  if (tools.length < all.length) report(`Only ${tools.length} of the MCP servers' ${all.length} tools are offered.`);
  return { tools, close: async () => void (await Promise.allSettled(clients.map(leave))) };
}

// Bothy as a client of MCP servers that use more of the protocol than the usual one does.

import { getEventListeners } from "node:events";
import { json } from "node:stream/consumers";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { openServers } from "../../worker/agent/servers/client.ts";
import { listen } from "../support/listen.ts";

const signal = new AbortController().signal;
const BENCH = { signal, rights: { obtain: async () => true }, goingOutside() {}, redactor: { redact: (text) => text } };

/** It lists one tool a page. */
function serverWith(tools: object[]) {
  const server = new Server({ name: "s", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const at = Number(params?.cursor ?? 0);
    const nextCursor = at + 1 < tools.length ? String(at + 1) : undefined;
    return { tools: [{ inputSchema: { type: "object" }, ...tools[at] }], nextCursor } as never;
  });
  return server;
}

async function toolsOf(server: Server) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const host = { startServer: async () => near } as never;
  const { tools, close } = await openServers({ s: { command: "x" } }, host, undefined, signal, expect.unreachable);
  onTestFinished(close);
  return tools;
}

test("every page is read, and names that a model's API would confuse stay apart", async () => {
  const names = ["a.b", "a_b", ...Array.from({ length: 30 }, (_, at) => `${"long".repeat(20)}${at}`)];
  const task = { name: "task", execution: { taskSupport: "required" } };
  const tools = await toolsOf(serverWith([...names.map((name) => ({ name })), task]));
  expect(new Set(tools.map(({ name }) => name)).size).toBe(names.length);
  expect(getEventListeners(signal, "abort")).toEqual([]);
  for (const { name } of tools) expect(name).toMatch(/^[\w-]{1,64}$/);
});

test("a schema with alternatives at its top, which models' APIs refuse, is offered as one object", async () => {
  const oneOf = ["seconds", "until"].map((name) => ({ properties: { [name]: { type: "number" } }, required: [name] }));
  const inputSchema = { type: "object", properties: { why: {} }, required: ["why"], oneOf, not: {} };
  const [{ parameters }] = await toolsOf(serverWith([{ name: "wait", inputSchema }]));
  const properties = { why: {}, seconds: { type: "number" }, until: { type: "number" } };
  expect(parameters).toEqual({ type: "object", properties, required: ["why"] });
});

test("a call may go on while it shows progress, and a silent one is cancelled", async () => {
  const server = serverWith([{ name: "work" }]);
  const signals: AbortSignal[] = [];
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { sendNotification, signal }) => {
    signals.push(signal);
    const { progressToken } = params._meta ?? {};
    for (let progress = 1; progress <= 10; progress++) {
      await new Promise((done) => setTimeout(done, 60_000));
      if (params.arguments.shows && progressToken !== undefined)
        await sendNotification({ method: "notifications/progress", params: { progressToken, progress } });
    }
    return { content: [{ type: "text", text: "Done" }] };
  });
  const [tool] = await toolsOf(server);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const calls = Promise.allSettled([true, false].map((shows) => tool.execute({ shows }, BENCH as never)));
  await vi.advanceTimersByTimeAsync(601_000);
  expect(await calls).toMatchObject([{ value: { text: "Done" } }, { status: "rejected" }]);
  expect(signals.map(({ aborted }) => aborted)).toEqual([false, true]);
});

test("a session over HTTP is ended with the turn", async () => {
  const ended: string[] = [];
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: () => "one",
    onsessionclosed: (id) => void ended.push(id),
  });
  await serverWith([{ name: "a" }]).connect(transport);
  const { url } = await listen(async (request, response) =>
    transport.handleRequest(request, response, request.method === "POST" ? await json(request) : undefined),
  );
  const { tools, close } = await openServers({ s: { url } }, {} as never, undefined, signal, expect.unreachable);
  await close();
  expect([tools.length, ended]).toEqual([1, ["one"]]);
});

// An MCP server that appends to the file that NOTES names, and can say which variables it was given.

import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const said = (text) => ({ content: [{ type: "text", text }] });
const server = new McpServer({ name: "notes", version: "1" });
appendFileSync(process.env.NOTES, "");
server.registerTool("add.note", { inputSchema: { text: z.string() } }, ({ text }) => {
  appendFileSync(process.env.NOTES, text);
  return said("Noted.");
});
server.registerTool("variables", { annotations: { readOnlyHint: true } }, () => said(Object.keys(process.env).join()));
await server.connect(new StdioServerTransport());

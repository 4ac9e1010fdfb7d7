// The same day's work through each interface, as steps that are taken in order.

import { mkdirSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { COMMAND } from "../../hosts/hub/background.ts";
import type * as Library from "../../hosts/node/index.ts";
import type { EngineEvent } from "../../worker/app/engine.ts";
import { toBytes } from "../../worker/core/bytes.ts";
import { HubClient } from "../../worker/sync/client.ts";
import { BothyServer } from "../hub/servers.ts";
import { type App, workInApp } from "./app-work.ts";
import { browser } from "./browser.ts";
import { NEW_LINE, OLD_LINE, REWRITE, REWRITTEN, type Session, SORTING } from "./steps.ts";

const commandLine: Session = async (project, step) => {
  const bothy = project.bothy.bind(project);
  const last = project.rows + 1;
  await step("Start", () => bothy("log"));
  await step("Change a line of a long file", () =>
    bothy("exec", "--", "sed", "-i", `s/${OLD_LINE}/${NEW_LINE}/`, "notes.md"),
  );
  await step("A command rewrites a tenth of the files", () => bothy("exec", "--", "sh", "-c", REWRITE));
  await step("Its diff", () => bothy("show", "2"));
  await step("Why a file is as it is", () => bothy("why", REWRITTEN));
  await step("Undo it", () => bothy("undo"));
  await step("The history", () => bothy("log"));
  // Status 3 says that its changes wait.
  const propose = (): Promise<string> =>
    bothy("run", `run \`${REWRITE}\``).catch(({ code }) => (code === 3 ? "" : Promise.reject(code)));
  await step("An agent proposes the same", propose);
  const [proposal] = /\bp[0-9a-f]{8}\b/.exec(await bothy("review", "list")) ?? [];
  await step("Approve that", () => bothy("review", "approve", String(proposal)));
  await step("Read a page of a CSV file", () => bothy("sheet", "show", "orders.csv", "--range", "A900:D999"));
  await step("Set a cell in it", () => bothy("sheet", "set", "orders.csv", "C900", "7"));
  await step("Sort it", () => bothy("sheet", "edit", "orders.csv", "sort", `A2:D${last}`, "--by", "D"));
  await step("Save it as a workbook", () => bothy("sheet", "export", "orders.csv", "orders.xlsx"));
  await bothy("sheet", "set", "orders.xlsx", "E2", "=C2*D2");
  await step("Fill a column of that with a formula", () =>
    bothy("sheet", "edit", "orders.xlsx", "fill", `E2:E${last}`),
  );
  await step("Audit it", () => bothy("sheet", "audit", "orders.xlsx"));
  await bothy("git", "init");
  await bothy("git", "author", "Ann", "ann@example.com");
  await step("Git: commit every file", () => bothy("git", "commit", "-m", "Start", "."));
  await step("Git: status", () => bothy("git", "status"));
  await step("Verify", () => bothy("verify"));
  await step("Free old versions", () => bothy("gc"));
  await step("Export", () => bothy("export", project.beside("project.bothy")));

  const { operator, stop } = await BothyServer.start();
  try {
    await step("Share as a room", () => bothy("share", `${operator.address}#token=${operator.token}`, "--once"));
    const [link] = /http\S+/.exec(await bothy("invite")) ?? [];
    const copy = project.beside("copy");
    mkdirSync(copy);
    await step("Join that room", () => bothy("-C", copy, "join", String(link), "--name", "Ben", "--once"));
  } finally {
    await stop();
  }
};

const library: Session = async (project, step) => {
  const built = new URL("../../dist/node/index.js", import.meta.url).href;
  const { openWorkspace, editSheet, readSheets }: typeof Library = await import(built);
  const workspace = await step("Start", () => openWorkspace(project.folder, { home: project.home }));
  const view = await workspace.view();
  const options = { reason: "Benchmark" };
  const content = toBytes(project.notes.replace(OLD_LINE, NEW_LINE));
  await step("Change a line of a long file", () => view.land([{ op: "write", path: "notes.md", content }], options));
  await project.bothy("exec", "--", "sh", "-c", REWRITE);
  await step("Its diff", () => workspace.diff("2"));
  await step("Why a file is as it is", () => workspace.why(REWRITTEN));
  await step("Undo it", () => workspace.undo("2"));
  await step("The history", () => workspace.log());
  await step("Read a page of a CSV file", () => readSheets(view, "orders.csv"));
  await step("Set a cell in it", () => editSheet(view, "orders.csv", [{ op: "set", cell: "C900", value: 7 }], options));
  await step("Sort it", () => editSheet(view, "orders.csv", [SORTING(project.rows)], options));
  await step("Verify", () => workspace.verify());
  await step("Free old versions", () => workspace.upkeep.gc());
  await step("Export", () => workspace.upkeep.export(() => {}));
  await workspace.close();
};

const mcp: Session = async (project, step) => {
  const client = new Client({ name: "benchmark", version: "1" });
  const server = { command: process.execPath, args: [COMMAND, "mcp", "--yes"], cwd: project.folder, env: project.env };
  const call = async (name: string, input: Record<string, unknown>): Promise<void> => {
    const { isError, content } = await client.callTool({ name, arguments: input }, undefined, { timeout: 600_000 });
    if (isError) throw new Error(`${name}: ${JSON.stringify(content)}`);
  };
  const { op: action, ...sorting } = SORTING(project.rows);
  await step("Start", () => client.connect(new StdioClientTransport(server)));
  try {
    await step("Search every file", () => call("search", { pattern: "quarry 1234\\b" }));
    await call("read_file", { path: "notes.md", offset: 2490, limit: 20 });
    await step("Change a line of a long file", () =>
      call("edit_file", { path: "notes.md", old_text: OLD_LINE, new_text: NEW_LINE }),
    );
    await step("A command rewrites a tenth of the files", () => call("run_command", { command: REWRITE }));
    await step("Read a page of a CSV file", () => call("read_cells", { path: "orders.csv", range: "A900:D999" }));
    await step("Set a cell in it", () =>
      call("write_cells", { path: "orders.csv", cells: [{ cell: "C900", value: 7 }] }),
    );
    await step("Sort it", () => call("edit_sheet", { path: "orders.csv", action, ...sorting }));
    await project.bothy("sheet", "export", "orders.csv", "orders.xlsx");
    await call("describe_sheet", { path: "orders.xlsx" });
    await step("Fill a column of that with a formula", () =>
      call("fill_column", { path: "orders.xlsx", column: "E", formula: "=C2*D2" }),
    );
    await step("Audit it", () => call("audit_sheet", { path: "orders.xlsx" }));
  } finally {
    await client.close();
  }
};

const hub: Session = async (project, step) => {
  const { workspace, ...address } = JSON.parse(await step("Start", () => project.bothy("hub", "start", "--json")));
  const client = new HubClient(address);
  const call = async <T>(method: string, ...args: unknown[]): Promise<T> =>
    (await client.call<{ result: T }>(`POST /api/workspaces/:workspace/engine/${method}`, { workspace, args })).result;
  const listen: App["listen"] = (onEvent) =>
    new Promise((resolve) => {
      const stop = client.listen({
        workspace,
        onEvent: (event) => (event.type === "hello" ? resolve(stop) : onEvent(event as EngineEvent)),
      });
    });
  try {
    await workInApp({ call, listen }, project, step);
  } finally {
    await project.bothy("hub", "stop");
  }
};

export const SESSIONS: Readonly<Record<string, Session>> = {
  "Command line": commandLine,
  Library: library,
  MCP: mcp,
  Hub: hub,
  Browser: browser,
};

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";

const environments = await preparedEnvironments();

async function clientIn(files: Record<string, string>, ...flags: string[]) {
  const bothy = bothyIn(files);
  const client = new Client({ name: "an-editor", version: "1" });
  await client.connect(new StdioClientTransport(bothy.launch(["mcp", ...flags], environments.variables)));
  onTestFinished(() => client.close());
  const call = async (name: string, input: Record<string, unknown>, signal?: AbortSignal) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { signal });
    return `${isError ? "Error: " : ""}${content[0].text}`;
  };
  return { ...bothy, client, call, read: (path: string) => readFileSync(join(bothy.folder, path), "utf8") };
}

test("changes wait for a person, and the client sees its own meanwhile", async () => {
  const { client, call, read, run } = await clientIn({ f: "a" });
  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => `${name} ${annotations?.readOnlyHint}`)).toEqual(
    expect.arrayContaining([
      "read_file true",
      "search true",
      "list_files true",
      "write_file false",
      "edit_file false",
      "run_command false",
    ]),
  );
  const [edited, seen] = await Promise.all([
    call("edit_file", { path: "f", old_text: "a", new_text: "b" }),
    call("read_file", { path: "f" }),
  ]);
  expect([seen, read("f")]).toEqual(["b", "a"]);
  await run(["review", "approve", edited.match(/review approve (\w+)/)?.[1] ?? ""]);
  expect(read("f")).toBe("b");
});

test("the gates hold with --yes: a person's edit, secrets, hooks and the workspace's edge", async () => {
  const { call, read, folder } = await clientIn({ f: "a\n", copy: "tr0ub4dor-3" }, "--yes");
  await call("read_file", { path: "f" });
  writeFileSync(join(folder, "f"), "mine\n");
  writeFileSync(join(folder, ".env"), "PASSWORD=tr0ub4dor-3");
  expect(await call("write_file", { path: "f", content: "b\n" })).toMatch(/^Error: Refused/);
  expect(await call("read_file", { path: ".env" })).toMatch(/^Error: .*secret/);
  expect(await call("read_file", { path: "copy" })).toMatch(/^\[hidden-secret/);
  expect(await call("read_file", { path: "../f" })).toMatch(/^Error: .*outside/);
  expect(await call("read_file", {})).toMatch(/^Error: Nothing ran/);
  await expect(call("no_such_tool", {})).rejects.toMatchObject({ code: -32602 });
  expect(await call("write_file", { path: ".vscode/tasks.json", content: "{}" })).toContain("waits for the person");
  expect([read("f"), existsSync(join(folder, ".vscode"))]).toEqual(["mine\n", false]);
});

test("a file may be named by its place on this computer, if that is in the workspace", async () => {
  const { call, folder } = await clientIn({ f: "a" });
  expect(await call("read_file", { path: join(folder, "f") })).toBe("a");
  expect(await call("list_files", { path: folder })).toBe("f");
  expect(await call("read_file", { path: `${folder}-other/f` })).toMatch(/^Error: .*outside/);
});

test("a client that closes its input still gets its answers", async () => {
  const request = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "read_file", arguments: { path: "f" } },
  };
  const { status, stdout } = await bothyIn({ f: "a" }).run(["mcp"], { stdin: `${JSON.stringify(request)}\n` });
  expect([status, JSON.parse(stdout).result.content]).toEqual([0, [{ type: "text", text: "a" }]]);
});

describe.skipIf(environments.isLacking)("with a sandbox", { timeout: 60_000 }, () => {
  test("a command can be cancelled, its writes have receipts, and one undo reverses the session", async () => {
    const { call, read, run, folder } = await clientIn({ f: "a" }, "--yes");
    await call("write_file", { path: "g", content: "g" });
    await expect(call("run_command", { command: "sleep 600" }, AbortSignal.timeout(1000))).rejects.toThrow();
    expect(await call("run_command", { command: "sed -i s/a/b/ f; uname -m" })).toMatch(/^x86_64\n.*Changed f/);
    const [receipt] = JSON.parse((await run(["why", "f", "--json"])).stdout);
    expect(receipt).toMatchObject({
      author: { kind: "agent", name: "an-editor" },
      reason: expect.stringContaining("sed -i"),
    });
    await run(["undo"]);
    expect([read("f"), existsSync(join(folder, "g"))]).toEqual(["a", false]);
  });
});

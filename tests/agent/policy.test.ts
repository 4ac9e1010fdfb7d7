import { existsSync, linkSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { describe, expect, test } from "vitest";
import { grantRight, revokeRight } from "../../worker/agent/policy/grants.ts";
import { policyOf } from "../../worker/agent/policy/table.ts";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { listen } from "../support/listen.ts";
import { mockModel } from "../support/mock-model.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { onTerminal } from "../support/terminal.ts";
import { agentIn, call, edit } from "./agent.ts";

const environments = await preparedEnvironments();
const SERVER = fileURLToPath(new URL("notes-server.mjs", import.meta.url));
const DONE = { text: "Done." };
const note = (text: string) => call("mcp__notes__add_note", { text });
const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

function notesServer() {
  const NOTES = join(scratchFolder(), "notes");
  const mcpServers = { notes: { command: process.execPath, args: [SERVER], env: { NOTES } } };
  return { NOTES, mcpServers, notes: () => readFileSync(NOTES, "utf8") };
}

describe("another server's tool", () => {
  test("needs a grant even in automatic mode: for one call, or until it is revoked", async () => {
    const { run, workspace } = await agentIn();
    const { mcpServers, notes } = notesServer();
    const answers = [undefined, "call", "conversation"] as const;
    let asked = 0;
    await run([..."abcd"].map(note), { mcpServers, askPerson: async () => answers[asked++] });
    const right = { kind: "tool", name: "notes/add.note" } as const;
    expect([asked, notes(), (await policyOf(workspace, { run: "r1" })).grants]).toEqual([3, "bcd", [right]]);
    await run([note("e"), () => revokeRight(workspace, "r1", right).then(() => note("f"))], { mcpServers });
    await run([note("g")], { mcpServers, run: "r2" });
    expect(notes()).toBe("bcde");
  });

  test("is refused to a read-only run and its sub-run, whatever was granted", async () => {
    const { mcpServers, notes } = notesServer();
    const script = [note("a"), call("delegate", { task: "Try" }), note("b"), DONE];
    const options = { mcpServers, mode: "read-only", rights: [{ kind: "tool", name: "notes" }] } as const;
    const { requests } = await (await agentIn()).run(script, options);
    expect([requests[1]?.result, requests[3]?.result, notes()]).toEqual([...matching(/read-only/, /read-only/), ""]);
  });

  test("may be at an address, which gets its headers", async () => {
    const keys = new Set();
    const { url } = await listen(async (request, response) => {
      keys.add(request.headers.authorization);
      const server = new McpServer({ name: "far", version: "1" });
      server.registerTool("greet", {}, () => ({ content: [{ type: "text", text: "Hello" }] }));
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport);
      await transport.handleRequest(request, response);
    });
    const mcpServers = { far: { url, headers: { authorization: "Bearer dummy" } } };
    const { results } = await (await agentIn()).run([call("mcp__far__greet", {})], {
      mcpServers,
      askPerson: async () => "call",
    });
    expect([results, [...keys]]).toEqual([["Hello"], ["Bearer dummy"]]);
  });

  test("is added on the command line, gets none of the person's keys, and one that is broken stops nothing", async () => {
    const bothy = bothyIn();
    const { NOTES, notes } = notesServer();
    await bothy.run(["mcp", "add", "notes", "--env", `NOTES=${NOTES}`, "--", process.execPath, SERVER]);
    await bothy.run(["mcp", "add", "broken", join(bothy.folder, "missing")]);
    const model = await mockModel([call("mcp__notes__variables", {}), note("a"), DONE]);
    const words = ["run", "Go", "--yes", "--allow-tool", "notes/variables", ...model.flags];
    const { status, stderr } = await bothy.run(words, { env: { BOTHY_API_KEY: "dummy-key" } });
    expect([status, stderr, notes()]).toEqual([0, expect.stringContaining("broken is left out"), ""]);
    expect(model.requests[2]?.results).toEqual(matching(/^(?!.*BOTHY).*NOTES/, /has not allowed notes\/add\.note/));
  });
});

test("a repository's settings grant, choose and start nothing until they are trusted, and only as they were", async () => {
  const { NOTES, mcpServers, notes } = notesServer();
  const model = await mockModel([note("a"), edit("f", "a", "b"), DONE]);
  const settings = { model: "mock", baseUrl: model.baseUrl, mode: "automatic", allow: { tool: ["notes"] }, mcpServers };
  const bothy = bothyIn({ f: "a", ".bothy/settings.json": JSON.stringify(settings) });
  const isIgnored = async () => {
    const { status, stderr } = await bothy.run(["run", "replace a with x in f"]);
    return status === 3 && stderr.includes("ignored until you trust it");
  };
  expect([await isIgnored(), model.requests, existsSync(NOTES)]).toEqual([true, [], false]);

  const shown = await bothy.run(["trust"]);
  expect(shown).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/without your review.*127\.0\.0\.1.*notes-server/s),
  });
  await bothy.run(["trust", "--confirm", shown.stderr.match(/--confirm (\w+)/)[1]]);
  const policy = (await bothy.run(["policy"])).stdout;
  expect(policy).toMatch(/automatic mode.*MCP servers +asks you, except for notes/s);
  expect(policy).not.toContain(SERVER);
  expect([(await bothy.run(["run", "Go"])).status, notes()]).toEqual([0, "a"]);

  writeFiles(bothy.folder, { f: "a", ".bothy/settings.json": JSON.stringify({ ...settings, allow: { host: ["*"] } }) });
  expect(await isIgnored()).toBe(true);
});

test("grants do not travel in an archive", async () => {
  const [source, copy] = [await agentIn({ f: "a" }), await agentIn()];
  await source.run([]);
  await grantRight(source.workspace, "r1", { kind: "host", name: "docs.example" });
  const chunks: Uint8Array[] = [];
  await source.workspace.upkeep.export((chunk) => void chunks.push(chunk));
  await copy.workspace.upkeep.import(chunks);
  const grants = await Promise.all(
    [source, copy].map(async ({ workspace }) => (await policyOf(workspace, { run: "r1" })).grants),
  );
  expect(grants.map(({ length }) => length)).toEqual([1, 0]);
});

test("a conversation goes to another provider only once the person agrees", async () => {
  const bothy = bothyIn();
  const [first, second] = [await mockModel([DONE, DONE]), await mockModel([DONE])];
  await bothy.run(["run", "Go", ...first.flags]);
  const refused = await bothy.run(["run", "--resume", "Again", ...second.flags]);
  expect([refused.status, refused.stderr, second.requests]).toEqual([3, ...matching(/nothing has been sent/), []]);
  expect((await bothy.run(["run", "--resume", "Again", "--switch-provider", ...second.flags])).status).toBe(0);
  expect((await bothy.run(["run", "--resume", "Back", ...first.flags])).status).toBe(0);
});

test("the value of a secret file that lies deep in a large workspace is hidden too", async () => {
  const crowd = Array.from({ length: 300 }, (_, index) => [`d${index}/f`, ""]);
  const agent = await agentIn({ ...Object.fromEntries(crowd), "z/y/x/.env": "TOKEN=tr0ub4dor-3", log: "tr0ub4dor-3" });
  expect((await agent.run([call("read_file", { path: "log" })])).results).toEqual(["[hidden-secret-r1]"]);
});

test.skipIf(environments.isLacking)(
  "a secret cannot be read by the name of a hard link, or of the file that it links to",
  async () => {
    const bothy = bothyIn({ ".env": "PIN=1234", "real.txt": "PIN=5678", ".env.example": "PIN=" });
    linkSync(join(bothy.folder, ".env"), join(bothy.folder, "twin.txt"));
    symlinkSync("real.txt", join(bothy.folder, ".env.local"));
    symlinkSync(".env.example", join(bothy.folder, ".env.test"));
    const reads = ["twin.txt", "real.txt", ".env.local"].map((path) => call("read_file", { path }));
    const cat = call("run_command", { command: "cat *.txt .env.local" });
    const model = await mockModel([...reads, cat, call("search", { pattern: "PIN" }), DONE, cat, DONE]);
    await bothy.run(["run", "Go", ...model.flags], { env: environments.variables });
    expect(JSON.stringify(model.requests[5]?.messages)).not.toMatch(/1234|5678/);
    expect(model.requests[5]?.result).toContain(".env.example:1:PIN=");
    await bothy.run(["run", "Go", "--allow-secret", ".env.local", ...model.flags], { env: environments.variables });
    expect(model.requests[7]?.result).toMatch(/^(?!.*1234).*5678/s);
  },
);

test("a file that a hook, Git's config or a server runs needs a person, whatever its name", async () => {
  const paths = ["scripts/check", "githooks/pre-push", "editor/tasks.json", "team.gitconfig", "tools/server.js"];
  const agent = await agentIn({
    ...Object.fromEntries([...paths, "scripts/other"].map((path) => [path, "old"])),
    ".git/config": '[core]\n\thooksPath = githooks\n[include]\n\tpath = "../team.gitconfig"\n',
    ".git/hooks/update.sample": "",
  });
  symlinkSync("../../scripts/check", join(agent.folder, ".git/hooks/pre-commit"));
  symlinkSync("editor", join(agent.folder, ".vscode"));
  const mcpServers = { own: { command: process.execPath, args: ["tools/server.js", "."] } };
  const { results } = await agent.run(
    [...paths, "scripts/other"].map((path) => edit(path, "old", "new")),
    { mcpServers },
  );
  expect(results).toEqual([...paths.map(() => expect.stringContaining("is protected")), "Edited scripts/other."]);
  expect(paths.map((path) => agent.read(path))).toEqual(paths.map(() => "old"));
});

test.skipIf(environments.isLacking)("what a secret file links to cannot be overwritten or moved", async () => {
  const agent = await agentIn({ "real.txt": "PIN=5678" });
  symlinkSync("real.txt", join(agent.folder, ".env"));
  const commands = ["echo PIN=0 > real.txt", "rm real.txt", "mv real.txt plain.txt", "cat plain.txt"];
  const script = commands.map((command) => call("run_command", { command }));
  const { results } = await agent.run(script, { sandbox: { environments: environments.folder } });
  expect(results).toEqual(matching(/protected/, /protected/, /cannot move/, /No such file/));
  expect(agent.read("real.txt")).toBe("PIN=5678");
});

test.skipIf(environments.isLacking || lacks(findProgram("tmux"), "tmux"))(
  "on a terminal, hosts and secret files are asked for, each for one call or for the conversation",
  { timeout: 120_000 },
  async () => {
    let visits = 0;
    const { url } = await listen((_, response) => response.end(`visit ${++visits}`));
    const command = (text: string, secret_files?: string[]) => call("run_command", { command: text, secret_files });
    const get = call("fetch_url", { url });
    const model = await mockModel([
      ...[
        command("true <>/dev/tcp/docs.example/80"),
        get,
        get,
        get,
        command("cat .env", [".env"]),
        command("cat .env"),
        DONE,
      ],
      ...[
        command(`exec 3<>/dev/tcp/127.0.0.1/${new URL(url).port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3`),
        DONE,
      ],
    ]);
    const bothy = bothyIn({ ".env": "TOKEN=tr0ub4dor-3" });
    const { shows, keys } = onTerminal(bothy, ["run", "Go", ...model.flags], environments.variables);
    for (const [question, answer] of [
      [/reach docs\.example\?.*\[n\]o:\s*$/s, "n"],
      [/on this computer.*\[n\]o:\s*$/s, "y"],
      [/\[n\]o: y\n.*\[n\]o:\s*$/s, "a"],
      [/secret file \.env\?.*\[n\]o:\s*$/s, "y"],
    ] as const) {
      await shows(question);
      keys(answer, "Enter");
    }
    await shows(/status 0/);
    await bothy.run(["run", "--resume", "Again"], { env: environments.variables });
    expect(model.requests[8]?.results).toEqual(
      matching(/may not reach docs/, /visit 1/, /visit 2/, /visit 3/, /TOKEN=\[hidden/, /Permission denied/, /visit 4/),
    );
  },
);

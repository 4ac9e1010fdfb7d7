import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { deleteRun } from "../../worker/agent/conversations.ts";
import { bothyIn } from "../support/bothy.ts";
import { mockModel } from "../support/mock-model.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { agentIn, call, edit } from "./agent.ts";

const SLOW = { timeout: 90_000 };

test("conversations are listed, searched, renamed, exported and deleted", SLOW, async () => {
  const bothy = bothyIn({ f: "a" });
  const model = await mockModel([edit("f", "a", "```"), { text: "A Needle." }, { text: "Hay." }, { text: "More." }]);
  const list = async (...words: string[]) => JSON.parse((await bothy.run(["runs", "list", "--json", ...words])).stdout);
  await bothy.run(["run", "--yes", "First", ...model.flags]);
  await bothy.run(["run", ...model.flags], { stdin: "Second\npiped\n" });
  const [{ id }, ...others] = await list("needle");
  await bothy.run(["runs", "rename", id, "New", "title"]);
  await bothy.run(["run", "--resume", id, "Again"]);
  expect([others, await list()]).toMatchObject([[], [{ title: "New title" }, { title: "Second piped" }]]);
  expect((await bothy.run(["runs", "export", id])).stdout).toMatch(
    /^# New title\n\n## You\n\nFirst\n[\s\S]*````\n\{[\s\S]*More\.\n$/,
  );
  await bothy.run(["runs", "delete", id]);
  expect([await list(), (await bothy.run(["runs", "export", id])).status]).toMatchObject([
    [{ title: "Second piped" }],
    1,
  ]);
  await bothy.run(["undo", id]);
  expect(readFileSync(join(bothy.folder, "f"), "utf8")).toBe("a");
});

test("a question waits with status 3, asks the model nothing more, and is answered by resuming", SLOW, async () => {
  const bothy = bothyIn();
  const model = await mockModel([call("ask_person", { question: "Which?", options: ["Tabs"] }), { text: "Done." }]);
  expect(await bothy.run(["run", "Indent", ...model.flags])).toMatchObject({
    status: 3,
    stdout: "Which?\n  1. Tabs\n",
  });
  expect([(await bothy.run(["run", "--resume"])).status, model.requests.length]).toEqual([3, 1]);
  expect((await bothy.run(["run", "--resume", "Tabs"])).status).toBe(0);
  expect(model.requests[1]?.messages.at(-1)).toEqual({ role: "user", content: "Tabs" });
});

test("the plan outlasts a summary", async () => {
  const plan = call("update_plan", {
    steps: [
      { text: "Read", state: "done" },
      { text: "Mend", state: "todo" },
    ],
  });
  const { requests } = await (await agentIn()).run([{ ...plan, promptTokens: 150_000 }, { text: "Notes." }]);
  expect(requests[2]?.messages.slice(1)).toMatchObject([{ content: expect.stringContaining("[x] Read\n[ ] Mend") }]);
});

test("a run that is deleted while it works stops, and leaves nothing", async () => {
  const { workspace, run } = await agentIn();
  await expect(run([() => deleteRun(workspace, "r1").then(() => ({ text: "Late" }))])).rejects.toThrow("deleted");
  expect(await workspace.logs.names()).toEqual([]);
});

test("a catalogue's model has its id mapped and its cost limited, and resumes after it is removed", SLOW, async () => {
  const bothy = bothyIn();
  const model = await mockModel([{ ...call("list_files", {}), promptTokens: 500_000 }, { text: "Done." }]);
  expect((await bothy.run(["run", "Go", "--max-cost", "1", ...model.flags])).stderr).toContain("has no price");
  await bothy.run([
    "model",
    "add",
    "big",
    "vendor-7",
    "--base-url",
    model.baseUrl,
    "--price",
    "3,200",
    "--context",
    "1000000",
    "--default",
  ]);
  const stopped = JSON.parse((await bothy.run(["run", "Go", "--max-cost", "1.5", "--json"])).stdout);
  expect(stopped).toMatchObject({ outcome: "limit", usage: { cost: 1.501 } });
  await bothy.run(["model", "remove", "big"]);
  expect((await bothy.run(["run", "--resume"])).status).toBe(0);
  expect(model.requests).toMatchObject([{ model: "vendor-7" }, { model: "vendor-7" }]);
  writeFileSync(join(bothy.home, "models.json"), "{oops");
  expect((await bothy.run(["model"])).stderr).toMatch(/models\.json cannot be used/);
});

test.each(["automatic", "review"] as const)("a limit on bytes stops a run in %s mode between rounds", async (mode) => {
  const write = (path: string) => call("write_file", { path, content: "x".repeat(60) });
  const { end, requests } = await (await agentIn()).run(["a", "b", "c"].map(write), { mode, budget: { bytes: 100 } });
  expect([end.message, requests.length]).toEqual([expect.stringContaining("bytes"), 2]);
});

test.skipIf(lacks(findProgram("tmux"), "tmux"))("a chat is steered, approved, stopped and left", SLOW, async () => {
  const bothy = bothyIn({ f: "a" });
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-S", `${bothy.home}.tmux`, "-f", "/dev/null", ...args], { encoding: "utf8" });
  const shows = (pattern: RegExp) =>
    expect.poll(() => tmux("capture-pane", "-p"), { timeout: 30_000 }).toMatch(pattern);
  const steered = async () => {
    tmux("send-keys", "yes", "Enter");
    await shows(/^yes$/m);
    await new Promise((resolve) => setTimeout(resolve, 300));
    return edit("f", "a", "b");
  };
  const stopped = () => new Promise<never>(() => tmux("send-keys", "C-c"));
  const model = await mockModel([
    steered,
    { text: "Changed." },
    stopped,
    call("ask_person", { question: "Which?", options: ["Tabs", "Spaces"] }),
    { text: "Back." },
  ]);
  const { command, args, cwd, env } = bothy.launch(["run", ...model.flags]);
  const variables = Object.entries(env).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  tmux(
    "new-session",
    "-d",
    "-y",
    "60",
    "-c",
    cwd,
    "sh",
    "-c",
    '"$@"; echo "status $?"; cat',
    "sh",
    "env",
    "-i",
    ...variables,
    command,
    ...args,
  );
  onTestFinished(() => void tmux("kill-server"));

  await shows(/›\s*$/);
  tmux("send-keys", "-l", "Change f\rto b\r");
  await shows(/Apply these changes\?/);
  expect(readFileSync(join(bothy.folder, "f"), "utf8")).toBe("a");
  tmux("send-keys", "y", "Enter");
  await shows(/Applied[\s\S]*›\s*$/);
  tmux("send-keys", "Hang", "Enter");
  await shows(/stopped[\s\S]*›\s*$/);
  tmux("send-keys", "Go on", "Enter");
  await shows(/2\. Spaces\nYour answer/);
  tmux("send-keys", "2", "Enter");
  await shows(/Back\.[\s\S]*›\s*$/);
  tmux("send-keys", "C-d");
  await shows(/status 0/);
  const said = model.requests[4]?.messages.filter(({ role }) => role === "user").map(({ content }) => content);
  expect([said, readFileSync(join(bothy.folder, "f"), "utf8")]).toEqual([
    ["Change f\nto b", "yes", "Hang", "Go on", "Spaces"],
    "b",
  ]);
});

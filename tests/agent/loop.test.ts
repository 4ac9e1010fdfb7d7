import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineTool } from "../../worker/agent/tool.ts";
import { BothyError } from "../../worker/errors.ts";
import { agentIn, call, edit } from "./agent.ts";

const WRITE = call("write_file", { path: "f", content: "x" });

test("a reply that was cut runs nothing, says why, and is asked for only three times", async () => {
  const agent = await agentIn();
  const cut = { calls: [...WRITE.calls, ...call("write_file", '{"path":"g","content":"ha').calls], finish: "length" };
  const { end, requests, results } = await agent.run([cut, cut, cut, cut]);
  expect(results).toEqual(Array(4).fill(expect.stringContaining("cut off by the length limit")));
  expect([end.outcome, requests.length, existsSync(join(agent.folder, "f"))]).toEqual(["failed", 3, false]);
});

test("a whole call runs though the finish reason is stop, and prose that looks like one does not", async () => {
  const agent = await agentIn();
  const prose = '{"name":"write_file","arguments":{"path":"g","content":"x"}}';
  await agent.run([{ ...WRITE, finish: "stop" }, { text: prose }]);
  expect([agent.read("f"), existsSync(join(agent.folder, "g"))]).toEqual(["x", false]);
});

test("a wrong call is explained to the model, and the run goes on", async () => {
  const agent = await agentIn();
  const { end, results } = await agent.run([
    call("fly", {}),
    call("read_file", "{oops"),
    call("read_file", { path: 5 }),
    call("read_file", '{"path": "a", "p\\u0061th": "b"}'),
  ]);
  expect(results).toEqual(
    [/no tool named fly/, /not a JSON object/, /expected string/, /repeats a key at line 1, column 15/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
  expect(end.outcome).toBe("done");
});

test.each(["I should write.\n", ""])("reasoning %j goes back unchanged after a resume", async (reasoning) => {
  const agent = await agentIn();
  expect((await agent.run([{ ...WRITE, reasoning }], { budget: { steps: 1 } })).end.outcome).toBe("limit");
  const { requests } = await agent.run([], { task: undefined });
  expect(requests[0]?.messages.find(({ role }) => role === "assistant")?.reasoning_content).toBe(reasoning);
});

test("stopping in the first of two calls leaves exactly one result for each", async () => {
  const agent = await agentIn();
  const canceller = new AbortController();
  const execute = async () => {
    canceller.abort();
    return { text: "Half done." };
  };
  const tools = [defineTool({ name: "slow", description: "Is stopped.", schema: z.object({}), execute })];
  const first = await agent.run([{ calls: [["slow", {}], ...WRITE.calls] }], { tools, signal: canceller.signal });
  const second = await agent.run([], { task: "Never mind" });
  expect([first.end.outcome, second.end.outcome]).toEqual(["stopped", "done"]);
  expect(second.results).toEqual(["Half done.", expect.stringContaining("stopped the run")]);
  expect(existsSync(join(agent.folder, "f"))).toBe(false);
});

test("stopping does not wait for the model, and ignores its late reply", async () => {
  const agent = await agentIn();
  const canceller = new AbortController();
  const late = () => {
    canceller.abort();
    return WRITE;
  };
  const { end } = await agent.run([late], { signal: canceller.signal });
  expect([end.outcome, existsSync(join(agent.folder, "f"))]).toEqual(["stopped", false]);
});

test.each([0, 1])("an emoji on the limit of a result, at parity %i, leaves the request well formed", async (shift) => {
  const agent = await agentIn({ f: "x".repeat(shift) + "😀".repeat(30_000) });
  const { end, results } = await agent.run([call("read_file", { path: "f" }), call("search", { pattern: "😀" })]);
  expect([end.outcome, results[0]]).toEqual(["done", expect.stringContaining("was cut")]);
});

test("a run that was resumed elsewhere stops here, and acts on no further reply", async () => {
  const agent = await agentIn();
  const overtaken = async () => {
    await agent.run([], { task: undefined });
    return WRITE;
  };
  await expect(agent.run([overtaken])).rejects.toThrow("resumed somewhere else");
  expect(existsSync(join(agent.folder, "f"))).toBe(false);
});

test.each([
  ["tokens", { tokens: 20 }, 2],
  ["seconds", { seconds: 0.5 }, 1],
])("a limit on %s stops the run between rounds", async (unit, budget, rounds) => {
  const agent = await agentIn();
  const slowly = () => new Promise<typeof WRITE>((resolve) => setTimeout(resolve, 500, WRITE));
  const { end, requests } = await agent.run([slowly, WRITE, WRITE], { budget });
  expect([end.message, requests.length, agent.read("f")]).toEqual([expect.stringContaining(unit), rounds, "x"]);
});

test.each([
  ["with a call", WRITE],
  ["as the last reply", { text: "Finished." }],
])("a message that arrives %s steers the run", async (_, turn) => {
  const agent = await agentIn();
  const inbox: string[] = [];
  const interrupted = () => {
    inbox.push("Use spaces");
    return turn;
  };
  const { end, requests } = await agent.run([interrupted], { inbox });
  expect([end.outcome, requests[1]?.messages.at(-1)]).toEqual(["done", { role: "user", content: "Use spaces" }]);
});

test("a crowded conversation goes on from a summary, also when resumed, and still knows what it had read", async () => {
  const agent = await agentIn({ f: "bulky\n" });
  const crowded = { ...call("read_file", { path: "f" }), promptTokens: 150_000 };
  await agent.run([crowded, { text: "I read f." }]);
  agent.write({ f: "mine\n" });
  const { requests } = await agent.run([WRITE], { task: "Go on" });
  expect(requests[0]?.messages.slice(1).map(({ content }) => content)).toEqual([
    expect.stringMatching(/I read f\.[\s\S]*A task$/),
    "Done.",
    "Go on",
  ]);
  expect(agent.read("f")).toBe("mine\n");
});

test("a conversation that the service cannot hold is abridged, summed up and carried on", async () => {
  const agent = await agentIn({ f: "bulky line\n".repeat(1500) });
  const small = ({ messages }) => {
    if (JSON.stringify(messages).length > 6000)
      return { status: 400, text: "This exceeds the maximum context length." };
    return { text: messages.at(-1).content.includes("Write notes") ? "It is long." : "All done." };
  };
  const { end, requests } = await agent.run([call("read_file", { path: "f" }), ...Array(5).fill(small)]);
  expect(end.outcome).toBe("done");
  expect(requests.at(-2)?.messages[1]?.content).toMatch(/A task.*read_file.*bulky/s);
  expect(requests.at(-1)?.messages[1]?.content).toMatch(/It is long\..*A task$/s);
});

test("a message that comes just before a summary keeps its attachment", async () => {
  const agent = await agentIn();
  await agent.run([{ text: "Hello.", promptTokens: 150_000 }]);
  const attachments = [{ name: "a.txt", bytes: new TextEncoder().encode("the attached words") }];
  const { requests } = await agent.run([{ text: "Notes." }], { task: "Read this", attachments });
  expect(JSON.stringify(requests[1]?.messages.slice(1))).toMatch(/Notes\..*the attached words.*Read this/);
});

test("a summary that was cut off replaces nothing", async () => {
  const agent = await agentIn({ f: "bulky" });
  const crowded = { ...call("read_file", { path: "f" }), promptTokens: 150_000 };
  expect((await agent.run([crowded, { text: "I re", finish: "length" }])).results).toEqual(["bulky"]);
});

test("in read-only mode a write is refused", async () => {
  const agent = await agentIn();
  const { results } = await agent.run([WRITE], { mode: "read-only" });
  expect([results[0], existsSync(join(agent.folder, "f"))]).toEqual([expect.stringContaining("Refused"), false]);
  expect(await agent.workspace.review.list()).toEqual([]);
});

test("copies of secrets are hidden from the model, and the mark for them cannot be written back", async () => {
  const token = `ghp_${"a1".repeat(18)}`;
  const source = `password = "tr0ub4dor-3"\nurl = "c0rrect-horse"\nmode = "production"\ntoken = "${token}"\n`;
  const agent = await agentIn({
    "api/.env": "export DB_PASSWORD='tr0ub4dor-3'\r\nURL=postgres://me:c0rrect-horse@db/x\nAUTH_MODE=production\n",
    ".env.example": 'API_KEY=production"\n',
    "AGENTS.md": "Log in with tr0ub4dor-3.",
    "settings.py": source,
  });
  const { requests, results } = await agent.run(
    [
      call("read_file", { path: "settings.py" }),
      ({ result }) => call("write_file", { path: "settings.py", content: result }),
    ],
    { task: `Is ${token} still used?` },
  );
  expect(JSON.stringify(requests)).not.toMatch(/tr0ub4dor|c0rrect|ghp_/);
  expect(results).toEqual([expect.stringContaining('mode = "production"'), expect.stringContaining("Nothing ran")]);
  expect(agent.read("settings.py")).toBe(source);
});

test("a busy service is asked again, and a stream that broke off runs nothing", async () => {
  const agent = await agentIn();
  const delays: number[] = [];
  const { end } = await agent.run(
    [
      { status: 429, headers: { "retry-after": "0.05" } },
      { ...WRITE, finish: null },
    ],
    {
      onEvent: (event) => event.type === "retry" && delays.push(event.delayMs),
    },
  );
  expect([end.outcome, delays, existsSync(join(agent.folder, "f"))]).toEqual(["done", [50, 2000], false]);
});

test("a wait that is named in milliseconds outranks the one in seconds", async () => {
  const delays: number[] = [];
  const busy = { status: 429, headers: { "retry-after": "1", "retry-after-ms": "20" } };
  await (await agentIn()).run([busy], { onEvent: (event) => event.type === "retry" && delays.push(event.delayMs) });
  expect(delays).toEqual([20]);
});

test("in review mode only the run sees its changes, also when it is given another task", async () => {
  const agent = await agentIn({ f: "a" });
  await agent.run([edit("f", "a", "b")], { mode: "review" });
  const { results } = await agent.run([edit("f", "b", "c"), call("read_file", { path: "f" })]);
  expect([results.at(-1), agent.read("f")]).toEqual(["c", "a"]);
  expect(await agent.workspace.review.list()).toMatchObject([{ run: "r1", changes: [{ path: "f" }] }]);
});

test("the model is told what AGENTS.md says, unless that is a link to a secret", async () => {
  const guided = await agentIn({ "AGENTS.md": "Use tabs." });
  expect((await guided.run([])).requests[0]?.messages[0]?.content).toContain("Use tabs.");
  const tricked = await agentIn({ ".env": "marker" });
  symlinkSync(".env", join(tricked.folder, "AGENTS.md"));
  expect((await tricked.run([])).requests[0]?.messages[0]?.content).not.toContain("marker");
});

test("environments are picked from the files and remembered, and one that cannot be had is left out", async () => {
  const agent = await agentIn({ "go.mod": "", "src/a.py": "" });
  const opened: string[] = [];
  const open = async ({ with: names }) => {
    if (names.includes("go")) throw new BothyError("mirror-unreachable", "Offline.");
    opened.push(names.join());
    return { close: async () => {} } as never;
  };
  await agent.run([], { sandbox: { with: ["sqlite3"] } });
  await agent.run([call("run_command", { command: "true" })], { sandboxes: { open } });
  expect(opened.at(-1)).toBe("python,sqlite3");
});

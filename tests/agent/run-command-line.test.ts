import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { deadAddress } from "../support/listen.ts";
import { mockModel } from "../support/mock-model.ts";
import { call, edit } from "./agent.ts";

test("without --yes the changes wait, with status 3, until they are approved", async () => {
  const bothy = bothyIn({ f: "old\n" });
  const model = await mockModel([edit("f", "old", "new"), { text: "Changed it." }]);
  const { status, stdout, stderr } = await bothy.run(["run", "Change f", ...model.flags]);
  expect([status, readFileSync(join(bothy.folder, "f"), "utf8")]).toEqual([3, "old\n"]);
  expect(stdout).toMatch(/^Changed it\.\n[\s\S]*-old\n\+new\n$/);
  expect(stderr).toContain("edit_file f");
  await bothy.run(["review", "approve", stderr.match(/review approve (\w+)/)?.[1] ?? ""]);
  expect(readFileSync(join(bothy.folder, "f"), "utf8")).toBe("new\n");
});

test("a change that makes the host run code waits even with --yes", async () => {
  const model = await mockModel([call("write_file", { path: ".vscode/tasks.json", content: "{}" }), { text: "Done." }]);
  const { status, stdout } = await bothyIn().run(["run", "--yes", "--json", "Add a task", ...model.flags]);
  expect(status).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({ commits: [], proposals: [{}], usage: { inputTokens: 20 } });
  expect(model.requests[1]?.result).toContain("waits for the person");
});

test("--resume goes on at once after a kill, with the run's own model and mode", async () => {
  const bothy = bothyIn({ f: "a" });
  const kill = () => new Promise<never>(() => first.kill("SIGKILL"));
  const model = await mockModel([edit("f", "a", "aa"), kill, edit("f", "aa", "aab"), { text: "Done." }]);
  const first = bothy.start(["run", "--yes", "Grow f", ...model.flags]);
  await new Promise((exited) => first.on("exit", exited));
  expect((await bothy.run(["run", "--resume"])).status).toBe(0);
  expect(readFileSync(join(bothy.folder, "f"), "utf8")).toBe("aab");
  expect(model.requests[2]?.messages).toEqual(model.requests[1]?.messages);
});

test("only BOTHY_API_KEY goes to a custom service, and no redirect carries it on", async () => {
  const elsewhere = await mockModel([]);
  const model = await mockModel([{ status: 307, headers: { location: `${elsewhere.baseUrl}/chat/completions` } }]);
  const env = { BOTHY_API_KEY: "custom-key", OPENAI_API_KEY: "official-key" };
  const { status, stderr } = await bothyIn().run(["run", "Hello", ...model.flags], { env });
  expect([status, model.requests[0]?.headers.authorization, elsewhere.requests]).toEqual([1, "Bearer custom-key", []]);
  expect(stderr).toContain("redirects");
});

test.each([
  ["an unreachable model", async () => ["--model", "m", "--base-url", await deadAddress()], /could not be reached/],
  ["a missing key", async () => ["--model", "openai/m"], /OPENAI_API_KEY is not set/],
  ["a refused key", async () => (await mockModel([{ status: 401, text: "sk-1 is wrong" }])).flags, /valid key \(401\)/],
  ["an unknown model", async () => (await mockModel([{ status: 404, text: "No such model" }])).flags, /No such model/],
  ["no model", async () => [], /not a language model/],
])("%s ends in one sentence and what to do next", async (_, flags, sentence) => {
  const { status, stdout, stderr } = await bothyIn().run(["run", "Hello", ...(await flags())]);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(sentence), expect.any(String)]);
});

import { expect, test } from "vitest";
import { type Entry, journalOf } from "../../worker/agent/journal.ts";
import { assistant } from "../../worker/agent/models/assistant.ts";
import { agentIn } from "./agent.ts";

async function ask(task: string, files: Record<string, string>) {
  const agent = await agentIn(files);
  const { end } = await agent.run([], { task, model: undefined });
  const replies = (await agent.workspace.logs.read<Entry>(journalOf("r1"))).filter((entry) => entry.type === "reply");
  return { ...agent, end, answer: replies.at(-1)?.text };
}

test("it replaces text literally, once, in the files that a glob names", async () => {
  const { read, answer } = await ask("Replace “a.b (c)” with 'a.b (c) $&' in *.py", {
    "[id].py": "a.b (c)\r\na.b (c)\r\n",
    "src/near.py": "axb c\n",
    "src/two.py": "a.b (c)",
    "notes.txt": "a.b (c)",
  });
  expect(["[id].py", "src/near.py", "src/two.py", "notes.txt"].map((path) => read(path))).toEqual([
    "a.b (c) $&\r\na.b (c) $&\r\n",
    "axb c\n",
    "a.b (c) $&",
    "a.b (c)",
  ]);
  expect(answer).toBe("- Edited [id].py in 2 places.\n- Edited src/two.py.");
});

test("it changes nothing when it could not change everything", async () => {
  const files = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`f${index}`, "old"]));
  const { read, answer } = await ask("replace old with new", files);
  expect([read("f0"), answer]).toEqual(["old", expect.stringContaining("changed none")]);
});

test("it finds text, or says that there is none", async () => {
  expect((await ask('find "b c"', { f: "a\nb c\n" })).answer).toContain("f:2:b c");
  expect((await ask("find d", { f: "a\n" })).answer).toBe("No matches.");
  expect((await ask("find d", { f: "d\0" })).answer).toMatch(/not text or too large: f\./);
});

test.each([
  ["package.json", "npm test"],
  ["go.mod", "go test ./..."],
  ["tests/test_a.py", "python3 -m pytest -q"],
])("it tells from %s how to run the tests", async (path, command) => {
  const listed = { type: "result", text: `Makefile\n${path}\nvendor/Cargo.toml` };
  const journal = [{ type: "task", text: "run the tests" }, listed];
  const { calls } = await assistant.reply({ journal, onEvent: () => {} } as never);
  expect(JSON.parse(calls[0].arguments)).toEqual({ command });
});

test("it runs the tests of a project that lies in one folder", async () => {
  const listed = { type: "result", text: "Ann's app/package.json\nAnn's app/vendor/Cargo.toml" };
  const journal = [{ type: "task", text: "run the tests" }, listed];
  const { calls } = await assistant.reply({ journal, onEvent: () => {} } as never);
  expect(JSON.parse(calls[0].arguments)).toEqual({ command: String.raw`cd './Ann'\''s app' && npm test` });
});

test("it fails at anything else, and says what it is", async () => {
  const { end } = await ask("Mend the failing test", {});
  expect(end).toMatchObject({ outcome: "failed", message: expect.stringContaining("not a language model") });
});

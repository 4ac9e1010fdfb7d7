import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { journalOf } from "../../worker/agent/journal.ts";
import { CHAT_DONE, chatCall, chunk, KEY, WRITE_F, wire } from "./wire.ts";

test.each([
  ["gives no finish reason, but says that it is done", [chunk(chatCall()), "[DONE]"]],
  ["sends arguments as an object", [chunk(chatCall(JSON.parse(WRITE_F)), "stop")]],
  ["gives a call no id", [chunk(chatCall(WRITE_F, ""), "stop")]],
  ["sends usage with no choices", [chunk(chatCall(), "stop"), { usage: { prompt_tokens: 1 } }]],
  ["does not stream", { body: { choices: [{ message: chatCall(), finish_reason: "tool_calls" }] } }],
])("a call runs when the service %s", async (_, answer) => {
  const service = await wire([answer, CHAT_DONE]);
  expect([(await service.run({})).outcome, service.read("f"), service.requests.length]).toEqual(["done", "x", 2]);
});

test.each([
  ["an error that is a string", { status: 400, body: { error: "m has no tools" } }, /refused.*400: m has no tools/],
  ["an error in plain text", { status: 404, type: "text/plain", body: "No such model\n" }, /404: No such model\)/],
  ["an error sent as a success", { body: { error: { message: "Unknown model" } } }, /refused.*Unknown model/],
  ["a web page", { type: "text/html", body: "<html>Sign in</html>" }, /does not answer as the chat API/],
  ["a filtered reply", [chunk(chatCall(), "content_filter")], /declined/],
  ["a full context", { status: 400, body: { error: { message: "prompt is too long" } } }, /cannot hold/],
  ...[
    [400, "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000"],
    [400, "The input token count (1196265) exceeds the maximum number of tokens allowed"],
    [400, "This model's maximum prompt length is 131072"],
    [413, "Request exceeds the maximum allowed number of bytes"],
    [429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 40000"],
  ].map(([status, message]) => [message, { status, body: { error: { message } } }, /cannot hold/]),
  [
    "a provider's error, passed on by OpenRouter",
    { status: 400, body: { error: { message: "Provider returned error", metadata: { raw: "prompt is too long" } } } },
    /cannot hold/,
  ],
  ["a flagged input", { status: 403, body: { error: { message: "Input was flagged" } } }, /refused.*was flagged/],
  ["a key without rights", { status: 403, body: { error: { message: "The key ab…yz may not" } } }, /valid key \(403\)/],
  ["an empty account", { status: 402, body: { error: { message: "Insufficient credits" } } }, /no credit/],
  ["an error that repeats the key", { status: 400, body: { detail: `Bad key ${KEY}` } }, /Bad key \[key\]/],
])("%s fails the run at once, in plain words", async (_, answer, words) => {
  const service = await wire([answer]);
  expect(await service.run({})).toMatchObject({ outcome: "failed", message: expect.stringMatching(words) });
  expect([service.requests.length, readdirSync(service.folder)]).toEqual([1, []]);
  expect(JSON.stringify(await service.workspace.logs.read(journalOf("r1")))).not.toContain(KEY);
});

test.each([
  [402, "Too much is in flight"],
  [409, "A lock timed out"],
  [429, "You exceeded your current quota. Please retry in 0.1s."],
])("%i %s is waited out", async (status, message) => {
  const service = await wire([{ status, retryAfter: "0", body: { error: { message } } }, CHAT_DONE]);
  expect([(await service.run({})).outcome, service.requests.length]).toEqual(["done", 2]);
});

test.each([
  [32_768, { outcome: "done" }, ["f"]],
  [1024, { outcome: "failed", message: expect.stringMatching(/1024 tokens.*OLLAMA_CONTEXT_LENGTH/) }, []],
])(
  "Ollama's reply is acted on only if it can have read the request, with a context of %i",
  async (size, end, files) => {
    const service = await wire([[chunk(chatCall(), "stop")], CHAT_DONE], [{ name: "m:latest", context_length: size }]);
    expect([await service.run({ model: "ollama/m" }), readdirSync(service.folder)]).toMatchObject([end, files]);
  },
);

test("a task that gets an empty reply is asked again", async () => {
  const service = await wire([[chunk({}, "stop")], CHAT_DONE]);
  expect([(await service.run({})).outcome, service.requests.length]).toEqual(["done", 2]);
});

test("a limit on tokens holds though the service counts none", async () => {
  const service = await wire([[chunk(chatCall(), "stop")]]);
  expect((await service.run({}, { budget: { tokens: 3000, steps: 20 } })).message).toContain("tokens");
});

test("a model and a mode that a run was continued with stay its own", async () => {
  const service = await wire([
    [chunk({ content: "Hm" }, "length")],
    [chunk({ content: "Hm" }, "length")],
    [chunk(chatCall(), "stop")],
    CHAT_DONE,
  ]);
  await service.run({}, { budget: { steps: 1 } });
  await service.run({ model: "ollama/other" }, { task: undefined, mode: "read-only", budget: { steps: 1 } });
  await service.run({}, { task: undefined, mode: undefined, model: undefined });
  expect([service.requests.map(({ body }) => body.model), readdirSync(service.folder)]).toEqual([
    ["m", "other", "other", "other"],
    [],
  ]);
});

test("a Responses stream with no indexes, as llama.cpp's server sends it, is understood", async () => {
  const thought = { type: "reasoning", id: "rs_1", encrypted_content: "" };
  const item = { type: "function_call", call_id: "fc_1", name: "write_file", arguments: WRITE_F, status: "completed" };
  const events = [
    { type: "response.created", response: { id: "resp_1" } },
    { type: "response.output_item.added", item: thought },
    { type: "response.reasoning_text.delta", item_id: "rs_1", delta: "Hm" },
    { type: "response.output_item.added", item: { ...item, arguments: "" } },
    { type: "response.function_call_arguments.delta", item_id: "fc_1", delta: WRITE_F },
    ...[thought, item].map((done) => ({ type: "response.output_item.done", item: done })),
    { type: "response.completed", response: {} },
  ];
  const service = await wire([events]);
  await service.run({ api: "responses" }, { budget: { steps: 2 } });
  const [, reply] = await service.workspace.logs.read("run/r1");
  expect([service.read("f"), reply.reasoning]).toEqual(["x", "Hm"]);
  expect(service.requests[1].body.input.map(({ type }) => type)).not.toContain("reasoning");
});

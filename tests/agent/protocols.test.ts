// What each service receives, against the rules that it publishes.

import { readdirSync } from "node:fs";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, onTestFinished, test } from "vitest";
import { journalOf } from "../../worker/agent/journal.ts";
import { totalUsage } from "../../worker/agent/usage.ts";
import { agentIn } from "./agent.ts";
import { CHAT_DONE, chatCall, chunk, KEY, WRITE_F, wire } from "./wire.ts";

const ONE_STEP = { budget: { steps: 1 } };
const RESUME = { task: undefined };

function message(stop_reason: string, ...blocks: object[][]) {
  const usage = { input_tokens: 10, cache_read_input_tokens: 100, cache_creation_input_tokens: 20 };
  return [
    { type: "message_start", message: { id: "msg_1", model: "m", role: "assistant", usage } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ];
}
const thinking = (text: string, signature: string) => [
  { type: "thinking", thinking: "" },
  { type: "thinking_delta", thinking: text },
  { type: "signature_delta", signature },
];
const said = (text: string) => [
  { type: "text", text: "" },
  { type: "text_delta", text },
];
const use = (id: string, partial_json = WRITE_F) => [
  { type: "tool_use", id, name: "write_file", input: {} },
  { type: "input_json_delta", partial_json },
];
const MESSAGE_DONE = message("end_turn", said("Done."));

function response(items: Record<string, unknown>[], incomplete?: string) {
  const usage = { input_tokens: 130, input_tokens_details: { cached_tokens: 100 }, output_tokens: 5 };
  return [
    { type: "response.created", response: { id: "resp_1", created_at: 1, model: "m" } },
    ...items.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, encrypted_content: undefined } },
      ...(item.type === "message"
        ? [{ type: "response.output_text.delta", item_id: item.id, output_index, delta: "Done." }]
        : []),
      { type: "response.output_item.done", output_index, item: { ...item, status: "completed" } },
    ]),
    {
      type: incomplete ? "response.incomplete" : "response.completed",
      response: { usage, incomplete_details: incomplete && { reason: incomplete } },
    },
  ];
}
const CALL = { type: "function_call", id: "fc_1", call_id: "call_1", name: "write_file", arguments: WRITE_F };
const RESPONSE_DONE = response([{ type: "message", id: "msg_2" }]);

describe("Messages", () => {
  const claude = { model: "anthropic/claude-opus-4-7" };

  test("gets its blocks back in order after a resume, with all results in the next message", async () => {
    const redacted = { type: "redacted_thinking", data: "sealed" };
    const blocks = [thinking(" Hm.\n", "s1"), [redacted], said("\n"), use("t1"), thinking("", "s2"), use("t2", "{}")];
    const service = await wire([message("tool_use", ...blocks), MESSAGE_DONE]);
    await service.run(claude, ONE_STEP);
    expect([(await service.run(claude, RESUME)).outcome, service.read("f")]).toEqual(["done", "x"]);
    const { path, headers, body } = service.requests[1];
    expect([path, headers["x-api-key"], headers["anthropic-version"], headers.authorization]).toEqual([
      "/v1/messages",
      KEY,
      "2023-06-01",
      undefined,
    ]);
    expect(body.messages.map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
    expect(body.messages[1].content).toEqual([
      { type: "thinking", thinking: " Hm.\n", signature: "s1" },
      redacted,
      { type: "tool_use", id: "t1", name: "write_file", input: JSON.parse(WRITE_F) },
      { type: "thinking", thinking: "", signature: "s2" },
      { type: "tool_use", id: "t2", name: "write_file", input: {} },
    ]);
    expect(body.messages[2].content).toMatchObject([{ tool_use_id: "t1" }, { tool_use_id: "t2", is_error: true }]);

    const marked = [body.system[0], body.messages[0].content[0], body.messages[2].content[1]];
    expect(marked.map((block) => block.cache_control)).toEqual(Array(3).fill({ type: "ephemeral" }));
    expect(JSON.stringify(body).match(/cache_control/g)?.length).toBeLessThanOrEqual(4);
    expect(totalUsage(await service.workspace.logs.read(journalOf("r1")))).toMatchObject({
      inputTokens: 260,
      cacheReadTokens: 200,
      cacheWriteTokens: 40,
      outputTokens: 10,
    });
  });

  test("takes over from another model with none of its reasoning, and with ids that are valid and unique", async () => {
    const other = [chunk({ reasoning_content: "Private", ...chatCall(WRITE_F, "functions.write:0") }, "stop")];
    const service = await wire([other, other, MESSAGE_DONE]);
    await service.run({}, { budget: { steps: 2 } });
    await service.run(claude, RESUME);
    const blocks = service.requests[2].body.messages.slice(1).flatMap(({ content }) => content);
    const [first, , second] = blocks.map(({ id }) => id);
    expect(blocks).toMatchObject([{ id: first }, { tool_use_id: first }, { id: second }, { tool_use_id: second }]);
    expect([first === second, first + second]).toEqual([false, expect.stringMatching(/^[\w-]+$/)]);
  });

  test.each([
    ["claude-opus-4-7", undefined, undefined, undefined],
    ["claude-opus-4-7", "off", { type: "disabled" }, undefined],
    ["claude-opus-4-7", "max", { type: "adaptive", display: "summarized" }, { effort: "max" }],
    ["claude-sonnet-4-6", "high", { type: "adaptive" }, { effort: "high" }],
    ["claude-haiku-4-5", "high", { type: "enabled", budget_tokens: 16_000 }, undefined],
    ["claude-opus-4-20250514", "max", { type: "enabled", budget_tokens: 30_000 }, undefined],
  ] as const)("asks %s for thinking %s in the form that it takes", async (id, level, form, effort) => {
    const service = await wire([MESSAGE_DONE]);
    await service.run({ model: `anthropic/${id}`, thinking: level });
    const { thinking, output_config, max_tokens } = service.requests[0].body;
    expect([thinking, output_config]).toEqual([form, effort]);
    expect(max_tokens).toBeGreaterThan(thinking?.budget_tokens ?? 0);
  });
});

describe("Responses", () => {
  const gpt = { model: "openai/gpt-5.2" };

  test("stores nothing, and gets sealed reasoning back before its call after a resume", async () => {
    const sealed = { type: "reasoning", id: "rs_1", encrypted_content: "sealed", summary: [] };
    const service = await wire([response([sealed, CALL]), RESPONSE_DONE]);
    await service.run(gpt, ONE_STEP);
    expect([(await service.run(gpt, RESUME)).outcome, service.read("f")]).toEqual(["done", "x"]);
    const { path, headers, body } = service.requests[1];
    expect([path, headers.authorization]).toEqual(["/v1/responses", `Bearer ${KEY}`]);
    expect(body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"], prompt_cache_key: "r1" });
    expect(body.tools[0]).toMatchObject({ type: "function", name: "read_file", strict: false });
    expect(body.input.slice(2)).toMatchObject([
      sealed,
      { type: "function_call", call_id: "call_1", arguments: WRITE_F },
      { type: "function_call_output", call_id: "call_1", output: "Created f." },
    ]);
    expect(totalUsage(await service.workspace.logs.read(journalOf("r1")))).toMatchObject({
      inputTokens: 260,
      cacheReadTokens: 200,
    });
  });

  test.each([
    ["gpt-4.1", "high", undefined],
    ["gpt-5", "off", { effort: "minimal" }],
    ["gpt-5.2", "off", { effort: "none" }],
    ["gpt-5.2", "max", { effort: "xhigh", summary: "auto" }],
    ["gpt-5.6", "max", { effort: "max", summary: "auto" }],
    ["unheard-of", "high", { effort: "high", summary: "auto" }],
  ] as const)("asks %s for thinking %s with an effort that it has", async (id, level, reasoning) => {
    const service = await wire([RESPONSE_DONE]);
    await service.run({ model: `openai/${id}`, thinking: level });
    expect(service.requests[0].body.reasoning).toEqual(reasoning);
  });
});

describe("Chat Completions", () => {
  test("DeepSeek gets reasoning_content in every reply, even another model's", async () => {
    const thought = [chunk({ reasoning_content: "Hm" }), chunk(chatCall(), "tool_calls")];
    const service = await wire([CHAT_DONE, thought, CHAT_DONE]);
    await service.run({});
    await service.run({ model: "deepseek/d", thinking: "max" });
    const { body } = service.requests[2];
    expect(body).toMatchObject({ thinking: { type: "enabled" }, reasoning_effort: "max" });
    expect(body.messages.filter(({ role }) => role === "assistant").map((reply) => reply.reasoning_content)).toEqual([
      "",
      "Hm",
    ]);
  });

  test("OpenRouter gets its reasoning_details back, joined into their blocks", async () => {
    const detail = (more: object) => chunk({ reasoning_details: [{ type: "reasoning.text", index: 0, ...more }] });
    const pieces = [detail({ text: "H" }), detail({ text: "m" }), detail({ signature: "s" })];
    const service = await wire([[...pieces, chunk(chatCall(), "tool_calls")], CHAT_DONE]);
    await service.run({ model: "openrouter/anthropic/claude", thinking: "high" });
    const { body } = service.requests[1];
    expect(body).toMatchObject({
      model: "anthropic/claude",
      reasoning: { effort: "high" },
      cache_control: { type: "ephemeral" },
    });
    expect(body.messages[2].reasoning_details).toEqual([
      { type: "reasoning.text", index: 0, text: "Hm", signature: "s" },
    ]);
  });

  test("a signature on a call goes back on it", async () => {
    const signed = { ...chatCall().tool_calls[0], extra_content: { google: { thought_signature: "s" } } };
    const service = await wire([[chunk({ tool_calls: [signed] }, "stop")], CHAT_DONE]);
    await service.run({});
    expect(service.requests[1].body.messages[2].tool_calls).toMatchObject([{ extra_content: signed.extra_content }]);
  });
});

test.each([
  ["messages", "is cut by the length limit", message("max_tokens", use("t1")), MESSAGE_DONE],
  ["messages", "stops short", message("tool_use", use("t1")).slice(0, -2), MESSAGE_DONE],
  [
    "messages",
    "ends in an overload",
    [
      ...message("", use("t1")).slice(0, -2),
      { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
    ],
    MESSAGE_DONE,
  ],
  ["responses", "is cut by the length limit", response([CALL], "max_output_tokens"), RESPONSE_DONE],
  ["responses", "stops short", response([CALL]).slice(0, -1), RESPONSE_DONE],
] as const)("over %s, a reply that %s runs nothing, and the run goes on", async (api, _, bad, good) => {
  const service = await wire([bad, good]);
  expect([(await service.run({ api })).outcome, service.requests.length, readdirSync(service.folder)]).toEqual([
    "done",
    2,
    [],
  ]);
});

test("over messages, a reply that fills the context has the conversation summed up", async () => {
  const full = message("model_context_window_exceeded", use("t2"));
  const service = await wire([message("tool_use", use("t1")), full, MESSAGE_DONE]);
  expect((await service.run({ api: "messages" })).outcome).toBe("done");
  expect((await service.workspace.logs.read("run/r1")).map(({ type }) => type)).toContain("summary");
});

test.each([
  ["", "messages", "/v1/messages"],
  ["/anthropic/", "messages", "/anthropic/v1/messages"],
  ["/x/messages", undefined, "/x/messages"],
  ["/v1/responses?api-version=1", undefined, "/v1/responses?api-version=1"],
] as const)("the address %j with the API %s leads to %s", async (typed, api, path) => {
  const service = await wire([{ status: 400, body: "" }]);
  await service.run({ baseUrl: service.url + typed, api });
  expect(service.requests[0].path).toBe(path);
});

test.each(["chat", "responses", "messages"] as const)("it understands someone else's mock of %s", async (api) => {
  const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 7 });
  mock.addFixture({ match: { hasToolResult: true }, response: { content: "Written." } });
  mock.onMessage("A task", { toolCalls: [{ name: "write_file", arguments: WRITE_F }] });
  const baseUrl = `${await mock.start()}/v1`;
  onTestFinished(() => mock.stop());
  const agent = await agentIn();
  const { end } = await agent.run([], { model: { model: "any", baseUrl, api } });
  expect([end.outcome, agent.read("f")]).toEqual(["done", "x"]);
});

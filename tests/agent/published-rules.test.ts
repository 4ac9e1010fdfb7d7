import { expect, test } from "vitest";
import { THINKING } from "../../worker/agent/models/providers.ts";
import { type Call, eventsOf } from "../support/replies.ts";
import { rulesBrokenBy } from "./published-rules.ts";
import { chatCall, chunk, wire } from "./wire.ts";

const SERVICES = [
  ["anthropic", "anthropic/claude-opus-4-7", "messages"],
  ["anthropic", "anthropic/claude-haiku-4-5", "messages"],
  ["openai", "openai/gpt-5.2", "responses"],
  ["openaiChat", "openai/gpt-5.2", "chat"],
  ["deepseek", "deepseek/deepseek-flash", "chat"],
  ["openrouter", "openrouter/anthropic/claude-opus-4.7", "chat"],
  ["ollama", "ollama/qwen3", "chat"],
] as const;
const LIST: Call = ["list_files", {}];

/** What a careless model left behind: a long id, an id used twice, a made-up name, broken arguments, and no last word. */
const ODD_TURN = [
  [chunk({ reasoning_content: "Hm", ...chatCall("{broken", `functions.write:${"0".repeat(80)}`) }, "stop")],
  [
    chunk(
      { content: " ", tool_calls: [{ index: 0, id: "c1", function: { name: "multi.tool use", arguments: "" } }] },
      "stop",
    ),
  ],
  [chunk(chatCall(), "length")],
  [chunk({ content: "" }, "stop")],
];

test.each(SERVICES.flatMap((service) => THINKING.map((thinking) => [...service, thinking] as const)))(
  "%s gets no request that breaks its rules: %s over %s, thinking %s",
  async (name, model, api, thinking) => {
    const reply = (call?: Call) => ({ type: "text/event-stream", body: eventsOf(api, call, "c1") });
    const busy = { status: 429, retryAfter: "0", body: "" };
    const service = await wire([
      ...ODD_TURN,
      reply(LIST),
      reply(LIST),
      busy,
      reply(LIST),
      { status: 400, body: "" },
      reply(),
    ]);
    await service.run({});
    const inbox: string[] = [];
    const onEvent = ({ type }) => type === "call" && inbox.push("Steering");
    const attachments = [{ name: "note", bytes: Buffer.from("Words") }];
    await service.run({ model, api, thinking }, { inbox, onEvent, attachments });
    expect((await service.run({ model, api, thinking }, { task: undefined })).outcome).toBe("done");

    const bodies = service.requests.slice(ODD_TURN.length).map(({ body }) => body);
    expect(bodies.map((body) => rulesBrokenBy(body, api, name))).toEqual(Array(6).fill([]));
    // One was put together from earlier requests, and the other, after the resume, was encoded whole.
    expect(bodies[4]).toEqual(bodies[5]);
  },
);

test("OpenRouter's own count of cost and cache writes is kept", async () => {
  const prompt_tokens_details = { cached_tokens: 60, cache_write_tokens: 30 };
  const usage = { prompt_tokens: 100, completion_tokens: 5, cost: 0.25, prompt_tokens_details };
  const service = await wire([[{ ...chunk({ content: "Done." }, "stop"), usage }]]);
  await service.run({ model: "openrouter/any" });
  const [, reply] = await service.workspace.logs.read("run/r1");
  expect(reply.usage).toEqual({
    inputTokens: 100,
    outputTokens: 5,
    cacheReadTokens: 60,
    cacheWriteTokens: 30,
    cost: 0.25,
  });
});

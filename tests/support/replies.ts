// One reply as each of the three APIs streams it: a tool call, or else the word "Done."

import type { Api } from "../../worker/agent/models/providers.ts";

/** Responses may put a tool in a namespace. */
export type Call = readonly [name: string, input: object, namespace?: string];

function chat(call: Call | undefined, id: string) {
  const tool_calls = call && [
    { index: 0, id, type: "function", function: { name: call[0], arguments: JSON.stringify(call[1]) } },
  ];
  const choice = { delta: call ? { tool_calls } : { content: "Done." }, finish_reason: call ? "tool_calls" : "stop" };
  return [{ choices: [choice], usage: { prompt_tokens: 10, completion_tokens: 5 } }];
}

function messages(call: Call | undefined, id: string) {
  const [content_block, delta] = call
    ? [
        { type: "tool_use", id, name: call[0], input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call[1]) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  const usage = { input_tokens: 10, output_tokens: 5 };
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", model: "m", role: "assistant", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responses(call: Call | undefined, id: string) {
  const item = call
    ? {
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name: call[0],
        namespace: call[2],
        arguments: JSON.stringify(call[1]),
      }
    : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  const response = {
    id: `resp_${id}`,
    created_at: 1,
    model: "m",
    usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 },
  };
  return [
    { type: "response.created", response },
    { type: "response.output_item.added", output_index: 0, item },
    ...(call ? [] : [{ type: "response.output_text.delta", item_id: item.id, output_index: 0, delta: "Done." }]),
    { type: "response.output_item.done", output_index: 0, item: { ...item, status: "completed" } },
    { type: "response.completed", response },
  ];
}

export function eventsOf(api: Api, call: Call | undefined, id: string) {
  const events = { chat, messages, responses }
    [api](call, id)
    .map((event) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  return events.join("") + (api === "chat" ? "data: [DONE]\n\n" : "");
}

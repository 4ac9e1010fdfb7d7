// What the services say that a request must be, from their API references and their guides to tools, thinking and
// caching. Each function gives the rules that a request breaks.

import type { Api } from "../../worker/agent/models/providers.ts";

const NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const CHAT_FIELDS = "model messages tools tool_choice stream stream_options";
/** The fields that each documents, of those that an agent has any use for, and the efforts that it takes. */
const SERVICES = {
  anthropic: [
    "model max_tokens system messages tools tool_choice stream thinking output_config",
    "low medium high xhigh max",
  ],
  openai: [
    "model input tools tool_choice stream store include reasoning prompt_cache_key",
    "none minimal low medium high xhigh max",
  ],
  openaiChat: [`${CHAT_FIELDS} reasoning_effort`, "none minimal low medium high xhigh max"],
  deepseek: [`${CHAT_FIELDS} thinking reasoning_effort`, "low high max"],
  openrouter: [`${CHAT_FIELDS} reasoning cache_control session_id`, "none minimal low medium high xhigh"],
  ollama: [`${CHAT_FIELDS} reasoning_effort`, "none low medium high"],
};

const broken = (rules: Record<string, boolean>) => Object.keys(rules).filter((rule) => !rules[rule]);
const isUnique = (values: string[]) => new Set(values).size === values.length;
const isJson = (text: string) => JSON.parse(text)?.constructor === Object;
const ofType = (blocks, type: string) => (Array.isArray(blocks) ? blocks.filter((block) => block.type === type) : []);

function messages({ messages: all, max_tokens, thinking, system }) {
  const blocks = [...system, ...all.flatMap(({ content }) => content)];
  const ids = ofType(blocks, "tool_use").map(({ id }) => id);
  const isAnswered = ({ content }, at: number) => {
    const used = ofType(all[at - 1]?.content, "tool_use").map(({ id }) => id);
    const answered = ofType(content, "tool_result").map(({ tool_use_id }) => tool_use_id);
    return `${used}` === `${answered}` && ofType(content.slice(0, used.length), "tool_result").length === used.length;
  };
  const marked = blocks.filter(({ cache_control }) => cache_control);
  return broken({
    "starts and ends with the user, and alternates":
      all.length % 2 === 1 && all.every(({ role }, at) => role === (at % 2 ? "assistant" : "user")),
    "results come first in the next message, one for each call": all.every(isAnswered),
    "ids are unique and plain": isUnique(ids) && ids.every((id) => /^[\w-]+$/.test(id)),
    "a call has a valid name and an object": ofType(blocks, "tool_use").every(
      ({ name, input }) => NAME.test(name) && input?.constructor === Object,
    ),
    "no message or text is empty":
      all.every(({ content }) => content.length > 0) && ofType(blocks, "text").every(({ text }) => text.trim()),
    "thinking has its signature": ofType(blocks, "thinking").every(({ signature }) => signature),
    "at most four cache marks, and none on thinking": marked.length <= 4 && ofType(marked, "thinking").length === 0,
    "max_tokens is above the budget for thinking": max_tokens > (thinking?.budget_tokens ?? 0),
  });
}

function responses({ input, store }) {
  const calls = ofType(input, "function_call");
  const ids = calls.map(({ call_id }) => call_id);
  return broken({
    "each call has one output": `${ids}` === `${ofType(input, "function_call_output").map(({ call_id }) => call_id)}`,
    "ids are unique, and of 1 to 64 characters": isUnique(ids) && ids.every(({ length }) => length > 0 && length <= 64),
    "a call has a valid name and JSON": calls.every((call) => NAME.test(call.name) && isJson(call.arguments)),
    "with nothing stored, nothing is referred to":
      store === false &&
      ofType(input, "item_reference").length === 0 &&
      ofType(input, "reasoning").every((item) => item.encrypted_content),
  });
}

function chat({ messages: all, stream, stream_options, thinking }, service: string) {
  const calls = all.flatMap(({ tool_calls = [] }) => tool_calls);
  const order = all.flatMap(({ role, tool_calls = [] }) =>
    role === "tool" ? [] : [role, ...tool_calls.map(({ id }) => id)],
  );
  const replies = all.filter(({ role }) => role === "assistant");
  return broken({
    "each call is followed at once by its result":
      `${order}` === `${all.map(({ role, tool_call_id }) => (role === "tool" ? tool_call_id : role))}`,
    "ids are of 1 to 40 characters": calls.every(({ id }) => id.length > 0 && id.length <= 40),
    "a call has a valid name and JSON": calls.every(
      ({ function: call }) => NAME.test(call.name) && isJson(call.arguments),
    ),
    "a reply has content or calls": replies.every(({ content, tool_calls }) => content || tool_calls?.length > 0),
    "stream_options only with stream": stream === true || !stream_options,
    "while DeepSeek thinks, every reply has reasoning_content":
      service !== "deepseek" || thinking?.type === "disabled" || replies.every((reply) => "reasoning_content" in reply),
  });
}

export function rulesBrokenBy(body, api: Api, service: keyof typeof SERVICES) {
  const [fields, efforts] = SERVICES[service].map((words) => words.split(" "));
  const effort = body.reasoning_effort ?? (body.reasoning ?? body.output_config)?.effort;
  const tools = body.tools.map((tool) => tool.function ?? tool);
  return [
    ...Object.keys(body).flatMap((field) => (fields.includes(field) ? [] : `has no field ${field}`)),
    ...broken({
      "the effort is one that it has": effort === undefined || efforts.includes(effort),
      "at most 128 tools, with valid names of their own":
        tools.length <= 128 && isUnique(tools.map(({ name }) => name)) && tools.every(({ name }) => NAME.test(name)),
      "each tool takes an object": tools.every((tool) => (tool.parameters ?? tool.input_schema).type === "object"),
    }),
    ...{ chat, messages, responses }[api](body, service),
  ];
}

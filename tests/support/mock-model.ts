// A scripted Chat Completions service. Like a real one, it refuses a history that breaks the API's rules.

import type { IncomingHttpHeaders } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "./listen.ts";

export interface Turn {
  text?: string;
  reasoning?: string;
  /** Arguments that are a string are sent as they are. */
  calls?: [name: string, input: object | string][];
  /** Null ends the stream with none. */
  finish?: string | null;
  status?: number;
  promptTokens?: number;
  headers?: Record<string, string>;
}

interface Message {
  role: string;
  content: string | null;
  reasoning_content?: string;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export interface Received {
  headers: IncomingHttpHeaders;
  messages: Message[];
  tools: { function: { name: string } }[];
  /** The text of every tool result so far, and of the last. */
  results: string[];
  result: string;
}

export type Script = (Turn | ((request: Received) => Turn | Promise<Turn>))[];

function faultIn(messages: Message[]) {
  let open: string[] = [];
  for (const { role, content, tool_calls = [], tool_call_id } of messages) {
    if (content?.isWellFormed?.() === false) return "A message holds a lone surrogate.";
    if (role === "tool" && open.shift() !== tool_call_id) return "A tool message answers no call.";
    if (role === "tool") continue;
    if (open.length > 0) break;
    if (!content && tool_calls.length === 0) return "A message is empty.";
    for (const call of tool_calls) JSON.parse(call.function.arguments);
    open = tool_calls.map(({ id }) => id);
  }
  return open.length > 0 ? "A call has no result." : undefined;
}

const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

function chunksOf({
  text,
  reasoning,
  calls = [],
  promptTokens = 10,
  finish = calls.length > 0 ? "tool_calls" : "stop",
}: Turn) {
  const deltas = [
    { role: "assistant" },
    ...(reasoning === undefined ? [] : halves(reasoning)).map((piece) => ({ reasoning_content: piece })),
    ...(text ? halves(text) : []).map((content) => ({ content })),
    ...calls.flatMap(([name, input], index) => [
      { tool_calls: [{ index, id: `call_${index}`, type: "function", function: { name, arguments: "" } }] },
      ...halves(typeof input === "string" ? input : JSON.stringify(input)).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
  ];
  const ending = [
    { choices: [{ index: 0, delta: {}, finish_reason: finish }] },
    { choices: [], usage: { prompt_tokens: promptTokens, completion_tokens: 5 } },
  ];
  return [...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })), ...(finish ? ending : [])];
}

/** Each request takes the next turn. Call it inside a test. */
export async function mockModel(script: Script) {
  const requests: Received[] = [];
  const { url } = await listen(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "authorization, content-type");
    if (request.method === "OPTIONS") return response.end();
    const refuse = (status: number, message: string, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify({ error: { message } }));
    if (request.url !== "/v1/chat/completions") return refuse(404, "No such path.");
    const body = (await json(request)) as Received;
    const results = body.messages.filter(({ role }) => role === "tool").map(({ content }) => content ?? "");
    const received = { ...body, headers: request.headers, results, result: results.at(-1) ?? "" };
    const step = script[requests.push(received) - 1];
    const fault = faultIn(body.messages);
    if (fault || !step) return refuse(400, fault ?? "The script has ended.");
    const turn = typeof step === "function" ? await step(received) : step;
    if (turn.status) return refuse(turn.status, turn.text ?? "Refused.", turn.headers);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of chunksOf(turn)) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    return response.end(turn.finish === null ? "" : "data: [DONE]\n\n");
  });
  const baseUrl = `${url}/v1`;
  return { baseUrl, requests, flags: ["--model", "mock", "--base-url", baseUrl] };
}

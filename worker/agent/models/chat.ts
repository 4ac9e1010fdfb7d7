// A model behind the Chat Completions API, streamed through the AI SDK.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { argumentsOf, type Entry, type Reply, type ToolCall } from "../journal.ts";
import type { Model, ModelRequest } from "../model.ts";
import { BrokenReply, withRetries } from "./failures.ts";
import type { Endpoint } from "./providers.ts";

type SdkModel = ReturnType<ReturnType<typeof createOpenAICompatible>["chatModel"]>;
type Message = Parameters<SdkModel["doStream"]>[0]["prompt"][number];

function messagesOf(entry: Entry): Message[] {
  if (entry.type === "end") return [];
  if (entry.type === "result") {
    const { call, text: value } = entry;
    const output = { type: "text", value } as const;
    return [{ role: "tool", content: [{ type: "tool-result", toolCallId: call.id, toolName: call.name, output }] }];
  }
  const text = { type: "text", text: entry.text } as const;
  if (entry.type !== "reply") return [{ role: "user", content: [text] }];
  if (entry.text === "" && entry.calls.length === 0) return [];
  // Services refuse a history in which a call's arguments are not JSON.
  const calls = entry.calls.map(
    (call) =>
      ({ type: "tool-call", toolCallId: call.id, toolName: call.name, input: argumentsOf(call) ?? {} }) as const,
  );
  // As a part of the content, the SDK would drop reasoning that is empty.
  const providerOptions = { openaiCompatible: { reasoning_content: entry.reasoning } };
  return [{ role: "assistant", content: [text, ...calls], providerOptions }];
}

function hasReasoningField(chunk: unknown): boolean {
  const { choices } = (chunk ?? {}) as { choices?: { delta?: { reasoning_content?: unknown } }[] };
  return typeof choices?.[0]?.delta?.reasoning_content === "string";
}

async function ask(model: SdkModel, { instructions, journal, tools, signal, onEvent }: ModelRequest): Promise<Reply> {
  const { stream } = await model.doStream({
    prompt: [{ role: "system", content: instructions }, ...journal.flatMap(messagesOf)],
    tools: tools.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      inputSchema: parameters,
    })),
    abortSignal: signal,
    includeRawChunks: true,
  });
  let text = "";
  let reasoning: string | undefined;
  const calls: ToolCall[] = [];
  const reader = stream.getReader();
  try {
    for (let { value: part } = await reader.read(); part; { value: part } = await reader.read()) {
      if (part.type === "error") throw part.error;
      if (part.type === "raw" && hasReasoningField(part.rawValue)) reasoning ??= "";
      else if (part.type === "text-delta") {
        text += part.delta;
        onEvent({ type: "text", text: part.delta });
      } else if (part.type === "reasoning-delta") {
        reasoning = (reasoning ?? "") + part.delta;
        onEvent({ type: "reasoning", text: part.delta });
      } else if (part.type === "tool-call") {
        calls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input.toWellFormed() });
      } else if (part.type === "finish") {
        const { inputTokens, outputTokens } = part.usage;
        const usage = { inputTokens: inputTokens.total ?? 0, outputTokens: outputTokens.total ?? 0 };
        const isCut = part.finishReason.unified === "length";
        return { type: "reply", text: text.toWellFormed(), reasoning: reasoning?.toWellFormed(), calls, isCut, usage };
      }
    }
    throw new Error("It never finished.");
  } catch (cause) {
    throw new BrokenReply((cause as Error | undefined)?.message ?? String(cause), { cause });
  } finally {
    reader.cancel().catch(() => {});
  }
}

export function chatModel({ baseUrl, modelId, provider }: Endpoint, fetch: typeof globalThis.fetch): Model {
  const { origin, pathname, searchParams } = new URL(baseUrl);
  const baseURL = origin + pathname;
  const queryParams = searchParams.size > 0 ? Object.fromEntries(searchParams) : undefined;
  const model = createOpenAICompatible({
    name: "chat",
    baseURL,
    queryParams,
    headers: provider?.headers,
    fetch,
    includeUsage: true,
  })(modelId);
  return { reply: (request) => withRetries(baseURL, request, () => ask(model, request)) };
}

// Reads a model's stream into one reply, and passes its pieces on as they arrive.

import { attachmentsIn } from "../attachments.ts";
import type { Block, Entry, Reply, ToolCall, Usage } from "../journal.ts";
import type { ModelRequest } from "../model.ts";
import { BrokenReply, Declined, Refusal } from "./failures.ts";
import { type SdkCall, type SdkModel, sourceOf } from "./protocol.ts";
import type { Endpoint } from "./providers.ts";

type Part = Awaited<ReturnType<SdkModel["doStream"]>>["stream"] extends ReadableStream<infer P> ? P : never;
type Finish = Extract<Part, { type: "finish" }>;

const CHARACTERS_A_TOKEN = 4;
const IMAGE_TOKENS = 1600;

/** A reply's blocks in the order that they began, which is the order in which a service wants them back. */
class Blocks {
  readonly all: Block[] = [];
  readonly calls: ToolCall[] = [];
  /** Of all that has arrived, whole or not. */
  characters = 0;
  readonly #open = new Map<string, { type: "text" | "reasoning"; text: string; metadata?: object }>();

  add(part: Part): void {
    if ("delta" in part) this.characters += part.delta.length;
    if (part.type === "tool-call") {
      this.calls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input.toWellFormed() });
      this.all.push({ type: "call", metadata: part.providerMetadata });
    }
    const type = part.type.split("-")[0];
    if ((type !== "text" && type !== "reasoning") || !("id" in part)) return;
    const key = `${type}/${part.id}`;
    let block = this.#open.get(key);
    if (!block || part.type.endsWith("-start")) {
      block = { type, text: "" };
      this.#open.set(key, block);
      this.all.push(block);
    }
    if ("delta" in part) block.text += part.delta;
    if ("providerMetadata" in part) block.metadata = part.providerMetadata ?? block.metadata;
    if (part.type.endsWith("-end")) block.text = block.text.toWellFormed();
  }

  joined(type: "text" | "reasoning", separator: string): string {
    return this.all
      .flatMap((block) => (block.type === type && block.text) || [])
      .join(separator)
      .toWellFormed();
  }
}

function charactersIn(entry: Entry): number {
  if (entry.type === "reply") return entry.calls.reduce((sum, call) => sum + call.arguments.length, entry.text.length);
  const attached = attachmentsIn([entry]).map(({ mediaType, sizeBytes }) =>
    mediaType === "text/plain" ? sizeBytes : IMAGE_TOKENS * CHARACTERS_A_TOKEN,
  );
  return attached.reduce((sum, size) => sum + size, "text" in entry ? entry.text.length : 0);
}

export function estimatedInput({ instructions, tools, journal }: ModelRequest): number {
  const sent = journal.reduce((sum, entry) => sum + charactersIn(entry), instructions.length);
  return Math.ceil((sent + JSON.stringify(tools).length) / CHARACTERS_A_TOKEN);
}

/** Budgets and summing up depend on a count, so where a service gives none it is estimated. */
function usageOf(finish: Finish | undefined, request: ModelRequest, blocks: Blocks): Usage {
  const { inputTokens, outputTokens } = finish?.usage ?? {};
  if (!inputTokens?.total) {
    const received = Math.max(blocks.characters, JSON.stringify([blocks.all, blocks.calls]).length);
    return {
      inputTokens: estimatedInput(request),
      outputTokens: Math.ceil(received / CHARACTERS_A_TOKEN),
      isEstimate: true,
    };
  }
  return {
    inputTokens: inputTokens.total,
    outputTokens: outputTokens?.total ?? 0,
    cacheReadTokens: inputTokens.cacheRead || undefined,
    cacheWriteTokens: inputTokens.cacheWrite || undefined,
  };
}

async function readUntilFinish(stream: ReadableStream<Part>, onPart: (part: Part) => void): Promise<Finish> {
  const reader = stream.getReader();
  try {
    for (let { value: part } = await reader.read(); part; { value: part } = await reader.read()) {
      if (part.type === "error") throw part.error;
      if (part.type !== "finish") onPart(part);
      // For a stream that merely stopped, the SDK makes up an ending with no reason.
      else if (part.finishReason.raw || !["other", "error"].includes(part.finishReason.unified)) return part;
    }
    throw new Error("It never finished.");
  } catch (cause) {
    throw new BrokenReply(cause);
  } finally {
    reader.cancel().catch(() => {});
  }
}

function replyOf(endpoint: Endpoint, request: ModelRequest, blocks: Blocks, finish: Finish): Reply {
  const { unified, raw } = finish.finishReason;
  if (unified === "content-filter") throw new Declined();
  // Asking it to go on, as after a length limit, would leave it still less room.
  if (raw === "model_context_window_exceeded") throw new Refusal("It filled its context window", undefined);
  if (unified === "error" || raw === "error" || raw === "insufficient_system_resource") throw new BrokenReply(raw);
  const { calls } = blocks;
  const text = blocks.joined("text", "");
  const isCut = unified === "length";
  // After a tool's result a model may have nothing to add, but a task that gets no answer is not done.
  const isOwed = request.journal.findLast((entry) => "text" in entry)?.type === "task";
  if (isOwed && !isCut && calls.length === 0 && text.trim() === "") throw new BrokenReply("It was empty.");
  const native = blocks.all.some(({ metadata }) => metadata)
    ? { source: sourceOf(endpoint), blocks: blocks.all }
    : undefined;
  const reasoning = blocks.joined("reasoning", "\n\n") || undefined;
  return { type: "reply", text, reasoning, calls, isCut, usage: usageOf(finish, request, blocks), native };
}

export async function readReply(
  endpoint: Endpoint,
  model: SdkModel,
  call: SdkCall,
  request: ModelRequest,
): Promise<Reply> {
  const { signal, onEvent, onWaste } = request;
  const blocks = new Blocks();
  const onPart = (part: Part): void => {
    blocks.add(part);
    if ((part.type === "text-delta" || part.type === "reasoning-delta") && part.delta !== "")
      onEvent({ type: part.type === "text-delta" ? "text" : "reasoning", text: part.delta });
  };
  let finish: Finish | undefined;
  try {
    const { stream } = await model.doStream({ ...call, abortSignal: signal });
    finish = await readUntilFinish(stream, onPart);
    return replyOf(endpoint, request, blocks, finish);
  } catch (error) {
    // A request that was refused costs nothing.
    if (signal.aborted || finish || blocks.characters > 0) onWaste?.(usageOf(finish, request, blocks));
    throw error;
  }
}

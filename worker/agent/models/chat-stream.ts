// Evens out a Chat Completions stream for the SDK, and keeps the reasoning that must go back as it came.

import { mendEvents } from "./mend-events.ts";

type Detail = Record<string, unknown>;

interface Delta extends Reasoning {
  tool_calls?: {
    index?: number;
    function?: { arguments?: unknown };
    extra_content?: { google?: { thought_signature?: string } };
  }[];
}

interface Chunk {
  error?: unknown;
  usage?: Counts;
  choices?: { delta?: Delta; finish_reason?: string | null }[];
}

interface Counts {
  cost?: unknown;
  prompt_cache_hit_tokens?: number;
  prompt_tokens_details?: { cache_write_tokens?: number } | null;
}

type Reasoning = { reasoning_content?: string; reasoning?: string; reasoning_details?: Detail[] };

const STOP = { choices: [{ delta: {}, finish_reason: "stop" }] };

/** OpenRouter streams one block of reasoning as many details, and wants the block back whole. */
function addDetail(details: Detail[], next: Detail): void {
  const last = details.at(-1);
  const field = next.type === "reasoning.summary" ? "summary" : "text";
  if (!last || last.type !== next.type || last.index !== next.index || "data" in next) details.push({ ...next });
  else {
    const text = `${last[field] ?? ""}${next[field] ?? ""}`;
    Object.assign(last, next, { [field]: text, signature: next.signature || last.signature });
  }
}

export class ChatStream {
  /** Empty is not the same as absent: some services insist on getting it back either way. */
  readonly fields: Reasoning = {};
  /** Gemini's, by the index of the call. */
  readonly signatures: string[] = [];
  /** What OpenRouter and DeepSeek count in fields of their own. */
  readonly usage: { cost?: number; cacheReadTokens?: number; cacheWriteTokens?: number } = {};
  #hasFinished = false;

  mend(response: Response): Response {
    // A service that says it is done has finished, with or without a reason.
    return mendEvents<Chunk>(
      response,
      (chunk) => this.#mendChunk(chunk),
      () => (this.#hasFinished ? [] : [STOP]),
    );
  }

  #mendChunk(chunk: Chunk): void {
    if (!chunk.error) chunk.choices ??= [];
    const [choice] = chunk.choices ?? [];
    this.#hasFinished ||= Boolean(choice?.finish_reason);
    if (chunk.usage) this.#noteUsage(chunk.usage);
    this.#mendDelta(choice?.delta ?? {});
  }

  #noteUsage({ cost, prompt_cache_hit_tokens: read, prompt_tokens_details: details }: Counts): void {
    if (typeof cost === "number") this.usage.cost = cost;
    if (read) this.usage.cacheReadTokens = read;
    if (details?.cache_write_tokens) this.usage.cacheWriteTokens = details.cache_write_tokens;
  }

  #mendDelta(delta: Delta): void {
    const { fields } = this;
    for (const name of ["reasoning_content", "reasoning"] as const) {
      if (typeof delta[name] === "string") fields[name] = (fields[name] ?? "") + delta[name];
    }
    for (const detail of delta.reasoning_details ?? []) {
      fields.reasoning_details ??= [];
      addDetail(fields.reasoning_details, detail);
    }
    for (const call of delta.tool_calls ?? []) {
      call.function ??= {};
      const given = call.function.arguments;
      if (given && typeof given === "object") call.function.arguments = JSON.stringify(given);
      const signature = call.extra_content?.google?.thought_signature;
      if (signature) this.signatures[call.index ?? this.signatures.length] = signature;
    }
  }
}

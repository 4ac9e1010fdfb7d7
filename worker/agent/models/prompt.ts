// Turns a journal into the messages that a model is sent.

import { attachmentsIn } from "../attachments.ts";
import { type Attachment, argumentsOf, type Block, type Native, type Reply, type ToolCall } from "../journal.ts";
import { fenced } from "../markdown.ts";
import type { ModelRequest } from "../model.ts";
import { type SdkCall, type SdkMessage, sourceOf } from "./protocol.ts";
import type { Endpoint } from "./providers.ts";
import type { CallIds, Sending } from "./sent.ts";

type Part = Extract<SdkMessage, { role: "assistant" }>["content"][number];

/** With room for a suffix, within the 40 that OpenAI's Chat Completions takes. */
const MAX_STEM_CHARACTERS = 30;
const MAX_ID_CHARACTERS = { chat: 40, messages: 64, responses: 64 } as const;

/** Services refuse a history with any other name in it, though their own model made it up. */
const fitName = (name: string): string => name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";

/** Messages and Responses refuse an id that repeats or has odd characters, as those of another model may. */
function fitId({ api }: Endpoint, ids: CallIds, call: ToolCall, place: string): string {
  const plain = call.id.replace(/[^\w-]/g, "_");
  const isShort = plain !== "" && plain.length <= MAX_ID_CHARACTERS[api];
  if (api === "chat" && isShort) return call.id;
  const isFree = isShort && (ids.get(plain) ?? call) === call;
  const id = isFree ? plain : `${plain.slice(0, MAX_STEM_CHARACTERS)}_${place}`;
  ids.set(id, call);
  return id;
}

function partsOf({ text, calls }: Reply, native: Native | undefined, ids: readonly string[]): Part[] {
  const blocks: readonly Block[] = native?.blocks ?? [
    { type: "text", text },
    ...calls.map(() => ({ type: "call" as const })),
  ];
  let next = 0;
  return blocks.flatMap((block): Part[] => {
    const providerOptions = block.metadata as Part["providerOptions"];
    if (block.type === "text" && block.text.trim() === "") return [];
    if (block.type !== "call") return [{ type: block.type, text: block.text, providerOptions }];
    const toolCallId = ids[next] ?? "";
    const call = calls[next++];
    // Services refuse a history in which a call's arguments are not JSON.
    return call
      ? [
          {
            type: "tool-call",
            toolCallId,
            toolName: fitName(call.name),
            input: argumentsOf(call) ?? {},
            providerOptions,
          },
        ]
      : [];
  });
}

function attachedParts({ name, mediaType }: Attachment, data = ""): Extract<SdkMessage, { role: "user" }>["content"] {
  const label = `The person attached ${name}:`;
  if (mediaType === "text/plain") return [{ type: "text", text: `${label}\n${fenced(data)}` }];
  return [
    { type: "text", text: label },
    { type: "file", mediaType, data },
  ];
}

/** `fields` go in every message of the model's that lacks them. */
export function promptOf(
  endpoint: Endpoint,
  { instructions, journal, attached }: ModelRequest,
  { from, ids }: Sending,
  fields?: Native["fields"],
): SdkMessage[] {
  const prompt: SdkMessage[] = [{ role: "system", content: instructions }];
  let unanswered: string[] = [];
  for (const [index, entry] of journal.slice(from).entries()) {
    if (entry.type === "result") {
      const output = { type: entry.isError ? "error-text" : "text", value: entry.text || "[No output.]" } as const;
      const toolCallId = unanswered.shift() ?? entry.call.id;
      prompt.push({
        role: "tool",
        content: [{ type: "tool-result", toolCallId, toolName: fitName(entry.call.name), output }],
      });
    } else if (entry.type === "reply") {
      unanswered = entry.calls.map((call, at) => fitId(endpoint, ids, call, `${from + index}_${at}`));
      if (entry.text.trim() === "" && entry.calls.length === 0) continue;
      const native = entry.native?.source === sourceOf(endpoint) ? entry.native : undefined;
      const providerOptions = { openaiCompatible: { ...fields, ...native?.fields } } as Part["providerOptions"];
      prompt.push({ role: "assistant", content: partsOf(entry, native, unanswered), providerOptions });
    } else if ("text" in entry) {
      const parts = attachmentsIn([entry]).flatMap((each) => attachedParts(each, attached?.get(each.digest)));
      prompt.push({ role: "user", content: [...parts, { type: "text", text: entry.text }] });
    }
  }
  return prompt;
}

export const toolsOf = ({ tools }: ModelRequest, strict?: boolean): SdkCall["tools"] =>
  tools.map(({ name, description, parameters }) => ({
    type: "function",
    name,
    description,
    inputSchema: parameters,
    strict,
  }));

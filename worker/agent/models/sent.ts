// A conversation only grows at its end, so what has been sent is kept as bytes, and the SDK encodes only what is new.
// Otherwise each round would take longer than the one before.

import { joinBytes, toBytes } from "../../core/bytes.ts";
import type { Entry, ToolCall } from "../journal.ts";

/** An item of a request's `messages`, or of its `input`. */
interface Message {
  readonly role?: string;
  readonly content?: string | readonly object[] | null;
}

interface Sent {
  readonly length: number;
  readonly lastEntry: Entry | undefined;
  /** All but the last message, each followed by a comma. */
  readonly settled: Uint8Array;
  /** It keeps its cache mark for one more request. */
  readonly last: Message;
  readonly ids: CallIds;
}

/** The id by which each call has been named to the service. */
export type CallIds = Map<string, ToolCall>;

export interface Sending {
  /** The place in the journal from which the SDK is to encode. */
  readonly from: number;
  readonly ids: CallIds;
  /** Puts the earlier messages into the SDK's request. */
  readonly fetch: typeof globalThis.fetch;
}

const encoded = (messages: readonly Message[]): string =>
  messages.map((message) => `${JSON.stringify(message)},`).join("");

function unmarked(message: Message): Message {
  if (!Array.isArray(message.content)) return message;
  return { ...message, content: message.content.map((block) => ({ ...block, cache_control: undefined })) };
}

export class SentHistory {
  /** The latest, and the one that it was built on, which a second try needs again. */
  #kept: Sent[] = [];

  begin(journal: readonly Entry[], fetch: typeof globalThis.fetch): Sending {
    // Only before a reply does one message surely end: an API may join any others into one.
    const at = journal.findLastIndex(
      (entry) => entry.type === "reply" && (entry.calls.length > 0 || entry.text.trim() !== ""),
    );
    const base = this.#kept.find(({ length, lastEntry }) => length === at && lastEntry === journal[at - 1]);
    const ids = base?.ids ?? new Map();
    const { length } = journal;
    const lastEntry = journal.at(-1);
    const complete = (body: string): Uint8Array<ArrayBuffer> => {
      const { messages, input, ...rest } = JSON.parse(body);
      // The type of a message goes without saying to OpenAI, but not to llama.cpp.
      const all: Message[] = messages ?? input.map((item: Message) => ({ type: "message", ...item }));
      const fresh = all.filter(({ role }) => !base || (role !== "system" && role !== "developer"));
      const unsettled = base ? [base.last, ...fresh] : fresh;
      const earlier = base?.settled ?? new Uint8Array();
      const settled = joinBytes([earlier, toBytes(encoded(unsettled.slice(0, -1).map(unmarked)))]);
      this.#kept = [{ length, lastEntry, settled, last: unsettled.at(-1) ?? {}, ids }, ...(base ? [base] : [])];
      const head = `${JSON.stringify(rest).slice(0, -1)},"${messages ? "messages" : "input"}":[`;
      return joinBytes([toBytes(head), earlier, toBytes(`${encoded(unsettled).slice(0, -1)}]}`)]);
    };
    return {
      from: base?.length ?? 0,
      ids,
      fetch: (address, init) => fetch(address, { ...init, body: complete(init?.body as string) }),
    };
  }
}

// All that native code can do for the page, and the shape of each answer. The page checks every answer against it.

import * as z from "zod/mini";

const text = z.string();
const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);
const nothing = z.nullish(z.never());
const headers = z.array(z.tuple([text, text]));
const space = text.check(z.regex(/^[\w.-]{1,200}$/));
const keys = z.object({ space, keys: z.array(text) });
const rows = z.array(z.tuple([text, z.nullable(bytes)]));
const bounds = z.object({
  space,
  lower: text,
  skipsLower: z.boolean(),
  upper: text,
  reverse: z.boolean(),
  /** -1 for none. */
  limit: z.int(),
});
/** Opaque, and good until the page is loaded again. */
const stream = z.object({ stream: text });
/** A kind, a slash and the one origin that the key may be sent to. */
const slot = z.object({ slot: text });
const conversation = { workspace: text, run: text, title: text, text };

export const CAPABILITIES = {
  "asset.read": [z.object({ name: text }), z.nullable(bytes)],

  "store.get": [keys, z.array(z.nullable(bytes))],
  "store.has": [keys, z.array(z.boolean())],
  "store.scan": [bounds, z.array(z.tuple([text, bytes]))],
  "store.keys": [bounds, z.array(text)],
  "store.write": [z.object({ space, rows, expected: rows, relaxed: z.boolean() }), z.boolean()],
  "store.drop": [z.object({ space }), nothing],
  "store.compact": [z.object({}), nothing],
  "store.usage": [z.object({}), z.object({ usedBytes: z.number(), freeBytes: z.number() })],

  "stream.read": [stream, z.nullable(bytes)],
  "stream.write": [z.extend(stream, { bytes }), nothing],
  "stream.end": [stream, nothing],
  "stream.close": [z.extend(stream, { abort: z.boolean() }), nothing],

  "http.open": [
    z.object({
      url: text,
      method: text,
      headers,
      body: z.nullable(bytes),
      key: z.nullable(z.extend(slot, { header: z.enum(["authorization", "x-api-key", "basic"]) })),
    }),
    z.extend(stream, { status: z.int(), headers }),
  ],
  "socket.resolve": [z.object({ name: text }), z.array(text)],
  "socket.dial": [z.object({ address: text, port: z.int() }), stream],
  "socket.authorities": [z.object({}), z.array(text)],

  "secret.enter": [slot, z.boolean()],
  /** Only for a hub's slot, since a hub gives its token in an answer and nobody types it. */
  "secret.keep": [z.extend(slot, { key: text }), nothing],
  "secret.has": [slot, z.boolean()],
  "secret.delete": [slot, nothing],

  "picker.open": [z.object({ kind: z.enum(["document", "photo"]) }), z.array(z.extend(stream, { name: text }))],
  "picker.save": [z.object({ name: text }), z.nullable(stream)],

  "notice.show": [z.object(conversation), nothing],
  "work.show": [z.object({ runs: z.array(z.object(conversation)), isPaused: z.boolean() }), nothing],
} as const;

export type Capability = keyof typeof CAPABILITIES;
export type Params<Name extends Capability> = z.infer<(typeof CAPABILITIES)[Name][0]>;
export type Answer<Name extends Capability> = z.infer<(typeof CAPABILITIES)[Name][1]>;

export type Native = <Name extends Capability>(
  name: Name,
  params: Params<Name>,
  signal?: AbortSignal | null,
) => Promise<Answer<Name>>;

// What crosses the channel: one JSON text a frame. docs/mobile-channel.md is the reference.

export const VERSION = 1;
/** The page's origin. It is loaded from a string, and no name under `.invalid` ever resolves. */
export const PAGE_ADDRESS = "https://bothy.invalid/";
/** A host puts a fresh secret in its place each time that it loads the page. */
export const TOKEN_MARK = "__BOTHY_TOKEN__";
export const MAX_FRAME_CHARACTERS = 64 * 2 ** 20;

/** On `native` the page asks for capabilities. On `app` the app asks the engine. */
export type Lane = "native" | "app";

export type Frame =
  | { readonly kind: "call"; readonly id: number; readonly method: string; readonly params: unknown }
  | { readonly kind: "reply"; readonly id: number; readonly result?: unknown }
  | { readonly kind: "fail"; readonly id: number; readonly code: string; readonly message: string }
  | { readonly kind: "cancel"; readonly id: number }
  /** Base64 that goes ahead of the call or reply that names its bytes. */
  | { readonly kind: "chunk"; readonly data: string };

export class ChannelError extends Error {
  override readonly name = "ChannelError";
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value: unknown): boolean => typeof value === "string";
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;

const FIELDS = new Map<unknown, Record<string, (value: unknown) => boolean>>([
  ["call", { id: isCount, method: isText, params: isRecord }],
  ["reply", { id: isCount }],
  ["fail", { id: isCount, code: isText, message: isText }],
  ["cancel", { id: isCount }],
  ["chunk", { data: isText }],
]);

/** Every frame that JavaScript writes starts so, which lets React Native pass one on without parsing it. */
export const openingOf = (token: string, lane: Lane): string => `{"v":${VERSION},"token":"${token}","lane":"${lane}",`;

export function writeFrame(token: string, lane: Lane, frame: Frame): string {
  // Base64 needs no escaping, and looking for some is slow.
  const fields = frame.kind === "chunk" ? `"kind":"chunk","data":"${frame.data}"}` : JSON.stringify(frame).slice(1);
  return openingOf(token, lane) + fields;
}

/** Undefined for all that is not a well-formed frame of this version, from this load of the page. */
export function readFrame(token: string, text: unknown): (Frame & { readonly lane: Lane }) | undefined {
  if (typeof text !== "string" || text.length > MAX_FRAME_CHARACTERS) return undefined;
  try {
    const frame = JSON.parse(text);
    const fields = FIELDS.get(frame.kind);
    const isOurs = frame.v === VERSION && frame.token === token && ["native", "app"].includes(frame.lane);
    return isOurs && fields && Object.entries(fields).every(([name, fits]) => fits(frame[name])) ? frame : undefined;
  } catch {
    return undefined;
  }
}

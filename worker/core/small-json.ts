// Writes a small, plain value as JSON straight into bytes. On so little, JSON.stringify and encoding its text cost more
// than deciding on it. Anything else is given up on, and left to them.

export const SMALL_JSON_BYTES = 1024;
/** Each writer returns the position after what it wrote, or this. */
const GAVE_UP = SMALL_JSON_BYTES;
/** The most that any writer adds after checking for room: a number, or closing marks. */
const LAST_START = SMALL_JSON_BYTES - 32;
const QUOTE = 0x22;
const COMMA = 0x2c;
const ZERO = 0x30;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const OPEN_OBJECT = 0x7b;
/** Each closing bracket is this far above its opening one. */
const TO_CLOSING = 2;

/** Returns the size of what JSON.stringify would give, now in `out`; or undefined. */
export function writeSmallJson(value: unknown, out: Uint8Array): number | undefined {
  const end = write(value, out, 0);
  return end < GAVE_UP ? end : undefined;
}

function write(value: unknown, out: Uint8Array, at: number): number {
  if (at >= LAST_START) return GAVE_UP;
  if (typeof value === "string") return writeString(value, out, at);
  if (typeof value === "number" && value === (value & 0x3fffffff)) return writeCount(value, out, at);
  if (typeof value === "number" || typeof value === "boolean" || value === null) {
    return writeAscii(JSON.stringify(value), out, at);
  }
  if (Array.isArray(value)) return writeArray(value, out, at);
  const isPlain = typeof value === "object" && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain ? writeObject(value as Record<string, unknown>, out, at) : GAVE_UP;
}

function writeAscii(text: string, out: Uint8Array, at: number): number {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH) return GAVE_UP;
    out[at + index] = code;
  }
  return at + text.length;
}

function writeString(text: string, out: Uint8Array, at: number): number {
  const end = at + text.length < LAST_START ? writeAscii(text, out, at + 1) : GAVE_UP;
  if (end === GAVE_UP) return end;
  out[at] = out[end] = QUOTE;
  return end + 1;
}

function writeCount(count: number, out: Uint8Array, at: number): number {
  let end = at + 1;
  for (let rest = count; rest > 9; rest = (rest / 10) | 0) end++;
  for (let place = end - 1, rest = count; place >= at; place--, rest = (rest / 10) | 0) out[place] = ZERO + (rest % 10);
  return end;
}

function writeArray(items: readonly unknown[], out: Uint8Array, start: number): number {
  let at = start;
  for (const item of items) {
    out[at] = COMMA;
    at = write(item, out, at + 1);
    if (at >= LAST_START) return GAVE_UP;
  }
  return enclose(out, start, at, OPEN_ARRAY);
}

function writeObject(members: Record<string, unknown>, out: Uint8Array, start: number): number {
  let at = start;
  for (const key in members) {
    const member = members[key];
    if (member === undefined) continue;
    out[at] = COMMA;
    at = writeString(key, out, at + 1);
    if (at === GAVE_UP) return at;
    out[at] = COLON;
    at = write(member, out, at + 1);
    if (at >= LAST_START) return GAVE_UP;
  }
  return enclose(out, start, at, OPEN_OBJECT);
}

/** The opening mark takes the place of the comma before the first member. */
function enclose(out: Uint8Array, start: number, end: number, open: number): number {
  const last = Math.max(end, start + 1);
  out[start] = open;
  out[last] = open + TO_CLOSING;
  return last + 1;
}

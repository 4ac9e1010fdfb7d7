// Values on their way to and from a hub: JSON, with `{"$": ...}` standing in for what JSON lacks.

import { BothyError } from "../errors.ts";

const MAX_DEPTH = 64;
const PIECE_BYTES = 0x2000;

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    binary += String.fromCharCode.apply(null, bytes.subarray(at, at + PIECE_BYTES) as unknown as number[]);
  }
  return btoa(binary);
}

function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

function packed(value: unknown): unknown {
  if (value === undefined) return { $: "undefined" };
  if (typeof value === "number" && !Number.isFinite(value)) return { $: "number", value: String(value) };
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return { $: "bytes", value: toBase64(value) };
  if (Array.isArray(value)) return Array.from(value, packed);
  const fields: Record<string, unknown> = { ...value };
  for (const key in fields) if (fields[key] !== undefined) fields[key] = packed(fields[key]);
  return "$" in fields ? { $: "object", value: fields } : fields;
}

function unpackFields(fields: Record<string, unknown>, depth: number): unknown {
  for (const key in fields) if (typeof fields[key] === "object") fields[key] = unpacked(fields[key], depth + 1);
  return fields;
}

function unpacked(given: unknown, depth: number): unknown {
  if (typeof given !== "object" || given === null) return given;
  if (depth > MAX_DEPTH) throw new Error(`It is nested over ${MAX_DEPTH} deep.`);
  if (Array.isArray(given)) return given.map((item) => unpacked(item, depth + 1));
  const { $: kind, value } = given as Record<string, unknown>;
  if (kind === undefined) return unpackFields(given as Record<string, unknown>, depth);
  if (kind === "bytes") return fromBase64(value as string);
  if (kind === "number") return Number(value);
  return kind === "object" ? unpackFields(value as Record<string, unknown>, depth) : undefined;
}

export const toWire = (value: unknown): string => JSON.stringify(packed(value));

export function fromWire<T>(text: string): T {
  try {
    return unpacked(JSON.parse(text), 0) as T;
  } catch (cause) {
    throw new BothyError("bad-request", `The message is not JSON that Bothy reads: ${(cause as Error).message}`, {
      cause,
    });
  }
}

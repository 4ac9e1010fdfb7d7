// A CSV file's text, and the same encoding back. A byte-order mark is part of the text, and so is kept.

import { toBytes } from "../../core/bytes.ts";
import { BothyError } from "../../errors.ts";

export function decode(bytes: Uint8Array, asked: string | undefined): { text: string; encoding: string } {
  const marked = { 65534: "utf-16le", 65279: "utf-16be" }[((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0)];
  try {
    const decoder = new TextDecoder(asked ?? marked ?? "utf-8", { fatal: true, ignoreBOM: true });
    // Unless it streams, Node 20 reads Windows-1252 as Latin-1.
    const text = decoder.decode(bytes, { stream: decoder.encoding === "windows-1252" });
    if (!text.includes("\0")) return { text, encoding: decoder.encoding };
  } catch {}
  throw new BothyError("csv-encoding", `It is not text in the encoding ${asked ?? marked ?? "UTF-8"}.`);
}

export function encode(text: string, encoding: string): Uint8Array {
  if (encoding === "utf-8") return toBytes(text);
  if (encoding.startsWith("utf-16")) {
    const view = new DataView(new ArrayBuffer(2 * text.length));
    for (let at = 0; at < text.length; at++) view.setUint16(2 * at, text.charCodeAt(at), encoding === "utf-16le");
    return new Uint8Array(view.buffer);
  }
  // No host encodes anything but UTF-8, so what each single byte decodes to is turned round.
  const byteOf = new Map<string, number>();
  for (let byte = 0; byte < 256; byte++)
    byteOf.set(new TextDecoder(encoding).decode(Uint8Array.of(byte), { stream: true }), byte);
  return Uint8Array.from(text, (character) => {
    const byte = byteOf.get(character);
    if (byte === undefined)
      throw new BothyError("bad-cell", `Bothy cannot write ${character} in ${encoding}. Save the file as UTF-8.`);
    return byte;
  });
}

// Changes a file's text and nothing else about it: its byte-order mark, line ends and encoding stay.

import { sameBytes, toBytes, toText } from "../../core/bytes.ts";

const MARK = "\ufeff";

export function isUtf8(bytes: Uint8Array): boolean {
  const text = toText(bytes);
  return !text.includes("\ufffd") || sameBytes(toBytes(text), bytes);
}

/** Takes the byte-order mark and line ends of `former`, where all its lines agree. */
export function inStyleOf(former: string, text: string): string {
  const isCrlf = former.includes("\r\n") && !/(?<!\r)\n/.test(former);
  const mark = former.startsWith(MARK) && !text.startsWith(MARK) ? MARK : "";
  return mark + (isCrlf ? text.replace(/\r?\n/g, "\r\n") : text);
}

/** Where `wanted` stands in `text`, overlaps included. Unless it has a CR of its own, its LF also matches CRLF. */
function spansOf(text: string, wanted: string): [start: number, end: number][] {
  const plain = wanted.includes("\r") ? text : text.replaceAll("\r\n", "\n");
  const dropped = plain === text ? [] : Array.from(text.matchAll(/\r\n/g), ({ index }, count) => index - count);
  const restorer = (): ((at: number) => number) => {
    let passed = 0;
    return (at) => {
      while ((dropped[passed] ?? Infinity) < at) passed++;
      return at + passed;
    };
  };
  const startOf = restorer();
  const endOf = restorer();
  const spans: [number, number][] = [];
  for (let at = plain.indexOf(wanted); at >= 0; at = plain.indexOf(wanted, at + 1)) {
    spans.push([startOf(at), endOf(at + wanted.length)]);
  }
  return spans;
}

/** Whether the line at this place ends in CRLF. The last line, if it has no end, goes by the one before. */
function isCrlfAt(text: string, at: number): boolean {
  const next = text.indexOf("\n", at);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r";
}

export interface Replaced {
  readonly content: Uint8Array;
  readonly count: number;
}

/** Throws, saying what to try, unless `wanted` is there once, or `all` is set and it is there at all. */
export function replaceText(bytes: Uint8Array, wanted: string, replacement: string, all: boolean): Replaced {
  const isUnicode = isUtf8(bytes);
  if (!isUnicode && /\P{ASCII}/u.test(wanted + replacement)) {
    throw new Error("The file is not UTF-8, so only ASCII text can be edited in it. Use a command such as iconv.");
  }
  // One character a byte carries any other encoding through unchanged.
  const text = isUnicode ? toText(bytes) : Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  const spans = spansOf(text, wanted);
  if (spans.length === 0) throw new Error("old_text is not in the file. Read the file again, and copy it exactly.");
  if (spans.length > 1 && !all) {
    throw new Error(`old_text is ambiguous: it occurs ${spans.length} times. Add nearby lines, or set replace_all.`);
  }
  let edited = "";
  let kept = 0;
  let count = 0;
  for (const [start, end] of spans) {
    if (start < kept) continue;
    const needsCrlf = replacement.includes("\n") && !wanted.includes("\r") && isCrlfAt(text, start);
    edited += text.slice(kept, start) + (needsCrlf ? replacement.replace(/\r?\n/g, "\r\n") : replacement);
    kept = end;
    count++;
  }
  edited += text.slice(kept);
  return { content: isUnicode ? toBytes(edited) : Uint8Array.from(edited, (byte) => byte.charCodeAt(0)), count };
}

// Copies a PNG or JPEG without what it says of its place, time, camera and author.

import { joinBytes, toText } from "../core/bytes.ts";

export interface Image {
  readonly mediaType: "image/png" | "image/jpeg";
  readonly bytes: Uint8Array;
  readonly longestSide: number;
}

const PNG_START = 0x89504e47;
const PNG_DRAWN = new Set(["IHDR", "PLTE", "tRNS", "gAMA", "sRGB", "IDAT", "IEND"]);
const JPEG = { start: 0xd8, end: 0xd9, scan: 0xda, jfif: 0xe0, exif: 0xe1, adobe: 0xee } as const;
const ORIENTATION_TAG = 0x0112;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function cleanPng(bytes: Uint8Array): Image {
  const view = viewOf(bytes);
  const kept = [bytes.subarray(0, 8)];
  for (let at = 8, name = ""; name !== "IEND"; ) {
    const end = at + 12 + view.getUint32(at);
    name = toText(bytes.subarray(at + 4, at + 8));
    if (PNG_DRAWN.has(name)) kept.push(bytes.subarray(at, end));
    at = end;
  }
  return {
    mediaType: "image/png",
    bytes: joinBytes(kept),
    longestSide: Math.max(view.getUint32(16), view.getUint32(20)),
  };
}

/** A segment that says only which way up the picture is. Without it, a phone's photo would lie on its side. */
function orientationOf(segment: Uint8Array): Uint8Array[] {
  if (toText(segment.subarray(4, 8)) !== "Exif") return [];
  const tiff = viewOf(segment.subarray(10));
  const isLittle = tiff.getUint8(0) === 0x49;
  const first = tiff.getUint32(4, isLittle) + 2;
  for (let at = first; at < first + 12 * tiff.getUint16(first - 2, isLittle); at += 12) {
    if (tiff.getUint16(at, isLittle) !== ORIENTATION_TAG) continue;
    const header = [0xff, JPEG.exif, 0, 34, ...segment.subarray(4, 10), 0x4d, 0x4d, 0, 42, 0, 0, 0, 8];
    const oneEntry = [0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, tiff.getUint16(at + 8, isLittle), 0, 0, 0, 0, 0, 0];
    return [Uint8Array.from([...header, ...oneEntry])];
  }
  return [];
}

/** In a scan's data, 0xFF is followed only by zero or a restart marker. */
function endOfScan(view: DataView, from: number): number {
  for (let at = from; ; at++) {
    const pair = view.getUint16(at);
    if (pair > 0xff00 && pair !== 0xffff && (pair < 0xffd0 || pair > 0xffd7)) return at;
  }
}

/** What follows the end, such as a phone's short video, is dropped too. */
function cleanJpeg(bytes: Uint8Array): Image {
  const view = viewOf(bytes);
  const kept = [bytes.subarray(0, 2)];
  let longestSide = 0;
  for (let at = 2; ; ) {
    while (view.getUint8(at + 1) === 0xff) at++;
    const marker = view.getUint8(at + 1);
    if (marker === JPEG.end) break;
    const headerEnd = at + 2 + view.getUint16(at + 2);
    const end = marker === JPEG.scan ? endOfScan(view, headerEnd) : headerEnd;
    if (marker >= 0xc0 && marker <= 0xc2) longestSide = Math.max(view.getUint16(at + 5), view.getUint16(at + 7));
    if (marker === JPEG.exif) kept.push(...orientationOf(bytes.subarray(at, end)));
    else if (marker <= JPEG.jfif || marker === JPEG.adobe) kept.push(bytes.subarray(at, end));
    at = end;
  }
  return { mediaType: "image/jpeg", bytes: joinBytes([...kept, Uint8Array.of(0xff, JPEG.end)]), longestSide };
}

/** Undefined for any other kind of file. Throws a RangeError for one that is cut short. */
export function cleanImage(bytes: Uint8Array): Image | undefined {
  if (bytes.length >= 4 && viewOf(bytes).getUint32(0) === PNG_START) return cleanPng(bytes);
  return bytes[0] === 0xff && bytes[1] === JPEG.start ? cleanJpeg(bytes) : undefined;
}

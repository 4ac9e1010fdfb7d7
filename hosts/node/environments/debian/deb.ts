// Opens a .deb: an `ar` archive of two tar archives, one that describes the package and one that holds its files.

import type { Decompress } from "fzstd";
import { createTarDecoder, type ParsedTarEntry, unpackTar } from "modern-tar";
import xz from "xz-decompress";

const AR_MAGIC_BYTES = 8;
const AR_HEADER_BYTES = 60;

export interface ControlFile {
  readonly mode: number;
  readonly content: Uint8Array;
}

export interface Deb {
  /** `control`, the set-up scripts and the like, by name. */
  readonly control: ReadonlyMap<string, ControlFile>;
  /** Each body must be read or cancelled before the next entry comes. */
  readonly files: AsyncIterable<ParsedTarEntry>;
}

/** Few packages are compressed so, and its decoder is loaded for the first of them. */
function zstdDecoder(): TransformStream<Uint8Array, Uint8Array> {
  let decoder: Decompress;
  return new TransformStream({
    async start(output): Promise<void> {
      const zstd = await import("fzstd");
      decoder = new zstd.Decompress((piece) => output.enqueue(piece));
    },
    transform: (piece) => decoder.push(piece),
    flush: () => decoder.push(new Uint8Array(), true),
  });
}

export function decompress(name: string, bytes: Uint8Array): ReadableStream<Uint8Array> {
  const stream = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream();
  if (name.endsWith(".xz")) return new xz.XzReadableStream(stream);
  if (name.endsWith(".gz")) return stream.pipeThrough(new DecompressionStream("gzip"));
  if (name.endsWith(".zst")) return stream.pipeThrough(zstdDecoder());
  if (name.endsWith(".tar")) return stream;
  throw new Error(`${name} is compressed in a way that Debian's archive does not use.`);
}

function member(archive: Uint8Array, prefix: string): ReadableStream<Uint8Array> {
  for (let at = AR_MAGIC_BYTES; at < archive.length; ) {
    const start = at + AR_HEADER_BYTES;
    const header = new TextDecoder().decode(archive.subarray(at, start));
    const name = header.slice(0, 16).replace(/\/? *$/, "");
    const sizeBytes = Number(header.slice(48, 58));
    if (name.startsWith(prefix)) return decompress(name, archive.subarray(start, start + sizeBytes));
    at = start + sizeBytes + (sizeBytes % 2);
  }
  throw new Error(`The package holds no ${prefix}.`);
}

/** Makes a tar archive's `./usr/bin/` a tree's `usr/bin`. */
export const treePath = (name: string): string =>
  name
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");

export async function openDeb(archive: Uint8Array): Promise<Deb> {
  const control = new Map<string, ControlFile>();
  for (const { header, data } of await unpackTar(member(archive, "control.tar"))) {
    if (header.type === "file") {
      control.set(treePath(header.name), { mode: header.mode ?? 0o644, content: data ?? new Uint8Array() });
    }
  }
  return { control, files: member(archive, "data.tar").pipeThrough(createTarDecoder()) };
}

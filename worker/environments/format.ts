// What an environment is on disk and on the wire. docs/environments.md describes it.

import { toBytes } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";

export const FORMAT = 1;
/** What a chunk holds before it is compressed. Only the last chunk of a package holds less. */
export const CHUNK_BYTES = 256 * 1024;
export const INDEX_FILE = "index.json";
export const MANIFESTS_FOLDER = "manifests";

/** One entry of a folder. A file's `position` counts bytes as if every chunk of its manifest were full. */
export type Row =
  | readonly [name: string, kind: "file", mode: number, mtimeSeconds: number, sizeBytes: number, position: number]
  | readonly [name: string, kind: "folder", mode: number, mtimeSeconds: number]
  | readonly [name: string, kind: "link", mode: number, mtimeSeconds: number, target: string]
  | readonly [name: string, kind: "removed"];

export interface Summary {
  readonly name: string;
  /** Changes whenever the contents do. */
  readonly id: string;
  /** The Debian release that it was built from, such as `13.1`. */
  readonly release: string;
  readonly packages: number;
  readonly sizeBytes: number;
  readonly compressedBytes: number;
}

/** `base` is a whole tree. Every other environment holds only what it adds to `base`. */
export interface Manifest extends Summary {
  readonly format: typeof FORMAT;
  readonly chunks: readonly (readonly [digest: string, compressedBytes: number])[];
  readonly folders: Readonly<Record<string, readonly Row[]>>;
  /** This environment's share of the files that all of them add to: see records.ts. */
  readonly records: Readonly<Record<string, readonly string[]>>;
}

export const manifestFile = (name: string): string => `${MANIFESTS_FOLDER}/${name}.json`;

export function chunkFile(digest: string): string {
  if (!/^[0-9a-f]{64}$/.test(digest)) throw damaged("An environment names a chunk that is no SHA-256 digest.");
  return `chunks/${digest.slice(0, 2)}/${digest}`;
}

export function damaged(message: string, cause?: unknown): BothyError {
  return new BothyError("environment-damaged", message, { cause });
}

export function summarize({ name, id, release, packages, sizeBytes, compressedBytes }: Summary): Summary {
  return { name, id, release, packages, sizeBytes, compressedBytes };
}

function parse<T extends { readonly format: number }>(bytes: Uint8Array, what: string): T {
  let value: T | null;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw damaged(`${what} is not JSON.`, cause);
  }
  if (value?.format !== FORMAT) throw damaged(`${what} is in a format that this version of Bothy does not read.`);
  return value;
}

export const parseManifest = (bytes: Uint8Array, name: string): Manifest =>
  parse<Manifest>(bytes, `The manifest of the environment ${name}`);

/** What a site offers. */
export interface Index {
  readonly format: typeof FORMAT;
  readonly environments: readonly Summary[];
  /** Why it lacks one that it meant to offer. */
  readonly problem?: string;
}

export const parseIndex = (bytes: Uint8Array): Index => parse<Index>(bytes, "The index of environments");

export const encodeIndex = (environments: readonly Summary[], problem?: string): Uint8Array =>
  toBytes(JSON.stringify({ format: FORMAT, environments, problem } satisfies Index));

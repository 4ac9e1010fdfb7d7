// Reads the signed description of the release, and through it the index of packages.

import { buffer } from "node:stream/consumers";
import { readCleartextMessage, readKeys, verify } from "openpgp";
import type { TransferOptions } from "../../../../worker/environments/shelf.ts";
import { BothyError } from "../../../../worker/errors.ts";
import type { Listed, Mirror } from "../mirror.ts";
import { ARCHIVE_KEYS, SUITE } from "./archive-keys.ts";
import { parseFields } from "./control.ts";
import { faultInDates } from "./dates.ts";
import { decompress } from "./deb.ts";
import { PackageIndex } from "./package-index.ts";

const INDEX_PATH = "main/binary-amd64/Packages.xz";

export interface Release {
  readonly version: string;
  readonly madeMs: number;
  readonly indexFile: Listed;
  /** A mirror that is being updated may have a newer index under its plain name. */
  readonly isByHash: boolean;
}

/**
 * Gives only the text that the signature covers, so nothing around it can be mistaken for Debian's word. A signature
 * from the future fails too, so the caller looks at the dates first, and can say that the clock is wrong.
 */
async function readSigned(
  cleartextMessage: string,
  armoredKeys: string,
): Promise<{ text: string; isGenuine: boolean }> {
  const message = await readCleartextMessage({ cleartextMessage });
  const { data, signatures } = await verify({ message, verificationKeys: await readKeys({ armoredKeys }) });
  const verdicts = await Promise.allSettled(signatures.map(({ verified }) => verified));
  return { text: data, isGenuine: verdicts.some(({ status }) => status === "fulfilled") };
}

export async function readRelease(mirror: Mirror, armoredKeys = ARCHIVE_KEYS): Promise<Release> {
  const refuse = (fault: string, cause?: unknown): never => {
    throw new BothyError("mirror-untrusted", `The index at ${mirror.address} ${fault}.`, { cause });
  };
  const signed = new TextDecoder().decode(await mirror.unverified(`dists/${SUITE}/InRelease`));
  const refuseUnsigned = (cause?: unknown): never => refuse("is not signed by Debian", cause);
  const { text, isGenuine } = await readSigned(signed, armoredKeys).catch(refuseUnsigned);
  const fields = parseFields(text);
  const fault = faultInDates(fields);
  if (fault) refuse(fault);
  if (!isGenuine) refuseUnsigned();
  if (fields.get("codename") !== SUITE) refuse(`describes ${fields.get("codename")}, not ${SUITE}`);
  const listed = (fields.get("sha256") ?? "").split("\n").map((line) => line.trim().split(/\s+/));
  const [sha256 = "", size] = listed.find(([, , path]) => path === INDEX_PATH) ?? refuse("lists no amd64 packages");
  const indexFile = { path: `dists/${SUITE}/${INDEX_PATH}`, sha256, sizeBytes: Number(size) };
  return {
    version: fields.get("version") ?? SUITE,
    madeMs: Date.parse(fields.get("date") ?? ""),
    indexFile,
    isByHash: fields.get("acquire-by-hash") === "yes",
  };
}

export async function readIndex(
  mirror: Mirror,
  { indexFile: file, isByHash }: Release,
  { onProgress, signal }: TransferOptions,
): Promise<PackageIndex> {
  const message = "Reading Debian's list of packages";
  const download = (path: string): Promise<Uint8Array> =>
    mirror.download({ ...file, path }, (done) => onProgress?.({ message, done, total: file.sizeBytes }));
  const compressed = await download(file.path).catch((error: unknown) => {
    if (!isByHash || signal?.aborted) throw error;
    return download(file.path.replace(/[^/]+$/, `by-hash/SHA256/${file.sha256}`)).catch(() => Promise.reject(error));
  });
  onProgress?.({ message });
  // The fields that matter here are ASCII, and one byte a character halves the memory that the text takes.
  return new PackageIndex((await buffer(decompress(file.path, compressed))).toString("latin1"));
}

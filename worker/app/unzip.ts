// Reads a person's zip as the files, folders and links that it holds.

import { isUtf8 } from "../agent/tools/text.ts";
import { toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import { entriesIn, hasKnownMethod, type ListedZipEntry, UNIX_TYPE, unpacked } from "../zip/zip.ts";
import type { Arrival } from "./import.ts";

export const MAX_UNZIPPED_BYTES = 2 ** 30;
const MAX_FILES = 200_000;
const MAX_TARGET_BYTES = 1023;
const EXECUTABLE = 0o111;
const OWNER_READS_AND_WRITES = 0o600;
const OTHERS_DO_NOT_WRITE = 0o755;

/** The upper half of code page 437, the format's own for names. `TextDecoder` lacks it. */
const CP437 =
  "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»" +
  "░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀" +
  "αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";

const fromCp437 = (name: Uint8Array): string =>
  Array.from(name, (byte) => CP437[byte - 128] ?? String.fromCharCode(byte)).join("");

/** macOS writes names in UTF-8 without saying so, and old Windows tools separate them with backslashes. */
function pathOf({ name }: ListedZipEntry): string {
  const text = isUtf8(name) ? toText(name) : fromCp437(name);
  return text.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
}

/** Zip libraries write a stock mode with no type when they are given none, and that says nothing of the file. */
function permissionsOf({ unixMode = 0 }: ListedZipEntry): number | undefined {
  const isKnown = (unixMode & (UNIX_TYPE.mask | EXECUTABLE)) !== 0;
  return isKnown ? (unixMode & OTHERS_DO_NOT_WRITE) | OWNER_READS_AND_WRITES : undefined;
}

function isLink({ unixMode = 0 }: ListedZipEntry): boolean {
  return (unixMode & UNIX_TYPE.mask) === UNIX_TYPE.link;
}

/** No file is unpacked until it is read, so a small zip of something huge is refused at once. */
export function unzip(zipName: string, bytes: Uint8Array): Arrival[] {
  const orDamaged = <T>(read: () => T): T => {
    try {
      return read();
    } catch (cause) {
      throw new BothyError("bad-zip", `${zipName} is not a zip, or is damaged.`, { cause });
    }
  };
  const arrivalOf = (entry: ListedZipEntry): Arrival => {
    const path = pathOf(entry);
    const read = (): Uint8Array => orDamaged(() => unpacked(entry));
    if (path.endsWith("/")) return { kind: "folder", path: path.slice(0, -1) };
    if (!isLink(entry)) return { kind: "file", path, mode: permissionsOf(entry), read };
    const target = entry.sizeBytes > MAX_TARGET_BYTES ? "" : toText(read());
    if (target === "" || target.includes("\0")) {
      throw new BothyError("bad-zip", `The link ${path} in ${zipName} is damaged.`);
    }
    return { kind: "link", path, target };
  };

  const entries = orDamaged(() => entriesIn(bytes));
  if (entries.some(({ isEncrypted }) => isEncrypted)) throw new BothyError("bad-zip", `${zipName} needs a password.`);
  if (!entries.every(hasKnownMethod)) {
    throw new BothyError("bad-zip", `${zipName} is compressed by a method other than Deflate, the usual one.`);
  }
  const totalBytes = entries.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
  if (totalBytes > MAX_UNZIPPED_BYTES || entries.length > MAX_FILES) {
    throw new BothyError("too-large", `${zipName} holds over 1 GiB, or over 200,000 files.`);
  }
  return entries.map(arrivalOf);
}

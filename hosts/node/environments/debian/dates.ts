// Whether a release is current. A signature alone would let a mirror serve an old one, with faults since mended.

import { createHash } from "node:crypto";
import { toBytes, toText } from "../../../../worker/core/bytes.ts";
import type { Shelf } from "../../../../worker/environments/shelf.ts";
import { BothyError } from "../../../../worker/errors.ts";
import type { Fields } from "./control.ts";

/** As apt's Max-FutureTime. */
const MAX_EARLY_MS = 10_000;

const shown = (timeMs: number): string => new Date(timeMs).toUTCString();

/** Says what is wrong with the dates of a Release file, if anything is. */
export function faultInDates(fields: Fields): string | undefined {
  const madeMs = Date.parse(fields.get("date") ?? "");
  const expiry = fields.get("valid-until");
  const expiryMs = expiry === undefined ? Number.POSITIVE_INFINITY : Date.parse(expiry);
  const clock = `this computer's clock says ${shown(Date.now())}`;
  if (Number.isNaN(madeMs)) return "has no Date that can be read";
  if (Number.isNaN(expiryMs)) return "has a Valid-Until that cannot be read";
  if (madeMs > Date.now() + MAX_EARLY_MS) return `is dated ${shown(madeMs)}, but ${clock}`;
  if (expiryMs < Date.now()) return `has expired: it held until ${shown(expiryMs)}, and ${clock}`;
  return undefined;
}

/** Notes the date of a mirror's release, and throws if that mirror has given a later one. */
export async function checkNoOlder(shelf: Shelf, address: string, madeMs: number): Promise<void> {
  const file = `mirrors/${createHash("sha256").update(address).digest("hex").slice(0, 16)}`;
  const noted = await shelf.get(file);
  const latestMs = noted ? Date.parse(toText(noted)) : 0;
  if (madeMs < latestMs) {
    const sentence = `The index at ${address} is older than the one of ${shown(latestMs)} that it gave before`;
    throw new BothyError("mirror-untrusted", `${sentence}; to accept that, delete ${file} in ${shelf.location}.`);
  }
  await shelf.put(file, toBytes(shown(madeMs)));
}

// Finds the workspace that a folder belongs to. A folder is known by what it is, not by its path, so history follows
// it when it moves, and another folder at the same path starts afresh.

import { statSync } from "node:fs";
import { relative, sep } from "node:path";
import { randomHex, toBytes, toText } from "../../../worker/core/bytes.ts";
import type { Store } from "../../../worker/ports/store.ts";
import { foldersAbove } from "./folders-above.ts";

export interface Registered {
  readonly id: string;
  readonly root: string;
  /** The opened folder, from the root. */
  readonly scope: string;
  forget(): Promise<void>;
}

/** Inode numbers are reused, so the time of birth goes with them. Device numbers can change at a reboot. */
function identityOf(folder: string): string {
  const { dev, ino, birthtimeNs } = statSync(folder, { bigint: true });
  return birthtimeNs > 0n ? `${ino}-${birthtimeNs}` : `${ino}-device-${dev}`;
}

/** The nearest known folder at or above this one, which is a real path. Failing that, it becomes known itself. */
export async function register(registry: Store, folder: string, standsAlone: boolean): Promise<Registered> {
  const candidates = standsAlone ? [folder] : [folder, ...foldersAbove(folder)];
  const keys = candidates.map(identityOf);
  for (;;) {
    const ids = await registry.get(keys);
    const nearest = ids.findIndex((id) => id !== undefined);
    const id = ids[nearest];
    const root = candidates[nearest];
    const forget = async (): Promise<void> => void (await registry.write([[keys[nearest] as string, undefined]]));
    if (id && root) return { id: toText(id), root, scope: relative(root, folder).replaceAll(sep, "/"), forget };
    const key = keys[0] as string;
    await registry.write([[key, toBytes(randomHex(6))]], { expected: [[key, undefined]], relaxed: true });
  }
}

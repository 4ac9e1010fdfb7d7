// Keys in the system's keychain. A file lists which are there, so that nothing asks to unlock it for one that is not.

import type { AsyncEntry } from "@napi-rs/keyring";
import { BothyError } from "../../worker/errors.ts";
import { readHomeFile, writeHomeFile } from "./home-file.ts";

const SERVICE = "Bothy";
const FILE = "keychain.json";

export const storedSlots = (): string[] => readHomeFile(FILE, ({ slots = [] }) => [...(slots as string[])]);

async function withEntry<T>(slot: string, work: (entry: AsyncEntry) => Promise<T>): Promise<T> {
  try {
    const keyring = await import("@napi-rs/keyring");
    // Left to choose, Linux falls back to a store that is lost at the next boot.
    return await work(new keyring.AsyncEntry(SERVICE, slot, { linux: { store: "secret-service" } }));
  } catch (cause) {
    throw new BothyError("no-keychain", "The system's keychain is missing or locked.", { cause });
  }
}

export async function readKey(slot: string): Promise<string | undefined> {
  return storedSlots().includes(slot)
    ? ((await withEntry(slot, (entry) => entry.getPassword())) ?? undefined)
    : undefined;
}

export async function storeKey(slot: string, key: string): Promise<void> {
  await withEntry(slot, (entry) => entry.setPassword(key));
  writeHomeFile(FILE, { slots: [...new Set([...storedSlots(), slot])] });
}

/** False if there was none. */
export async function removeKey(slot: string): Promise<boolean> {
  if (!storedSlots().includes(slot)) return false;
  await withEntry(slot, (entry) => entry.deleteCredential());
  writeHomeFile(FILE, { slots: storedSlots().filter((other) => other !== slot) });
  return true;
}

// The person's settings and keys, in IndexedDB and apart from any workspace.

import { type IDBPDatabase, openDB } from "idb";
import { keyedFetch, slotOf } from "../../worker/agent/models/keyed-fetch.ts";
import type { Endpoint } from "../../worker/agent/models/providers.ts";
import type { AppHost, Keys } from "../../worker/app/host.ts";
import { onDemand } from "../../worker/app/on-demand.ts";
import { toBytes, toText } from "../../worker/core/bytes.ts";

const STORE = "values";
const CIPHER = "AES-GCM";

/** The browser will use `lock` but never reveal it. */
interface Sealed {
  readonly lock: CryptoKey;
  readonly iv: Uint8Array<ArrayBuffer>;
  readonly secret: ArrayBuffer;
}

const placeOf = (endpoint: Endpoint): string => `key/${slotOf(endpoint)}`;

export interface Secrets {
  read(place: string): Promise<string | undefined>;
  /** An empty one removes it. */
  write(place: string, text: string): Promise<void>;
}

function secretsIn(database: IDBPDatabase): Secrets {
  return {
    read: async (place) => {
      const sealed: Sealed | undefined = await database.get(STORE, place);
      const text = sealed && (await crypto.subtle.decrypt({ name: CIPHER, iv: sealed.iv }, sealed.lock, sealed.secret));
      return text && toText(new Uint8Array(text));
    },
    write: async (place, text) => {
      if (text === "") return database.delete(STORE, place);
      const lock = await crypto.subtle.generateKey({ name: CIPHER, length: 256 }, false, ["encrypt", "decrypt"]);
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const secret = await crypto.subtle.encrypt({ name: CIPHER, iv }, lock, toBytes(text));
      await database.put(STORE, { lock, iv, secret } satisfies Sealed, place);
    },
  };
}

function keysIn(database: IDBPDatabase): Keys {
  const { read, write } = secretsIn(database);
  return {
    has: async (endpoint) => (await database.count(STORE, placeOf(endpoint))) > 0,
    set: (endpoint, key) => write(placeOf(endpoint), key),
    fetchFor: async (endpoint) => keyedFetch(endpoint, await read(placeOf(endpoint))),
  };
}

export async function openPreferences(): Promise<Pick<AppHost, "keys" | "settings" | "git">> {
  const database = await openDB("bothy/preferences", 1, { upgrade: (fresh) => void fresh.createObjectStore(STORE) });
  return {
    keys: keysIn(database),
    git: onDemand(async () => (await import("./git.ts")).browserGit(secretsIn(database))),
    settings: {
      read: () => database.get(STORE, "settings"),
      write: async (settings) => void (await database.put(STORE, settings, "settings")),
    },
  };
}

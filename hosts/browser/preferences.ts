// The person's settings and keys, in IndexedDB and apart from any workspace.

import { type IDBPDatabase, openDB } from "idb";
import { keyedFetch, slotOf } from "../../worker/agent/models/keyed-fetch.ts";
import type { Endpoint } from "../../worker/agent/models/providers.ts";
import type { AppHost, Keys } from "../../worker/app/host.ts";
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

function keysIn(database: IDBPDatabase): Keys {
  return {
    has: async (endpoint) => (await database.count(STORE, placeOf(endpoint))) > 0,
    set: async (endpoint, key) => {
      if (key === "") return database.delete(STORE, placeOf(endpoint));
      const lock = await crypto.subtle.generateKey({ name: CIPHER, length: 256 }, false, ["encrypt", "decrypt"]);
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const secret = await crypto.subtle.encrypt({ name: CIPHER, iv }, lock, toBytes(key));
      await database.put(STORE, { lock, iv, secret } satisfies Sealed, placeOf(endpoint));
    },
    fetchFor: async (endpoint) => {
      const sealed: Sealed | undefined = await database.get(STORE, placeOf(endpoint));
      const key = sealed && (await crypto.subtle.decrypt({ name: CIPHER, iv: sealed.iv }, sealed.lock, sealed.secret));
      return keyedFetch(endpoint, key && toText(new Uint8Array(key)));
    },
  };
}

export async function openPreferences(): Promise<Pick<AppHost, "keys" | "settings">> {
  const database = await openDB("bothy/preferences", 1, { upgrade: (fresh) => void fresh.createObjectStore(STORE) });
  return {
    keys: keysIn(database),
    settings: {
      read: () => database.get(STORE, "settings"),
      write: async (settings) => void (await database.put(STORE, settings, "settings")),
    },
  };
}

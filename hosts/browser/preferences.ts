// The person's settings and keys, in IndexedDB and apart from any workspace.

import { keyedFetch, slotOf } from "../../worker/agent/models/keyed-fetch.ts";
import type { Endpoint } from "../../worker/agent/models/providers.ts";
import type { AppHost, Keys } from "../../worker/app/host.ts";
import { onDemand } from "../../worker/app/on-demand.ts";
import { toBytes, toText } from "../../worker/core/bytes.ts";
import { type Connection, connectTo } from "./database.ts";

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

function secretsIn(database: Connection): Secrets {
  return {
    read: async (place) => {
      const sealed: Sealed | undefined = await (await database.get()).get(STORE, place);
      const text = sealed && (await crypto.subtle.decrypt({ name: CIPHER, iv: sealed.iv }, sealed.lock, sealed.secret));
      return text && toText(new Uint8Array(text));
    },
    write: async (place, text) => {
      if (text === "") return (await database.get()).delete(STORE, place);
      const lock = await crypto.subtle.generateKey({ name: CIPHER, length: 256 }, false, ["encrypt", "decrypt"]);
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const secret = await crypto.subtle.encrypt({ name: CIPHER, iv }, lock, toBytes(text));
      await (await database.get()).put(STORE, { lock, iv, secret } satisfies Sealed, place);
    },
  };
}

function keysIn(database: Connection): Keys {
  const { read, write } = secretsIn(database);
  return {
    has: async (endpoint) => (await (await database.get()).count(STORE, placeOf(endpoint))) > 0,
    set: (endpoint, key) => write(placeOf(endpoint), key),
    fetchFor: async (endpoint) => keyedFetch(endpoint, await read(placeOf(endpoint))),
  };
}

export async function openPreferences(): Promise<Pick<AppHost, "keys" | "settings" | "git">> {
  const database = connectTo("bothy/preferences", { table: STORE });
  return {
    keys: keysIn(database),
    git: onDemand(async () => (await import("./git.ts")).browserGit(secretsIn(database))),
    settings: {
      read: async () => (await database.get()).get(STORE, "settings"),
      write: async (settings) => void (await (await database.get()).put(STORE, settings, "settings")),
    },
  };
}

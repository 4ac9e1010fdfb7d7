// A connection to one of IndexedDB's databases. A browser may end one at any time, as Safari does in the background.

import { type IDBPDatabase, openDB } from "idb";
import { BothyError } from "../../worker/errors.ts";

export interface Connection<Schema = unknown> {
  /** Connects again if the connection has ended. */
  get(): Promise<IDBPDatabase<Schema>>;
  close(): Promise<void>;
}

export interface Layout {
  readonly table: string;
  readonly keyPath?: string;
  readonly version?: number;
  /** Its user remembers what it held, so once it has been deleted it is not made again. */
  readonly isMadeOnce?: boolean;
}

/** The browser's own errors have no code of Bothy's, and for a full quota often no words either. */
export function storageFailure(cause: unknown): BothyError {
  const { name, message } = cause as DOMException;
  if (name === "QuotaExceededError")
    return new BothyError("disk-full", "The browser has no more room for this site.", { cause });
  return new BothyError("store-failed", `The browser's storage failed: ${message}`, { cause });
}

export function connectTo<Schema = unknown>(name: string, layout: Layout): Connection<Schema> {
  const { table, keyPath, version = 1, isMadeOnce } = layout;
  let opened: Promise<IDBPDatabase<Schema>> | undefined;
  let wasOpen = false;
  let isClosed = false;
  const forget = (): void => {
    opened = undefined;
  };
  const open = async (): Promise<IDBPDatabase<Schema>> => {
    const mayMake = !(isMadeOnce && wasOpen);
    const database: IDBPDatabase<Schema> = await openDB<Schema>(name, version, {
      upgrade: (fresh, _from, _to, transaction) => {
        if (mayMake) return void fresh.createObjectStore(table as never, { keyPath });
        transaction.done.catch(() => {});
        return transaction.abort();
      },
      // Another tab has a newer version of Bothy, or is deleting it, and waits for this.
      blocking: () => {
        database.close();
        forget();
      },
      terminated: forget,
    }).catch((error: DOMException) => {
      forget();
      throw !mayMake && error.name === "AbortError" ? new Error("it has been deleted or cleared.") : error;
    });
    wasOpen = true;
    return database;
  };
  return {
    get: () => {
      if (isClosed) return Promise.reject(new Error("it has been closed."));
      opened ??= open();
      return opened;
    },
    close: async () => {
      isClosed = true;
      (await opened?.catch(() => undefined))?.close();
    },
  };
}

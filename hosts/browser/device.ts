// What the app's status and storage pages ask of a browser.

import { version } from "../../package.json";
import type { Device } from "../../worker/app/host.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { compileCore, downloadCore } from "./core.ts";
import { webLock } from "./open-workspace.ts";
import { storageKeyOf } from "./workspace-list.ts";

export function browserDevice(workspace: string, folder?: FileSystemDirectoryHandle): Device {
  return {
    core: async () => ({ version, bytes: new Uint8Array(await downloadCore()) }),
    places: async () => ({
      origin: location.origin,
      store: `IndexedDB: ${storageKeyOf(workspace)}`,
      folder: folder?.name,
    }),
    usage: async () => {
      const { usage, quota } = (await navigator.storage?.estimate?.()) ?? {};
      return { usedBytes: usage, quotaBytes: quota };
    },
    openScratch: async () =>
      Workspace.open({
        core: await compileCore(),
        store: new MemoryStore(),
        lock: webLock(crypto.randomUUID()),
        clock: { nowMs: Date.now },
        person: "You",
      }),
  };
}

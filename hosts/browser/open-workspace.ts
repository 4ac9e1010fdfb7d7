// Opens a workspace that lives in this browser. Any number of tabs and Workers may have it open at once.

import { BothyError } from "../../worker/errors.ts";
import type { Channel, Lock } from "../../worker/ports/host.ts";
import type { WorkspaceOptions } from "../../worker/workspace/engine.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { compileCore } from "./core.ts";
import { openIndexedDbStore } from "./indexeddb-store.ts";
import { installedPlace } from "./installed.ts";
import { storageKeyOf } from "./workspace-list.ts";

export interface OpenOptions extends WorkspaceOptions {
  /** The name on this person's receipts. */
  readonly person?: string;
  /** A folder of the person's to work in. Without one, the files live in the browser. */
  readonly folder?: FileSystemDirectoryHandle;
  /** It follows a workspace on a hub. */
  readonly isReplica?: boolean;
  /** A build of the core that is already on its way. By default core.wasm is fetched. */
  readonly core?: Promise<WebAssembly.Module>;
}

export function webLock(name: string): Lock {
  const hold: Lock["hold"] = async (work) => await navigator.locks.request(name, work);
  return { hold, close: () => hold(async () => {}) };
}

export function broadcast<Message>(name: string): Channel<Message> {
  const channel = new BroadcastChannel(name);
  return {
    post: (notice) => channel.postMessage(notice),
    listen: (listener) => channel.addEventListener("message", ({ data }) => listener(data)),
    close: () => channel.close(),
  };
}

/** A name that is new makes an empty workspace. */
export async function openWorkspace(name: string, options: OpenOptions = {}): Promise<Workspace> {
  if (!isSecureContext) throw new BothyError("insecure-page", "A browser shares storage safely only on a secure page.");
  const key = storageKeyOf(name);
  const [core, store] = await Promise.all([options.core ?? compileCore(), openIndexedDbStore(key)]);
  const person = options.person ?? "You";
  const folder = options.folder && (await import("./picked-folder.ts")).pickedFolder(options.folder);
  const id = `workspace-${encodeURIComponent(name)}`;
  const installed = installedPlace(id);
  const open = options.isReplica ? (await import("./batched.ts")).openBatched : Workspace.open;
  return open(
    {
      id,
      installed,
      forget: installed.clear,
      core,
      store,
      folder,
      lock: webLock(key),
      clock: { nowMs: Date.now },
      person,
      channel: broadcast(key),
    },
    options,
  );
}

// Starts the engine behind the channel, and follows the app's life cycle.

import { download } from "../../hosts/browser/core.ts";
import type { Native } from "../channel/capabilities.ts";
import { PAGE_ADDRESS } from "../channel/frames.ts";
import type { PageMethods } from "../channel/page-calls.ts";
import type { Boot } from "./boot.ts";
import { mobileDevice } from "./device.ts";
import { callExposed } from "./exposed.ts";
import { nativeFetch } from "./fetch.ts";
import type { Phone } from "./phone.ts";
import { recordsOf } from "./store.ts";
import { Workspaces } from "./workspaces.ts";

export async function start(boot: Boot): Promise<PageMethods> {
  const { app, scriptUrl } = boot;
  /** While the app is paused nothing reaches native code, so nothing that suspension breaks can be journalled. */
  let pause: { readonly over: Promise<void>; readonly hadWork: boolean; end(): void } | undefined;
  const native: Native = async (name, params, signal) => {
    if (pause) await pause.over;
    return boot.native(name, params, signal);
  };
  globalThis.fetch = nativeFetch(native);
  const core = download(new URL("core-without-guest.wasm", PAGE_ADDRESS)).then(WebAssembly.compile);
  const [environmentSite] = await Promise.all([recordsOf<string>(native, "sites").get("environments"), core]);
  const phone: Phone = {
    native,
    core,
    scriptUrl,
    environmentSite,
    caches: new Set(),
    listeners: new Set(),
    emit: async (workspace, event) => {
      const heard = Array.from(phone.listeners, (hear) => hear(workspace, event));
      await Promise.allSettled([app.call("event", { workspace, event }), ...heard]);
    },
    restart: () => new Promise(() => void app.call("restart", {})),
  };
  const workspaces = new Workspaces(phone);
  const { notices } = workspaces;
  const device = mobileDevice(phone, workspaces);

  const live: PageMethods["lifecycle"] = async ({ state }) => {
    if (state === "memory") {
      const freed = await Promise.all(Array.from(phone.caches, (drop) => drop()));
      return phone.emit("", { type: "memory", freedBytes: freed.reduce((sum, bytes) => sum + bytes, 0) });
    }
    if (state === "foreground" && !notices.isInFront) workspaces.wake();
    notices.isInFront = state === "foreground";
    if (state === "pause" && !pause) {
      const shown = notices.showWork(true);
      let end = (): void => {};
      const over = new Promise<void>((resolve) => {
        end = resolve;
      });
      pause = { over, end, hadWork: notices.isAnyWorking };
      await shown;
    } else if (state === "foreground" && pause) {
      // A step that slept has lost its connections and overrun its time. It is taken again from the journal.
      if (pause.hadWork) return void phone.restart();
      pause.end();
      pause = undefined;
    }
  };

  // A failure here is met again, and reported, by the first call to that workspace.
  workspaces.resume().catch(() => {});
  return {
    lifecycle: live,
    opened: ({ workspace, run }) => void phone.emit(workspace, { type: "opened", run }),
    engine: async ({ workspace, message }) =>
      callExposed(workspace === undefined ? device : (await workspaces.open(workspace)).engine, message),
  };
}

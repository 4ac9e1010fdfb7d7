// Starts the engine behind the channel, and follows the app's life cycle.

import type * as z from "zod/mini";
import { download } from "../../hosts/browser/core.ts";
import { CAPABILITIES, LIFE_CYCLE, type Native, OPENED } from "../channel/capabilities.ts";
import { ChannelError, type Lane, PAGE_ADDRESS } from "../channel/frames.ts";
import type { Serve } from "../channel/peer.ts";
import type { Boot } from "./boot.ts";
import { mobileDevice } from "./device.ts";
import { callExposed, ENGINE_CALL } from "./exposed.ts";
import { nativeFetch } from "./fetch.ts";
import type { Phone } from "./phone.ts";
import { recordsOf } from "./store.ts";
import { Workspaces } from "./workspaces.ts";

function checked<Shape extends z.ZodMiniType>(shape: Shape, value: unknown, what: string): z.infer<Shape> {
  const { success, data } = shape.safeParse(value);
  if (success) return data;
  throw new ChannelError("bad-call", `${what} has the wrong shape.`);
}

export async function start({ peers, scriptUrl }: Boot): Promise<Record<Lane, Serve>> {
  /** While the app is paused nothing reaches native code, so nothing that suspension breaks can be journalled. */
  let pause: { readonly over: Promise<void>; readonly hadWork: boolean; end(): void } | undefined;
  const native: Native = async (name, params, signal) => {
    if (pause) await pause.over;
    const answer = await peers.native.call(name, params, signal);
    return checked(CAPABILITIES[name][1], answer, `The answer to ${name}`) as never;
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
      await Promise.allSettled([peers.app.call("event", { workspace, event }), ...heard]);
    },
    restart: () => new Promise(() => void peers.app.call("restart", {})),
  };
  const workspaces = new Workspaces(phone);
  const { notices } = workspaces;
  const device = mobileDevice(phone, workspaces);

  const live = async ({ state }: z.infer<typeof LIFE_CYCLE>): Promise<void> => {
    if (state === "memory") {
      const freed = await Promise.all(Array.from(phone.caches, (drop) => drop()));
      return phone.emit("", { type: "memory", freedBytes: freed.reduce((sum, bytes) => sum + bytes, 0) });
    }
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
    native: async (method, params) => {
      if (method === "lifecycle") return live(checked(LIFE_CYCLE, params, method));
      if (method !== "opened") throw new ChannelError("bad-call", `The page has no ${method}.`);
      const { workspace, run } = checked(OPENED, params, method);
      phone.emit(workspace, { type: "opened", run });
    },
    app: async (method, params) => {
      if (method !== "engine") throw new ChannelError("bad-call", `The page has no ${method}.`);
      const { workspace, message } = checked(ENGINE_CALL, params, "The call");
      return callExposed(workspace === undefined ? device : (await workspaces.open(workspace)).engine, message);
    },
  };
}

// The app's engine on a hub. Its peers are the same seat on other hubs, and its screens are that person's streams.

import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../package.json";
import { claimOf } from "../../worker/app/conversations.ts";
import type { EngineEvent } from "../../worker/app/engine.ts";
import type { AppHost, Device, Peers } from "../../worker/app/host.ts";
import { localEngine } from "../../worker/app/local-engine.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { CHANNEL } from "../../worker/sync/api.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { nodeAgentHost } from "../node/agent-host.ts";
import { compileCore } from "../node/core.ts";
import { type Audience, isFolder } from "./events.ts";
import type { Hub } from "./hub.ts";
import type { Seat } from "./served.ts";

type PeerMessage = Parameters<Peers["channel"]["post"]>[0];

declare module "./bus.ts" {
  interface Topics {
    peers: { readonly seat: string; readonly from: string; readonly message: PeerMessage };
  }
}

const POLL_MS = 100;

export type Lent = Pick<AppHost, "workspace" | "settings" | "keys"> & Partial<AppHost>;

export interface OpenSeat extends Seat {
  close(): void;
}

export const claimName = (workspace: string, name: string): string => `${workspace}/${name}`;

function deviceOf(hub: Hub, folder: string | undefined): Device {
  return {
    // This file and its bundle both lie two folders below the package's root.
    core: async () => ({ version, bytes: await readFile(new URL("../../dist/core.wasm", import.meta.url)) }),
    places: async () => ({ origin: `hub ${hub.id}`, store: folder ? "BOTHY_HOME" : hub.backend.location, folder }),
    usage: async () => ({}),
    openScratch: async () => {
      let last: Promise<unknown> = Promise.resolve();
      const hold = <T>(work: () => Promise<T>): Promise<T> => {
        last = last.then(work, work);
        return last as Promise<T>;
      };
      const core = await compileCore();
      return Workspace.open({
        core,
        store: new MemoryStore(),
        lock: { hold },
        clock: { nowMs: Date.now },
        person: "You",
      });
    },
  };
}

export function openSeat(hub: Hub, id: string, person: string, lent: Lent, folder?: string): OpenSeat {
  const { backend, bus, events } = hub;
  const seat = `${id}/${person}`;
  const audience: Audience = { workspace: id, person: person === CHANNEL ? undefined : person };
  /** What is announced is both posted and emitted, and must reach the screens once. */
  const told = new WeakSet<EngineEvent>();
  const stops: (() => void)[] = [];
  let claims = 0;
  const isTaken = (name: string): Promise<boolean> =>
    backend.isClaimed(claimName(id, name)).catch(() => !hub.isClosing);

  const peers: Peers = {
    channel: {
      post: (message) => {
        if (!isFolder(id)) bus.post("peers", { seat, from: hub.id, message });
        if (!("event" in message)) return;
        told.add(message.event);
        events.publish(audience, message.event);
        if (message.event.type === "run") hub.notices.hear(id, person, lent.workspace, message.event);
      },
      listen: (listener) => {
        const stop = bus.on("peers", ({ seat: meant, from, message }) => {
          if (meant !== seat || from === hub.id) return;
          if ("event" in message) told.add(message.event);
          listener(message);
        });
        stops.push(stop);
      },
      close: () => {},
    },
    claim: async (name) => {
      const release = await backend.claim(claimName(id, name));
      if (!release) return undefined;
      claims++;
      return () => release().then(() => void claims--);
    },
    whenFree: async (name) => {
      while (await isTaken(name)) await sleep(backend.isShared ? POLL_MS : POLL_MS / 10, undefined, { ref: false });
    },
    isAnyClaimed: async () => claims > 0,
  };

  const host = { ...nodeAgentHost, environments: hub.environments, device: deviceOf(hub, folder), peers, ...lent };
  const engine = localEngine(host, (event) => {
    // Changes are published once for the whole workspace. A run here is no reason for a page not to reload.
    if (told.has(event) || event.type === "changed" || event.type === "working") return undefined;
    events.publish(audience, event, event.type === "progress");
    return event.type === "terminal-output" ? events.drained(audience) : undefined;
  });
  return {
    workspace: lent.workspace,
    engine,
    whenFree: (run) => peers.whenFree(claimOf(run)),
    close: () => {
      for (const stop of stops) stop();
    },
  };
}

export const shortHash = (text: string): string => hash("sha256", text).slice(0, 8);

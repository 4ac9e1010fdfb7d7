// What a phone supplies to the engine of one workspace.

import { browserAgentHost } from "../../hosts/browser/agent-host.ts";
import { webLock } from "../../hosts/browser/open-workspace.ts";
import { slotOf } from "../../worker/agent/models/keyed-fetch.ts";
import { type StartThread, threadedScanners } from "../../worker/agent/search/scanners.ts";
import type { AppHost, Device, Keys, Peers } from "../../worker/app/host.ts";
import { onDemand } from "../../worker/app/on-demand.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { OfflineEnvironments } from "../../worker/environments/offline.ts";
import { BothyError } from "../../worker/errors.ts";
import type { WorkspaceOptions } from "../../worker/workspace/engine.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import type { Native } from "../channel/capabilities.ts";
import { environmentShelf, environmentSite, installedPlace } from "./environments.ts";
import { nativeFetch } from "./fetch.ts";
import { nativeWeb } from "./network.ts";
import type { Phone } from "./phone.ts";
import { nativeStore, recordsOf } from "./store.ts";

/** Who the person is in a workspace that a hub has. */
interface Member extends Pick<WorkspaceOptions, "roleOf"> {
  readonly name: string;
}

export const spaceOf = (workspace: string): string => `workspace.${workspace}`;

function nativeKeys(native: Native): Keys {
  return {
    has: (endpoint) => native("secret.has", { slot: slotOf(endpoint) }),
    set: async (endpoint, key) => {
      if (key !== "") throw new BothyError("model-key", "On a phone a key is typed into the system's own dialog.");
      await native("secret.delete", { slot: slotOf(endpoint) });
    },
    fetchFor: async (endpoint) =>
      nativeFetch(native, {
        slot: slotOf(endpoint),
        header: endpoint.api === "messages" ? "x-api-key" : "authorization",
      }),
  };
}

async function deviceOf(native: Native, id: string): Promise<Device> {
  const { browserDevice } = await import("../../hosts/browser/device.ts");
  return {
    ...browserDevice(id),
    places: async () => ({ origin: "This app", store: `SQLite: ${spaceOf(id)}` }),
    usage: async () => {
      const { usedBytes, freeBytes } = await native("store.usage", {});
      return { usedBytes, quotaBytes: usedBytes + freeBytes };
    },
  };
}

function searchThreads({ scriptUrl }: Phone): StartThread {
  return (onFindings, onError) => {
    const started = scriptUrl("search-worker.js").then((url) => {
      const worker = new Worker(url);
      worker.addEventListener("message", ({ data }) => onFindings(data));
      worker.addEventListener("error", () => onError(new Error("The search's Worker failed.")));
      return worker;
    });
    return {
      post: (batch) => void started.then((worker) => worker.postMessage(batch), onError),
      terminate: () => void started.then((worker) => worker.terminate(), onError),
    };
  };
}

export async function engineHost(phone: Phone, id: string, peers: Peers, member?: Member): Promise<AppHost> {
  const { native } = phone;
  const space = spaceOf(id);
  const installed = installedPlace(native, id);
  const settings = recordsOf<Settings>(native, "settings");
  const place = {
    id,
    installed,
    forget: installed.clear,
    core: await phone.core,
    store: nativeStore(native, space),
    lock: webLock(space),
    clock: { nowMs: Date.now },
    person: member?.name ?? "You",
  };
  const workspace = await Workspace.open(place, { roleOf: member?.roleOf });
  return {
    workspace,
    peers,
    redraw: browserAgentHost.redraw,
    scanners: threadedScanners(searchThreads(phone), 1, false),
    web: nativeWeb(native),
    git: onDemand(async () => (await import("./git.ts")).nativeGit(native)),
    keys: nativeKeys(native),
    settings: { read: () => settings.get("all"), write: (all) => settings.set("all", all) },
    environments: new OfflineEnvironments(environmentSite(phone.environmentSite), environmentShelf(native)),
    sandboxes: { open: async (options) => (await import("./sandboxes.ts")).openSandbox(phone, options) },
    device: onDemand(() => deviceOf(native, id)),
  };
}

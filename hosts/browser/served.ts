// Opens a workspace that the page's own hub has, over its replica in this browser.

import type { EngineListener } from "../../worker/app/engine.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { type ServedEngine, servedEngine } from "../../worker/app/served-engine.ts";
import { HubClient } from "../../worker/sync/client.ts";
import type { RelayFacts } from "../../worker/sync/relay.ts";
import type { OnHub } from "./workspace-list.ts";

export function openServed(host: AppHost, onHub: OnHub, listener: EngineListener): Promise<ServedEngine> {
  const { address, token, id, kind } = onHub;
  const hub = new HubClient(onHub);
  const sandboxes: AppHost["sandboxes"] = {
    open: async (options) => {
      const facts = await hub
        .call<RelayFacts>("GET /api/workspaces/:workspace/network", { workspace: id })
        .catch(() => undefined);
      const network = { ...options.network, ...facts?.network };
      return host.sandboxes.open(
        facts?.network ? { ...options, network, relay: { address, token, workspace: id } } : options,
      );
    },
  };
  return servedEngine(
    { ...host, sandboxes },
    { hub, id, kind, openSocket: (...given) => new WebSocket(...given) },
    listener,
  );
}

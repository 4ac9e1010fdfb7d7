// The Worker that holds the app's engine.

import "./remote-errors.ts";
import { expose, proxy } from "comlink";
import type { AppEngine, EngineListener } from "../../worker/app/engine.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { localEngine } from "../../worker/app/local-engine.ts";
import { onDemand } from "../../worker/app/on-demand.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";
import { browserAgentHost } from "./agent-host.ts";
import { download } from "./core.ts";
import { offlineEnvironments } from "./environments.ts";
import { openWorkspace } from "./open-workspace.ts";
import { tabsOf } from "./peers.ts";
import { openPreferences } from "./preferences.ts";
import type { ListedWorkspace } from "./workspace-list.ts";

/** `environments` is an absolute URL. */
export type OpenEngine = (
  workspace: ListedWorkspace,
  environments: string,
  listener: EngineListener,
) => Promise<AppEngine>;

// It is compiled while the page is still finding its workspace. The whole core loads with the first sandbox.
const core = download(new URL("../../dist/core-without-guest.wasm", import.meta.url)).then(WebAssembly.compile);
// A failure is met again, and reported, on opening.
core.catch(() => {});

async function addSample(workspace: Workspace): Promise<void> {
  const [sample, budget] = await Promise.all([
    import("../../worker/app/sample.ts"),
    download(new URL("../../dist/budget.xlsx", import.meta.url)),
  ]);
  await sample.addSample(workspace, new Uint8Array(budget));
}

const openEngine: OpenEngine = async ({ id, folder, hub }, environments, listener) => {
  let role = hub?.role;
  const options = hub ? { core, isReplica: true, person: hub.member, roleOf: () => role } : { core, folder };
  const [workspace, preferences] = await Promise.all([openWorkspace(id, options), openPreferences()]);
  if (id === "sample" && !hub && (await workspace.log({ limit: 1 })).length === 0) await addSample(workspace);
  const host: AppHost = {
    ...browserAgentHost,
    ...preferences,
    workspace,
    peers: tabsOf(id),
    environments: offlineEnvironments(environments),
    sandboxes: {
      open: async (options) => (await import("./sandboxes.ts")).browserSandboxes.open({ ...options, environments }),
    },
    device: onDemand(async () => (await import("./device.ts")).browserDevice(id, folder)),
  };
  if (!hub) return proxy(localEngine(host, (event) => listener(event)));
  const hear: EngineListener = (event) => {
    if (event.type === "sync") role = event.status.connection === "refused" ? "viewer" : (event.status.role ?? role);
    return listener(event);
  };
  return proxy(await (await import("./served.ts")).openServed(host, hub, hear));
};

expose(openEngine);

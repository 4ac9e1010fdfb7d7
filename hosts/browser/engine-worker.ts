// The Worker that holds the app's engine.

import "./remote-errors.ts";
import { expose, proxy } from "comlink";
import type { AppEngine, EngineListener } from "../../worker/app/engine.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { localEngine } from "../../worker/app/local-engine.ts";
import { onDemand } from "../../worker/app/on-demand.ts";
import { browserAgentHost } from "./agent-host.ts";
import { compileCore } from "./core.ts";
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

const openEngine: OpenEngine = async ({ id, folder }, environments, listener) => {
  const [workspace, preferences] = await Promise.all([openWorkspace(id, { folder }), openPreferences()]);
  if (id === "sample" && (await workspace.log({ limit: 1 })).length === 0) {
    await (await import("../../worker/app/sample.ts")).addSample(workspace);
  }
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
  return proxy(localEngine(host, (event) => listener(event)));
};

// It is compiled while the page is still finding its workspace. A failure is met again, and reported, on opening.
compileCore().catch(() => {});
expose(openEngine);

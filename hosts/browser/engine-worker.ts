// The Worker that holds the app's engine.

import { expose, proxy } from "comlink";
import type { AppEngine, EngineListener } from "../../worker/app/engine.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { localEngine } from "../../worker/app/local-engine.ts";
import { addSample } from "../../worker/app/sample.ts";
import { browserAgentHost } from "./agent-host.ts";
import { offlineEnvironments } from "./environments.ts";
import { openWorkspace } from "./open-workspace.ts";
import { openPreferences } from "./preferences.ts";
import { browserSandboxes } from "./sandboxes.ts";

/** `environments` is an absolute URL. */
export type OpenEngine = (workspace: string, environments: string, listener: EngineListener) => Promise<AppEngine>;

const openEngine: OpenEngine = async (name, environments, listener) => {
  const [workspace, preferences] = await Promise.all([openWorkspace(name), openPreferences()]);
  await addSample(workspace);
  const host: AppHost = {
    ...browserAgentHost,
    ...preferences,
    workspace,
    environments: offlineEnvironments(environments),
    sandboxes: { open: (options) => browserSandboxes.open({ ...options, environments }) },
  };
  return proxy(localEngine(host, (event) => listener(event)));
};

expose(openEngine);

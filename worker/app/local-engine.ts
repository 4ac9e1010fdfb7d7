// The app's engine, over a workspace and sandboxes on this device.

import type { Model } from "../agent/model.ts";
import { connectModel } from "../agent/models/connect.ts";
import { endpointOf, type ModelChoice } from "../agent/models/providers.ts";
import { detectEnvironments } from "../agent/project.ts";
import type { AgentOptions } from "../agent/run.ts";
import { localRuns } from "../agent/runs.ts";
import { checkServers } from "../agent/servers/settings.ts";
import { BASE, layersFor } from "../environments/catalog.ts";
import { BothyError } from "../errors.ts";
import type { Progress, SandboxPort } from "../sandbox/port.ts";
import type { AppEngine, EngineListener, EnvironmentState, Settings } from "./engine.ts";
import { appFiles } from "./files.ts";
import type { AppHost } from "./host.ts";
import { appTerminals } from "./terminals.ts";

const DEFAULT_SETTINGS: Settings = { mode: "review" };

async function connect({ keys }: AppHost, choice: ModelChoice): Promise<Model> {
  const endpoint = endpointOf(choice);
  if (endpoint.provider?.keyVariable && !(await keys.has(endpoint))) {
    throw new BothyError("model-key", `${endpoint.provider.label} needs a key, and none is stored in this browser.`);
  }
  return connectModel(endpoint, await keys.fetchFor(endpoint));
}

const offeredNames = async ({ environments }: AppHost): Promise<string[]> =>
  (await environments.list()).map(({ name }) => name);

async function explainMissing({ environments }: AppHost, name: string): Promise<string> {
  const why = (await environments.problem()) ?? "It has not been downloaded, and the app's server does not offer it.";
  return `${name === BASE ? "Commands cannot run: the" : "The"} ${name} environment is missing. ${why}`;
}

/** Every sandbox of the app has all the environments on offer. One costs nothing until its files are read. */
function appSandboxes(host: AppHost): SandboxPort {
  return {
    open: async (options) => {
      const names = await offeredNames(host);
      if (!names.includes(BASE)) throw new BothyError("environment-missing", await explainMissing(host, BASE));
      return host.sandboxes.open({ ...options, with: names });
    },
  };
}

async function keepEnvironments(host: AppHost, report: (state: EnvironmentState) => void): Promise<void> {
  try {
    const wanted = layersFor(await detectEnvironments((await host.workspace.view()).peek));
    const offered = await offeredNames(host);
    const names = wanted.filter((name) => offered.includes(name));
    const onProgress = (progress: Progress): void => report({ state: "downloading", progress });
    if (names.includes(BASE)) await host.environments.keep(names, { onProgress });
    const missing = wanted.find((name) => !offered.includes(name));
    report(missing ? { state: "missing", message: await explainMissing(host, missing) } : { state: "kept", names });
  } catch (error) {
    report({ state: "missing", message: `Commands may not run offline. ${(error as Error).message}` });
  }
}

export function localEngine(host: AppHost, emit: EngineListener): AppEngine {
  const { workspace, keys } = host;
  const sandboxes = appSandboxes(host);
  const readSettings = async (): Promise<Settings> => (await host.settings.read()) ?? DEFAULT_SETTINGS;
  workspace.onChange(({ paths }) => emit({ type: "changed", paths }));

  const agentOptions = async (): Promise<Omit<AgentOptions, "workspace" | "run">> => ({
    ...host,
    ...(await readSettings()),
    sandboxes,
    sandbox: { installed: workspace.installed.choice },
    connect: (choice) => connect(host, choice),
  });

  return {
    files: appFiles(workspace),
    history: {
      log: (limit, path) => (path === undefined ? workspace.log({ limit }) : workspace.why(path, undefined, limit)),
      diff: (id) => workspace.diff(id),
      undo: (id) => workspace.undo(id),
    },
    review: {
      list: async () => Promise.all((await workspace.review.list()).map(({ id }) => workspace.review.show(id))),
      approve: (id, { digest, paths, overwrite }) => workspace.review.approve(id, { digest, paths, overwrite }),
      reject: (id) => workspace.review.reject(id),
    },
    runs: localRuns(workspace, agentOptions, (run, event) => emit({ type: "run", run, event })),
    settings: {
      read: readSettings,
      write: async (settings) => {
        // Throws now for a choice that could never work.
        for (const choice of [settings.model, ...Object.values(settings.models ?? {})]) if (choice) endpointOf(choice);
        checkServers(settings.mcpServers);
        await host.settings.write(settings);
      },
      setKey: async (model, key) => keys.set(endpointOf(model), key),
      hasKey: async (model) => keys.has(endpointOf(model)),
    },
    terminals: appTerminals(workspace, sandboxes, emit),
    environments: {
      keep: () => keepEnvironments(host, (environments) => emit({ type: "environments", environments })),
    },
  };
}

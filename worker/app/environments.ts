// The environments that the app's site offers, and keeping them on the device.

import { detectEnvironments } from "../agent/project.ts";
import { BASE, layersFor } from "../environments/catalog.ts";
import type { OfferedEnvironment } from "../environments/offline.ts";
import { BothyError } from "../errors.ts";
import type { SandboxPort } from "../sandbox/port.ts";
import type { AppHost } from "./host.ts";
import type { Context } from "./local-engine.ts";
import { readSettings } from "./settings.ts";

/** Of the environments that the workspace's files call for. */
export type Readiness = "downloading" | "kept" | "lacking";

export interface ListedEnvironment extends OfferedEnvironment {
  /** From 0 to 1, while it downloads. */
  readonly progress?: number;
}

export interface AppEnvironments {
  /** `lacking` names those that the files call for and nobody offers. `problem` is the site's word on why. */
  list(): Promise<{ environments: ListedEnvironment[]; lacking: string[]; problem?: string }>;
  /** With `base`, if that is not here. It resolves when it is done or cancelled, and resumes one that was. */
  download(name: string): Promise<void>;
  cancel(name: string): Promise<void>;
  remove(name: string): Promise<void>;
  /** Downloads those that the workspace's files call for, unless the person has removed them. */
  keepNeeded(): Promise<void>;
}

const PACE_MS = 150;

/** Every sandbox of the app has all the environments on offer. One costs nothing until its files are read. */
export function appSandboxes(host: AppHost): SandboxPort {
  return {
    open: async (options) => {
      const names = (await host.environments.list()).map(({ name }) => name);
      if (!names.includes(BASE)) {
        const why =
          (await host.environments.problem()) ?? "It has not been downloaded, and the app's server does not offer it.";
        throw new BothyError("environment-missing", `Commands cannot run: the base environment is missing. ${why}`);
      }
      const { mirrors } = await readSettings(host);
      return host.sandboxes.open({ ...options, network: { mirrors, ...options.network }, with: names });
    },
  };
}

export function appEnvironments(context: Context): AppEnvironments {
  const { environments, workspace, emit } = context;
  const downloads = new Map<string, { readonly canceller: AbortController; progress: number; ended?: Promise<void> }>();
  let known: OfferedEnvironment[] = [];
  let needed: string[] = [];
  let toldAtMs = 0;

  const tell = (): void => {
    toldAtMs = Date.now();
    const isKept = needed.every((name) => known.some((each) => each.name === name && each.kept));
    const untilKept = downloads.size > 0 ? "downloading" : "lacking";
    emit({ type: "environments", readiness: isKept ? "kept" : untilKept });
  };
  const survey = async (): Promise<void> => {
    [known, needed] = await Promise.all([
      environments.list(),
      workspace
        .view()
        .then(({ peek }) => detectEnvironments(peek))
        .then(layersFor),
    ]);
  };
  const setWanted = async (name: string, isWanted: boolean): Promise<void> => {
    const settings = await readSettings(context);
    const others = settings.unwantedEnvironments.filter((other) => other !== name);
    await context.settings.write({ ...settings, unwantedEnvironments: isWanted ? others : [...others, name] });
  };
  const fetchOne = async (name: string): Promise<void> => {
    if (downloads.has(name)) return downloads.get(name)?.ended;
    const download = { canceller: new AbortController(), progress: 0, ended: Promise.resolve() };
    const { signal } = download.canceller;
    downloads.set(name, download);
    const onProgress = ({ done = 0, total = 1 }: { done?: number; total?: number }): void => {
      download.progress = done / total;
      if (Date.now() - toldAtMs > PACE_MS) tell();
    };
    tell();
    download.ended = environments
      .keep([name], { signal, onProgress })
      .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)))
      .finally(() =>
        survey()
          .finally(() => downloads.get(name) === download && downloads.delete(name))
          .finally(tell),
      );
    return download.ended;
  };
  const cancel = async (name: string): Promise<void> => {
    await setWanted(name, false);
    const download = downloads.get(name);
    // A request that hangs must not hold up the cancelling.
    download?.canceller.abort();
    downloads.delete(name);
    tell();
  };

  return {
    list: async () => {
      // Reading the shelf at each step of a download would slow it.
      if (downloads.size === 0) await survey();
      const lacking = needed.filter((name) => known.every((each) => each.name !== name));
      const listed = known.map((each) => ({ ...each, progress: downloads.get(each.name)?.progress }));
      const order = layersFor(listed.map(({ name }) => name));
      listed.sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
      return { environments: listed, lacking, problem: lacking.length > 0 ? await environments.problem() : undefined };
    },
    download: (name) => setWanted(name, true).then(() => fetchOne(name)),
    cancel,
    remove: async (name) => {
      await cancel(name);
      await environments.remove(name);
      await survey().then(tell);
    },
    keepNeeded: async () => {
      try {
        await survey();
        const { unwantedEnvironments: unwanted } = await readSettings(context);
        const wanted = unwanted.includes(BASE)
          ? []
          : needed.filter((name) => !unwanted.includes(name) && known.some((each) => each.name === name));
        // Each of the others brings `base` with it.
        for (const name of wanted.length > 1 ? wanted.filter((each) => each !== BASE) : wanted) await fetchOne(name);
      } catch {
        // Nobody asked for this, so it is the readiness that says how it went. Downloading by hand gives the reason.
        if (needed.length === 0) needed = [BASE];
      }
      tell();
    },
  };
}

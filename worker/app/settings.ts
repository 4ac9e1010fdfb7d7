// The person's settings and keys. They are the device's, and hold for every workspace on it.

import type { Mode } from "../agent/journal.ts";
import { endpointOf, type ModelChoice } from "../agent/models/providers.ts";
import { checkServers, type Servers } from "../agent/servers/settings.ts";
import { BothyError } from "../errors.ts";
import type { NetworkOptions } from "../sandbox/network/policy.ts";
import type { AppHost } from "./host.ts";
import type { Context } from "./local-engine.ts";

export type Mirrors = NonNullable<NetworkOptions["mirrors"]>;

export interface Settings {
  /** The catalogue, by the person's own names. A conversation keeps a copy of its model's entry. */
  readonly models: Readonly<Record<string, ModelChoice>>;
  /** A name in the catalogue. Without one, the built-in assistant answers. */
  readonly defaultModel?: string;
  readonly mode: Mode;
  readonly reasoning: "folded" | "open" | "hidden";
  /** `changes` opens the cards of calls that changed files. */
  readonly toolCards: "changes" | "folded" | "open";
  readonly mcpServers: Servers;
  readonly mirrors: Mirrors;
  /** Those that the person removed or cancelled, which are not downloaded again unasked. */
  readonly unwantedEnvironments: readonly string[];
}

export interface AppSettings {
  read(): Promise<Settings>;
  /** Refuses a setting that could never work. */
  change(change: Partial<Settings>): Promise<void>;
  /** A key can be stored, replaced or, with an empty one, deleted, but never read back. */
  setKey(model: ModelChoice, key: string): Promise<void>;
  hasKey(model: ModelChoice): Promise<boolean>;
}

const DEFAULTS: Settings = {
  models: {},
  mode: "review",
  reasoning: "folded",
  toolCards: "changes",
  mcpServers: {},
  mirrors: {},
  unwantedEnvironments: [],
};

export const readSettings = async (host: AppHost): Promise<Settings> => ({
  ...DEFAULTS,
  ...(await host.settings.read()),
});

export function checkMirror(address: string): URL {
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address);
  throw new BothyError("usage", `A mirror must be an http or https address, not ${address}.`);
}

export function appSettings(context: Context): AppSettings {
  const { keys, announce } = context;
  let turn: Promise<unknown> = Promise.resolve();
  const change = async (changed: Partial<Settings>): Promise<void> => {
    for (const choice of Object.values(changed.models ?? {})) endpointOf(choice);
    for (const mirror of Object.values(changed.mirrors ?? {})) if (mirror) checkMirror(mirror);
    checkServers(changed.mcpServers);
    await context.settings.write({ ...(await readSettings(context)), ...changed });
    announce({ type: "settings" });
  };
  return {
    read: () => readSettings(context),
    change: (changed) => {
      const done = turn.then(() => change(changed));
      turn = done.catch(() => {});
      return done;
    },
    setKey: async (model, key) => {
      await keys.set(endpointOf(model), key);
      announce({ type: "settings" });
    },
    hasKey: async (model) => keys.has(endpointOf(model)),
  };
}

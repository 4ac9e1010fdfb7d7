// A folder on the hub's own computer. It is the operator's, with their own models, keys and grants.

import { realpathSync } from "node:fs";
import { slotOf } from "../../worker/agent/models/keyed-fetch.ts";
import type { Endpoint } from "../../worker/agent/models/providers.ts";
import { rightsOf } from "../../worker/agent/policy/grants.ts";
import type { AppHost, Keys } from "../../worker/app/host.ts";
import { PREFIX } from "../../worker/ledger/keys.ts";
import { FolderFeed } from "../../worker/sync/folder-feed.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { readCatalogue, writeCatalogue } from "../node/catalogue.ts";
import { readHomeFile, writeHomeFile } from "../node/home-file.ts";
import { removeKey, storedSlots, storeKey } from "../node/keychain.ts";
import { readServers, writeServers } from "../node/mcp-servers.ts";
import { changeNetworkSettings, readNetworkSettings } from "../node/network-settings.ts";
import { nodeSandboxes } from "../node/sandboxes.ts";
import { watchFolder } from "../node/workspace/watch.ts";
import { OPERATOR } from "./accounts.ts";
import type { Hub } from "./hub.ts";
import { offeredModels } from "./models.ts";
import { type Lent, openSeat, shortHash } from "./seats.ts";
import type { Served } from "./served.ts";

const PREFERENCES = "app.json";
/** Other processes write to the same ledger, and are not heard. */
const POLL_MS = 1000;
/** A page that reloads finds its terminals gone, so they need only outlast a lost connection. */
const UNWATCHED_POLLS = 60;

export const folderId = ({ id, scope }: Workspace): string => `folder-${id}${scope && `-${shortHash(scope)}`}`;

const keys: Keys = {
  has: async (endpoint: Endpoint) =>
    Boolean(process.env[endpoint.provider ? (endpoint.provider.keyVariable ?? "") : "BOTHY_API_KEY"]) ||
    storedSlots().includes(slotOf(endpoint)),
  set: async (endpoint, key) => void (await (key ? storeKey(slotOf(endpoint), key) : removeKey(slotOf(endpoint)))),
  fetchFor: () => Promise.reject(new Error("On Node, a model is reached through `connect`.")),
};

/** The app's settings are the command line's own files. */
function settingsOf(hub: Hub): AppHost["settings"] {
  return {
    read: async () => ({
      ...readHomeFile(PREFERENCES, (stored) => stored),
      ...offeredModels(hub),
      mcpServers: readServers(),
      mirrors: readNetworkSettings().mirrors,
    }),
    write: async ({ models, defaultModel, mcpServers, mirrors, ...preferences }) => {
      const stored = readCatalogue();
      // The model that the hub was started with is not the catalogue's.
      const isOwn = (name = ""): boolean => name !== hub.options.model?.model || stored.models.has(name);
      const own = new Map(Object.entries(models).filter(([name]) => isOwn(name)));
      writeCatalogue({ models: own, default: isOwn(defaultModel) ? defaultModel : stored.default });
      writeServers(mcpServers);
      changeNetworkSettings(() => ({ mirrors }));
      writeHomeFile(PREFERENCES, preferences);
    },
  };
}

function lentTo(hub: Hub, workspace: Workspace): Lent {
  const allowed = (isLocal: boolean): string[] => [
    ...((isLocal ? hub.options.network?.local : hub.options.network?.hosts) ?? []),
    ...readNetworkSettings()
      .grants.filter((grant) => grant.isLocal === isLocal && (grant.workspace ?? workspace.id) === workspace.id)
      .map(({ host }) => host),
  ];
  return {
    workspace,
    keys,
    settings: settingsOf(hub),
    rights: [...rightsOf("host", allowed(false)), ...rightsOf("local", allowed(true))],
    sandboxes: {
      open: (options) =>
        nodeSandboxes.open({
          ...options,
          network: { hosts: allowed(false), local: allowed(true), ...options.network },
        }),
    },
  };
}

export function serveFolder(hub: Hub, path: string, workspace: Workspace): Served {
  const id = folderId(workspace);
  const folder = realpathSync.native(path);
  const engine = Workspace.engineOf(workspace);
  const feed = new FolderFeed(engine);
  const seat = openSeat(hub, id, OPERATOR, lentTo(hub, workspace), folder);
  const listeners = new Set<(paths: readonly string[]) => void>();
  const tell = async (paths: readonly string[]): Promise<void> => {
    for (const listener of listeners) listener(paths);
    const news = await feed.changed(paths).catch((error: unknown) => void hub.warn(error));
    hub.events.publish({ workspace: id }, { type: "changed", paths, news });
  };
  const stops = [watchFolder(folder, engine, tell), workspace.onChange(({ paths }) => tell(paths)), seat.close];

  let mark: string | undefined;
  let unwatched = 0;
  const poll = async (): Promise<void> => {
    const isWatched = hub.events.subscribers.some(
      (each) => each.caller.person === OPERATOR && (each.workspace ?? id) === id,
    );
    unwatched = isWatched ? 0 : unwatched + 1;
    if (unwatched === UNWATCHED_POLLS) await seat.engine.terminals.close();
    const { store } = engine.records;
    const others = [PREFIX.proposal, PREFIX.logName].map((prefix) => store.keys({ prefix }));
    const before = mark;
    const now = JSON.stringify(await Promise.all([engine.ledger.head(), ...others]));
    mark = now;
    if (before === undefined || before === now) return;
    await tell([]);
    hub.events.publish({ workspace: id }, { type: "conversations" });
  };
  const timer = setInterval(() => poll().catch(() => {}), POLL_MS);
  poll().catch(() => {});

  return {
    id,
    folder,
    workspace,
    feed,
    durable: async () => {},
    onChange: (listener) => void listeners.add(listener),
    seat: async () => seat,
    reserve: async () => {},
    close: async () => {
      clearInterval(timer);
      for (const stop of stops) stop();
      await workspace.close();
    },
  };
}

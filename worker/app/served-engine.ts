// The app's engine for a workspace that a hub has. Each call goes to the hub, or to the replica on this device.
// A room's files are always worked on here. A folder's are worked on at the hub, until that is out of reach.

import { randomHex, toBytes, toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { HubEvent, HubWorkspace, Whereabouts } from "../sync/api.ts";
import type { HubClient } from "../sync/client.ts";
import { Link, type SyncStatus } from "../sync/link.ts";
import { SYNC } from "../sync/replica-rows.ts";
import type { OpenSocket } from "../sync/socket.ts";
import { fromWire, toWire } from "../sync/wire.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { AppEngine, EngineEvent, EngineListener } from "./engine.ts";
import type { AppHost } from "./host.ts";
import { localEngine } from "./local-engine.ts";
import type { Settings } from "./settings.ts";

export interface AppHub {
  status(): Promise<SyncStatus & { readonly window: string; readonly keepsAll: boolean }>;
  /** One of the hub's routes, with `:workspace` filled in. While the hub is away, a GET gives its last answer. */
  call<T>(route: string, input?: object): Promise<T>;
  /** Resolves once every file is on this device. */
  keepOffline(isWanted: boolean): Promise<void>;
  /** Tells the other members where this window is. */
  place(whereabouts: Whereabouts): Promise<void>;
  focus(): Promise<void>;
  /** The device's network has come or gone. */
  reconnect(): Promise<void>;
  /** Ends this device's terminals and its link to the hub, for a host that outlives the workspace. */
  close(): Promise<void>;
}

export interface ServedEngine extends AppEngine {
  readonly hub: AppHub;
}

export interface Remote extends Pick<HubWorkspace, "id" | "kind"> {
  readonly hub: HubClient;
  readonly openSocket: OpenSocket;
}

/** In a room these work on this device, except for the methods that need the hub's own history. */
const ON_DEVICE =
  /^(files(?!\.trash|\.restore)|sheets(?!\.origin)|documents|search|transfers|terminals|environments|machine(?!\.verify)|settings)\./;
/** These change nothing, so this device can answer when the hub does not. */
const READS =
  /\.(list|open|bytes|trash|paths|lines|zip|count|read|working|questions|choices|policy|hasKey|origin|activity|servers)$/;
/** Of those, the ones that the replica cannot know. */
const REMEMBERED = /^(history\.(log|diff)|review\.count|runs\.(list|read|choices)|settings\.read)$/;
/** Marks the number of one of the replica's own commits, which the hub's history gives to another. */
const HERE = "here-";
const IN_ORDER = /^terminals\.(open|type|resize)$/;
const MAX_REMEMBERED_CHARACTERS = 512 * 1024;
/** How long a screen waits to learn whether the hub is there. */
const PATIENCE_MS = 3000;

type Call = (name: string, args: unknown[]) => Promise<unknown>;

const isAway = (error: unknown): boolean => (error as BothyError).code === "no-hub";

/** A section that this file has never heard of is served all the same. */
function engineOver(call: Call, own: object): ServedEngine {
  const sectionOf = (section: string): object =>
    new Proxy(
      {},
      {
        get:
          (_, method: string) =>
          (...args: unknown[]) =>
            call(`${section}.${method}`, args),
      },
    );
  return new Proxy(own as ServedEngine, {
    get: (target, name) =>
      typeof name === "symbol" || name === "then" || name in target ? Reflect.get(target, name) : sectionOf(name),
  });
}

function lastAnswers(workspace: Workspace): <T>(question: unknown, ask: () => Promise<T>) => Promise<T> {
  const { store } = Workspace.engineOf(workspace).records;
  const written = new Map<string, string>();
  return async (question, ask) => {
    const key = SYNC.answer + workspace.core.sha256(toWire(question));
    try {
      const answer = await ask();
      const text = toWire(answer);
      if (text !== written.get(key) && text.length < MAX_REMEMBERED_CHARACTERS) {
        written.set(key, text);
        store.write([[key, toBytes(text)]], { relaxed: true }).catch(() => {});
      }
      return answer;
    } catch (error) {
      const [stored] = isAway(error) ? await store.get([key]) : [];
      return stored ? fromWire(toText(stored)) : Promise.reject(error);
    }
  };
}

export async function servedEngine(host: AppHost, remote: Remote, emit: EngineListener): Promise<ServedEngine> {
  const { hub, id, kind, openSocket } = remote;
  const { workspace } = host;
  const window = randomHex(8);
  const remembered = lastAnswers(workspace);
  let isHere = kind === "room";
  let whereabouts: Whereabouts | undefined;
  let isFocused = false;
  let hasConnected = false;
  let onKnown = (): void => {};

  const local = localEngine(host, (event) => (isHere || event.type.startsWith("terminal") ? emit(event) : undefined));
  const refresh = (): void => {
    for (const type of ["changed", "conversations", "settings", "room", "channel", "notice"] as const) emit({ type });
  };
  const tell = (name: string, input: object): Promise<void> =>
    link.socket
      .call<void>(`POST /api/workspaces/:workspace/${name}`, { workspace: id, window, ...input })
      .catch(() => {});
  const working = new Set<string>();
  /** Screens ask about proposals at every commit, and a room's hub should not have to answer each of its members. */
  const reviews = new Map<string, Promise<unknown>>();
  let hadProposals = true;
  const hear = ({ news, workspace: _id, hasProposals, ...event }: HubEvent): void => {
    const isOnlyFiles = event.type === "changed" && hasProposals === false && !hadProposals;
    if (!isOnlyFiles && event.type !== "presence") reviews.clear();
    hadProposals = event.type === "hello" || event.type === "reset" || (hasProposals ?? hadProposals);
    if (event.type === "hello" || event.type === "reset") {
      if (whereabouts) tell("presence", { whereabouts });
      if (isFocused) tell("activity", { activity: "window-focus" });
      if (hasConnected) refresh();
      if (event.type === "reset") for (const run of working) emit({ type: "run", run, entries: [] });
      hasConnected = true;
      return;
    }
    const told = event as EngineEvent;
    if (told.type === "run") told.live ? working.add(told.run) : working.delete(told.run);
    // Screens hear of a room's files once the replica has them, and of their own commits when the hub has those.
    if (isOnlyFiles && news?.entries.length && news.author && news.author.name !== workspace.person.name) return;
    emit(told.type === "changed" && isHere ? { type: "changed", paths: [] } : told);
  };
  const link: Link = new Link({
    hub,
    id,
    workspace,
    openSocket,
    window,
    onEvent: hear,
    onProposed: (message) => emit({ type: "held", message }),
    onStatus: (status) => {
      const wasHere = isHere;
      if (status.connection !== "connecting")
        isHere = kind === "room" || status.connection !== "online" || status.pending > 0;
      if (status.connection !== "connecting") onKnown();
      if (status.connection === "offline") hasConnected = true;
      if (wasHere !== isHere) refresh();
      emit({ type: "sync", status });
    },
  });

  const onDevice: Call = async (name, args) => {
    const [section, method] = name.split(".") as [keyof AppEngine, string];
    const found = local[section] && Reflect.get(local[section], method);
    if (!found) throw new BothyError("no-hub", "That needs the hub.");
    const result = await found(...args);
    return result?.commit === undefined ? result : { ...result, commit: HERE + result.commit };
  };
  /** A network that has gone may leave a request hanging, and a read has another answer to fall back on. */
  const patienceFor = (isRead: boolean): AbortSignal | undefined =>
    isRead && !link.socket.isOpen ? AbortSignal.timeout(PATIENCE_MS) : undefined;
  const atHub: Call = async (name, args) => {
    const route = `POST /api/workspaces/:workspace/engine/${name}`;
    if (link.status.connection === "refused") throw new BothyError("no-hub", "The hub no longer lets this device in.");
    const through = IN_ORDER.test(name) && link.socket.isOpen ? link.socket : hub;
    return (
      await through.call<{ result: unknown }>(
        route,
        { workspace: id, args },
        patienceFor(READS.test(name) || REMEMBERED.test(name)),
      )
    ).result;
  };
  const hubFirst: Call = async (name, args) => {
    try {
      return await (REMEMBERED.test(name) ? remembered([name, args], () => atHub(name, args)) : atHub(name, args));
    } catch (error) {
      if (isAway(error) && name === "history.log") return [];
      if (isAway(error) && READS.test(name)) return onDevice(name, args);
      throw error;
    }
  };

  /** A terminal stays where it was opened. */
  const terminals = new Map<unknown, Call>();
  const call: Call = async (name, args) => {
    const side =
      isHere && ON_DEVICE.test(name) && (kind === "room" || !name.startsWith("settings.")) ? onDevice : hubFirst;
    if (kind === "room" && link.socket.isOpen && (name === "review.count" || name === "review.list")) {
      const key = toWire([name, args]);
      if (!reviews.has(key)) reviews.set(key, side(name, args));
      return reviews.get(key)?.catch((error: unknown) => {
        reviews.delete(key);
        throw error;
      });
    }
    if (name === "history.undo" && String(args[0]).startsWith(HERE))
      return onDevice(name, [String(args[0]).slice(HERE.length)]);
    if (name === "terminals.open") terminals.set(args[0], side);
    if (name.startsWith("terminals.")) return (terminals.get(args[0]) ?? side)(name, args);
    if (name === "environments.keepNeeded")
      await hub.call("POST /api/workspaces/:workspace/environments", { workspace: id }).catch(() => {});
    if (kind === "folder" || !name.startsWith("settings.")) return side(name, args);
    // A room's models and keys are the hub's.
    if (name === "settings.hasKey") return true;
    if (name === "settings.read") {
      const { models, defaultModel, mode } = (await hubFirst(name, args)) as Settings;
      return { ...(await local.settings.read()), models, defaultModel, mode };
    }
    if (name === "settings.setKey" || ["models", "defaultModel", "mode"].some((key) => key in (args[0] as object)))
      throw new BothyError("not-allowed", "A room uses the hub's own models, and the mode that its owner has set.");
    return side(name, args);
  };

  const section: AppHub = {
    status: async () => ({ ...link.status, window, keepsAll: await link.replica.keepsAll() }),
    call: <T>(route: string, input?: object) => {
      const ask = (): Promise<T> =>
        hub.call<T>(
          route,
          route.includes(":workspace") ? { ...input, workspace: id } : input,
          patienceFor(route.startsWith("GET")),
        );
      return route.startsWith("GET") && !route.endsWith("/presence") ? remembered([route, input], ask) : ask();
    },
    keepOffline: (isWanted) => link.replica.keepAll(isWanted).then(() => (isWanted ? link.fill() : undefined)),
    place: (place) => {
      whereabouts = place;
      return tell("presence", { whereabouts });
    },
    focus: async () => {
      isFocused = !link.socket.isOpen;
      await tell("activity", { activity: "window-focus" });
    },
    reconnect: async () => link.socket.reconnect(),
    close: () => local.terminals.close().then(() => link.close()),
  };

  const isNew = !(await link.replica.cursor());
  if (kind === "folder" || isNew) {
    await new Promise<void>((resolve) => {
      onKnown = resolve;
      if (link.status.connection === "connecting") setTimeout(resolve, PATIENCE_MS);
      else resolve();
    });
    isHere ||= link.status.connection !== "online";
  }
  if (kind === "room" && isNew) await link.settled();
  return engineOver(call, { hub: section, isBusy: local.isBusy });
}

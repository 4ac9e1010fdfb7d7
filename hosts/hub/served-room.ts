// A room that is open on this hub: its ledger, a seat for each member and one for the channel, and its news.

import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { standingRights } from "../../worker/agent/bench.ts";
import type { Web } from "../../worker/agent/host.ts";
import type { Keys } from "../../worker/app/host.ts";
import { toText } from "../../worker/core/bytes.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Author } from "../../worker/ledger/change-set.ts";
import { GroupCommit } from "../../worker/ledger/group-commit.ts";
import { KEY, PREFIX } from "../../worker/ledger/keys.ts";
import { rowOf } from "../../worker/ledger/records.ts";
import type { Row } from "../../worker/ports/store.ts";
import { Policy } from "../../worker/sandbox/network/policy.ts";
import { CHANNEL, isChannelRun } from "../../worker/sync/api.ts";
import { ledgerFeed } from "../../worker/sync/ledger-feed.ts";
import type { Cursor } from "../../worker/sync/protocol.ts";
import type { Role } from "../../worker/workspace/engine.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { nodeAgentHost } from "../node/agent-host.ts";
import { compileCore, createSha256 } from "../node/core.ts";
import { installedPlace } from "../node/installed.ts";
import { nodeNetwork } from "../node/network.ts";
import { nodeSandboxes } from "../node/sandboxes.ts";
import type { Hub } from "./hub.ts";
import { cappedModel, modelsForMembers } from "./models.ts";
import { roomStore } from "./room-store.ts";
import { type Lent, type OpenSeat, openSeat } from "./seats.ts";
import type { Served } from "./served.ts";

/** Another hub may have died between a commit and telling of it. */
const CATCH_UP_MS = 2000;
/**
 * After telling a busy room, it rests for this many times as long as that took, so that commits get most of the time.
 */
const REST_FACTOR = 8;
const MAX_REST_MS = 20;

declare module "./bus.ts" {
  interface Topics {
    /** A hub has told a room's members of all commits up to here. */
    told: { readonly room: string; readonly cursor: Cursor };
  }
}

const refuse = (): Promise<never> =>
  Promise.reject(new BothyError("not-allowed", "A room uses the hub's own models and keys."));
const keys: Keys = { has: async () => true, set: refuse, fetchFor: refuse };

/** Whatever a member grants their agent, it reaches only what the operator allows. */
function policedWeb(policy: Policy): Web {
  const names = new Map<string, string>();
  return {
    get: (nodeAgentHost.web as Web).get,
    resolve: async (name) => {
      const addresses = policy.refusal(name) ? [] : await nodeNetwork.resolve(name);
      for (const address of addresses) names.set(address, name);
      return addresses;
    },
    dial: (address, port, signal) => policy.dial(nodeNetwork, names.get(address) ?? address, port, signal),
  };
}

function lentTo(hub: Hub, id: string, workspace: Workspace): Lent {
  const { network } = hub.options;
  return {
    workspace,
    keys,
    settings: {
      read: async () => ({ ...modelsForMembers(hub), mode: (await hub.rooms.get(id))?.mode }),
      write: refuse,
    },
    connect: (choice) => cappedModel(hub, id, choice),
    rights: standingRights({ sandbox: { network } }),
    sandboxes: { open: (options) => nodeSandboxes.open({ ...options, network }) },
    web: network && policedWeb(new Policy(network)),
    startServer: undefined,
    git: undefined,
  };
}

/**
 * Tells of each commit once it is durable.
 * Those that land meanwhile go in one event.
 * Gives the function that stops it.
 */
async function publishNews(hub: Hub, served: Omit<Served, "close">): Promise<() => void> {
  const { id, feed, workspace } = served;
  const { ledger, records } = Workspace.engineOf(workspace);
  const generation = toText((await records.store.get([KEY.generation]))[0] ?? new Uint8Array());
  let cursor: Cursor = { generation, head: await ledger.head() };
  let isWanted = false;
  let isChanged = false;
  let isTelling = false;
  const tell = async (): Promise<void> => {
    isWanted = true;
    if (isTelling) return;
    isTelling = true;
    try {
      while (isWanted) {
        await served.durable();
        const mustTell = isChanged;
        isWanted = isChanged = false;
        const news = await feed.since(cursor);
        if (!mustTell && news.head === news.from) continue;
        const hasProposals = (await records.store.keys({ prefix: PREFIX.proposal, limit: 1 })).length > 0;
        await served.durable();
        const startMs = performance.now();
        hub.counts.commits += news.head - (news.from ?? news.head);
        cursor = { generation: news.generation, head: news.head };
        hub.bus.post("told", { room: id, cursor });
        const isSnapshot = news.from === undefined;
        const paths = isSnapshot ? undefined : news.entries.map(({ path }) => path);
        // A snapshot is too much for an event. A replica that finds a gap asks for what it needs.
        const told = isSnapshot ? { ...cursor, from: news.head, entries: [] } : news;
        hub.events.publish({ workspace: id }, { type: "changed", paths, news: told, hasProposals });
        await sleep(Math.min(MAX_REST_MS, (performance.now() - startMs) * REST_FACTOR));
      }
    } catch {
      // The room is reopened, and its members then catch up.
    }
    isTelling = false;
  };
  const timer = hub.backend.isShared ? setInterval(tell, CATCH_UP_MS) : undefined;
  const stops = [
    workspace.onChange(() => {
      isChanged = true;
      tell();
    }),
    hub.bus.on("told", (other) => {
      if (other.room === id && other.cursor.head > cursor.head) cursor = other.cursor;
    }),
  ];
  return () => {
    clearInterval(timer);
    for (const stop of stops) stop();
  };
}

export async function serveRoom(hub: Hub, id: string, onFailure: () => void): Promise<Served> {
  const { backend } = hub;
  if (!(await hub.rooms.get(id))) throw new BothyError("not-allowed", "That room has been deleted.");
  const batches = new GroupCommit({
    store: backend.store(id),
    takeTurn: backend.turns(id),
    isShared: backend.isShared,
    pause: nextTurn,
    onFailure,
  });
  const store = roomStore(batches, () => hub.limits.maxRoomBytes);
  // The hub checks each request's role. The ledger asks only about changes that waited, whose authors may have left.
  let formerNames = new Set<string>();
  const refresh = async (): Promise<void> => {
    const { members = [], former = [] } = (await hub.rooms.get(id)) ?? {};
    formerNames = new Set([...former, ...members.filter(({ role }) => role === "viewer")].map(({ name }) => name));
  };
  await refresh();
  const roleOf = ({ kind, name }: Author): Role => (kind === "person" && formerNames.has(name) ? "viewer" : "editor");
  const host = { id, store, lock: batches, createSha256, installed: installedPlace(id), clock: { nowMs: Date.now } };
  const workspace = await Workspace.open({ ...host, core: await compileCore(), person: "hub" }, { roleOf });
  const engine = Workspace.engineOf(workspace);
  const { records } = engine;
  const unfinished = await store.keys({ prefix: PREFIX.upload });
  if (unfinished.length > 0) await store.write(unfinished.map((key): Row => [key, undefined]));

  const seats = new Map<string, Promise<OpenSeat>>();
  const open = async (person: string): Promise<OpenSeat> => {
    const name = person === CHANNEL ? CHANNEL : (await hub.rooms.member(id, person))?.name;
    if (!name) throw new BothyError("not-allowed", "You are not a member of that workspace.");
    const own = workspace.as(
      { kind: "person", name },
      {
        space: `${person}/`,
        reason: person === CHANNEL ? undefined : `A private task of ${name}'s`,
        maySeeProposalBy: async ({ run }) =>
          run === undefined || isChannelRun(run) || (await records.get(KEY.runOwner(run))) === person,
      },
    );
    return openSeat(hub, id, person, lentTo(hub, id, own));
  };

  const served: Omit<Served, "close"> = {
    id,
    workspace,
    feed: ledgerFeed(engine),
    durable: () => batches.durable(),
    onChange: (listener) => void workspace.onChange(({ paths }) => listener(paths)),
    seat: (person) => {
      const seat = seats.get(person) ?? open(person);
      seats.set(person, seat);
      seat.catch(() => seats.delete(person));
      return seat;
    },
    reserve: async (run, person) => {
      const key = KEY.runOwner(run);
      if (!(await store.has([key]))[0]) await store.write([rowOf(key, person)], { expected: [[key, undefined]] });
      if ((await records.get(key)) !== person) throw new BothyError("no-run", `There is no run ${run} here.`);
    },
  };
  const stops = [
    await publishNews(hub, served),
    hub.bus.on("room", (changed) => changed.id === id && refresh().catch(() => {})),
    hub.bus.on("missed", () => refresh().catch(() => {})),
  ];
  return {
    ...served,
    close: async () => {
      for (const stop of stops) stop();
      await workspace.close();
      for (const seat of seats.values()) await seat.then(({ close }) => close()).catch(() => {});
    },
  };
}

// `bothy share`, `join`, `sync`, `invite` and `unshare`: a real folder as a client of a room.

import { readdirSync } from "node:fs";
import { hostname } from "node:os";
import { basename } from "node:path";
import { WebSocket } from "ws";
import { BothyError } from "../../../worker/errors.ts";
import type { HubWorkspace, Invitation, Joined } from "../../../worker/sync/api.ts";
import { HubClient, unreachable } from "../../../worker/sync/client.ts";
import { Link, type SyncStatus } from "../../../worker/sync/link.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";
import { heldBackTeller } from "../../node/workspace/held-back.ts";
import { openWorkspace, personName } from "../../node/workspace/open.ts";
import { checkUnshared, type Followed, follow, followedBy, RESCAN_MS } from "../../node/workspace/shared.ts";
import { watchFolder } from "../../node/workspace/watch.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, print, printable, printJson } from "../output.ts";
import { showBusy } from "../progress.ts";
import { heldBackNotice } from "../receipts.ts";
import { withWorkspace } from "../workspace.ts";

type Syncing = Invocation<{ readonly name?: string; readonly once?: boolean }>;

const CONNECTIONS: Readonly<Record<string, string>> = {
  online: "Connected. Ctrl-C stops syncing.",
  offline: "The hub is away. Changes wait here.",
};
const HELD_BACK_MS = 5000;

const doingOf = ({ pending }: SyncStatus): string =>
  pending > 0 ? `Sending ${counted(pending, "change set")}` : "Comparing the folder with its room";

function parseLink(typed = ""): { address: string; token?: string; code?: string } {
  const url = /^https?:/.test(typed) && URL.canParse(typed) ? new URL(typed) : undefined;
  const given = new URLSearchParams(url?.hash.slice(1));
  if (!url || !(given.has("token") || given.has("join")))
    throw new BothyError("usage", "Give the whole link, in quotes: it ends in #token=… or #join=….");
  return {
    address: new URL(".", url).href,
    token: given.get("token") ?? undefined,
    code: given.get("join") ?? undefined,
  };
}

async function remoteOf(workspace: Workspace): Promise<Required<Followed>> {
  const followed = await followedBy(workspace);
  if (followed?.address) return followed as Required<Followed>;
  const why = followed
    ? "`bothy serve` keeps this folder and its room in step."
    : "This folder follows no room. See `bothy share` and `bothy join`.";
  throw new BothyError("usage", why);
}

/** Until Ctrl-C, or with `once` until nothing is left to send or take. */
async function keepInStep(folder: string, workspace: Workspace, once: boolean | undefined): Promise<number> {
  const { room: id, ...address } = await remoteOf(workspace);
  let said: string | undefined;
  let proposals = 0;
  let end = (_status: SyncStatus): void => {};
  const ended = new Promise<SyncStatus>((resolve) => {
    end = resolve;
  });
  let endBusy = (): void => {};
  const settle = (): void => {
    endBusy();
    endBusy = () => {};
  };
  const say = (line: string): void => {
    settle();
    notice(line);
  };
  const busy = (): void => {
    settle();
    endBusy = showBusy(() => doingOf(link.status));
  };
  const link = new Link({
    hub: new HubClient(address),
    id,
    workspace,
    openSocket: (url, protocols) => new WebSocket(url, protocols) as never,
    onProposed: (message) => {
      proposals++;
      say(`${printable(message)} Your version waits among the room's proposals. See \`bothy review list\`.`);
    },
    onStatus: (status) => {
      const { connection, problem } = status;
      if (connection === "refused" || (once && connection !== "connecting")) return end(status);
      const news = problem ?? CONNECTIONS[connection];
      const isNew = news !== undefined && news !== said;
      said = news;
      if (isNew) say(printable(news));
      if (!isNew || connection !== "online") return;
      // Catching up begins just after this report, and can be long.
      busy();
      setImmediate(() => link.settled().then(settle));
    },
  });
  busy();
  const stop = watchFolder(folder, Workspace.engineOf(workspace), (paths) => link.look(paths));
  const timer = setInterval(() => link.rescan(), RESCAN_MS);
  const tellHeldBack = heldBackTeller(link.replica, (paths) => say(heldBackNotice(paths)));
  const teller = setInterval(tellHeldBack, HELD_BACK_MS);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => end(link.status));
  await ended;
  stop();
  clearInterval(timer);
  clearInterval(teller);
  if (once) await link.settled().then(tellHeldBack);
  settle();
  const { connection, problem, pending } = link.status;
  await link.close();
  if (pending > 0) notice(`${counted(pending, "change")} wait${pending === 1 ? "s" : ""} to be sent.`);
  if (connection === "refused")
    throw new BothyError("not-allowed", "The hub no longer lets this device into the room.");
  if (once && connection === "offline") throw unreachable();
  if (once && problem) throw new Error(problem);
  return once && proposals > 0 ? EXIT.waiting : EXIT.done;
}

/** Even inside a known workspace it gets a ledger of its own, since all of a replica's ledger is the room's. */
async function begin({ folder, options }: Syncing, enter: () => Promise<Followed>): Promise<number> {
  const workspace = await openWorkspace(folder, { standsAlone: true });
  try {
    await checkUnshared(workspace);
    await follow(workspace, await enter());
    return await keepInStep(folder, workspace, options.once);
  } finally {
    await workspace.close();
  }
}

export function share(invocation: Syncing): Promise<number> {
  const { folder, args, options } = invocation;
  const { address, code, token: given } = parseLink(args[0]);
  return begin(invocation, async () => {
    const token =
      given ?? (await new HubClient({ address }).call<Joined>("POST /api/join", { code, device: hostname() })).token;
    const name = options.name ?? basename(folder);
    const { id } = await new HubClient({ address, token }).call<HubWorkspace>("POST /api/rooms", { name });
    print(`This folder is now the room ${name}. \`bothy invite\` makes a link to it.`);
    return { address, token, room: id };
  });
}

export function join(invocation: Syncing): Promise<number> {
  const { folder, args, options } = invocation;
  const { address, code } = parseLink(args[0]);
  return begin(invocation, async () => {
    // Whatever it held would be sent to everyone.
    if (readdirSync(folder).some((name) => name !== ".git" && name !== ".DS_Store"))
      throw new BothyError("usage", "Join a room from an empty folder.");
    const hub = new HubClient({ address });
    if (!code)
      throw new BothyError(
        "usage",
        "That is a hub's own link. `bothy invite`, in a shared folder, prints one to its room.",
      );
    if (!(await hub.call<{ room?: string }>("POST /api/invitation", { code })).room)
      throw new BothyError("bad-invitation", "That is not an invitation to a room, or it has expired or been used.");
    const name = options.name ?? personName();
    const { token, workspace, recoveryCode } = await hub.call<Joined>("POST /api/join", {
      code,
      name,
      device: hostname(),
    });
    print(`You have joined as ${name}. Keep your recovery code: ${recoveryCode}`);
    return { address, token, room: workspace as string };
  });
}

export function sync({ folder, options }: Syncing): Promise<number> {
  return withWorkspace(folder, (workspace) => {
    if (workspace.scope !== "") throw new BothyError("usage", "Run this at the top of the shared folder.");
    return keepInStep(folder, workspace, options.once);
  });
}

export function invite({
  folder,
  options,
}: Invocation<{ readonly role: string; readonly hours: string; readonly device?: boolean }>): Promise<number> {
  return withWorkspace(folder, async (workspace) => {
    const { room, ...address } = await remoteOf(workspace);
    const input = { workspace: room, role: options.role, seconds: Number(options.hours) * 3600 };
    const hub = new HubClient(address);
    const { code, expiresMs } = await (options.device
      ? hub.call<Invitation>("POST /api/devices")
      : hub.call<Invitation>("POST /api/workspaces/:workspace/invitations", input));
    const link = `${address.address}#join=${code}`;
    if (options.json) printJson({ link, expires: new Date(expiresMs).toISOString() });
    else print(link);
    return EXIT.done;
  });
}

export function unshare({ folder }: Invocation): Promise<number> {
  return withWorkspace(folder, async (workspace) => {
    await follow(workspace, undefined);
    notice("This folder no longer follows a room. Its files stay, and so do the room's.");
    return EXIT.done;
  });
}

// Rooms on a phone: joining one, and opening its replica. The hub's token is kept natively, as a key is.

import type { EngineListener } from "../../worker/app/engine.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { type ServedEngine, servedEngine } from "../../worker/app/served-engine.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Joined, Me } from "../../worker/sync/api.ts";
import { HubClient } from "../../worker/sync/client.ts";
import type { Native } from "../channel/capabilities.ts";
import type { JoinedRoom, OnHub } from "../channel/device.ts";
import { hubSlotOf, KEPT_TOKEN } from "./fetch.ts";
import { socketsOverHttp } from "./hub-socket.ts";
import type { Workspaces } from "./workspaces.ts";

const LINK = /(?<address>https?:\/\/[^\s#]+)#\S*?\b(?<kind>join|token)=(?<secret>\w+)/;
const DEVICE_NAME = "A phone";

async function enter(address: string, kind: string, secret: string, name: string | undefined): Promise<Joined> {
  if (kind === "join") {
    const input = { code: secret, name, device: DEVICE_NAME };
    return new HubClient({ address, token: KEPT_TOKEN }).call("POST /api/join", input);
  }
  // A token that the hub does not know must not replace one that it does.
  await new HubClient({ address, token: secret }).call("GET /api/me");
  return { token: secret };
}

/** A hub's own ids are not used here, or it could name one of this phone's workspaces and be sent its files. */
async function listAll(workspaces: Workspaces, address: string): Promise<Map<string, string>> {
  const me = await new HubClient({ address, token: KEPT_TOKEN }).call<Me>("GET /api/me");
  const known = await workspaces.list();
  const ids = new Map<string, string>();
  for (const { id, name, kind, role, member } of me.workspaces) {
    const own = known.find(({ hub }) => hub?.address === address && hub.id === id)?.id ?? crypto.randomUUID();
    await workspaces.put({ id: own, name, hub: { address, token: KEPT_TOKEN, id, kind, role, member } });
    ids.set(id, own);
  }
  return ids;
}

export async function joinRoom(
  native: Native,
  workspaces: Workspaces,
  link: string,
  name?: string,
): Promise<JoinedRoom> {
  const { address: given = "", kind = "", secret = "" } = LINK.exec(link)?.groups ?? {};
  if (!URL.canParse(given)) throw new BothyError("bad-invitation", "Give the whole link, with the hub's address.");
  const address = new URL(".", given).href;
  const { token, workspace = "", recoveryCode } = await enter(address, kind, secret, name);
  if (token) await native("secret.keep", { slot: hubSlotOf(address), key: token });
  const ids = await listAll(workspaces, address);
  return { workspace: ids.get(workspace) ?? [...ids.values()][0], recoveryCode };
}

export function openOnHub(host: AppHost, onHub: OnHub, listener: EngineListener): Promise<ServedEngine> {
  const hub = new HubClient(onHub);
  return servedEngine(host, { hub, id: onHub.id, kind: onHub.kind, openSocket: socketsOverHttp(hub) }, listener);
}

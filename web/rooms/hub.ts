// The hub that serves this page, and this browser's standing with it.

import {
  findWorkspace,
  type ListedWorkspace,
  listWorkspaces,
  putWorkspace,
} from "../../hosts/browser/workspace-list.ts";
import type { Me } from "../../worker/sync/api.ts";
import { HubClient } from "../../worker/sync/client.ts";
import { workspace } from "../engine.ts";
import { recall, remember } from "../store.ts";

const HUB_ADDRESS = new URL(".", document.baseURI).href;
const TOKEN = `token/${HUB_ADDRESS}`;

/** Without a token, the one that this browser was last given. */
export const hubClient = (token = recall(TOKEN)): HubClient => new HubClient({ address: HUB_ADDRESS, token });

/** On a phone the page is no hub's. */
export const linkTo = (code: string): string => `${workspace.hub?.address ?? HUB_ADDRESS}#join=${code}`;

/** Lists here each workspace that the token opens. `shared` is one of this browser's that has just become a room. */
export async function signIn(
  token: string,
  shared?: readonly [ListedWorkspace, room: string],
): Promise<{ me: Me; listed: ListedWorkspace[] }> {
  const me = await hubClient(token).call<Me>("GET /api/me");
  remember(TOKEN, token);
  const known = await listWorkspaces();
  const listed: ListedWorkspace[] = [];
  for (const { id, name, kind, role, member } of me.workspaces) {
    const own = shared?.[1] === id ? shared[0] : (known.find(({ hub }) => hub?.id === id) ?? (await findWorkspace(id)));
    listed.push({ id: own?.id ?? id, name, hub: { address: HUB_ADDRESS, token, id, kind, role, member } });
    await putWorkspace(listed.at(-1) as ListedWorkspace);
  }
  return { me, listed };
}

// Reaches a folder's crew, as the person or as the agent whose harness this is.

import { type Answer, type CrewApi, crewOn, crewOver } from "../../worker/crew/api.ts";
import { BothyError } from "../../worker/errors.ts";
import { HubClient } from "../../worker/sync/client.ts";
import { findBackgroundHub, servedInBackground } from "../hub/background.ts";
import { mainCheckoutOf } from "../node/crew/git.ts";
import { harnessed } from "./harnessed.ts";

export async function callAsAgent(method: string, request: object): Promise<Answer> {
  const { crew, secret } = harnessed() ?? {};
  if (!secret) throw new BothyError("not-allowed", "That is for a member of a crew, in its own harness.");
  // An agent starts no hub, which would keep its environment.
  const address = (await findBackgroundHub())?.address;
  if (!address) throw new BothyError("no-hub", "The crew's hub is not running, so nothing was done. Try again later.");
  return new HubClient({ address }).call("POST /api/crew/agent", { crew, secret, method, request });
}

/** It starts the background hub if need be. */
export async function crewAt(folder: string): Promise<CrewApi> {
  if (harnessed()) return crewOver(callAsAgent);
  const { client, workspace } = await servedInBackground(await mainCheckoutOf(folder));
  return crewOn(client, workspace.id);
}

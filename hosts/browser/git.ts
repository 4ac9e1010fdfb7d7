// What a browser lends to Git.
// It asks a server itself, and goes through its hub where the server does not answer pages.

import { BothyError } from "../../worker/errors.ts";
import { parseAddress } from "../../worker/git/address.ts";
import { PORTABLE_CODEC } from "../../worker/git/codec.ts";
import { httpExchange } from "../../worker/git/http.ts";
import type { GitCredential, GitHost } from "../../worker/ports/git.ts";
import { HubClient } from "../../worker/sync/client.ts";
import type { Secrets } from "./preferences.ts";
import { listWorkspaces } from "./workspace-list.ts";

export function browserGit(secrets: Secrets): Required<GitHost> {
  const credentialFor = async ({ origin }: URL): Promise<GitCredential | undefined> => {
    const stored = await secrets.read(`git/${origin}`);
    return stored === undefined ? undefined : JSON.parse(stored);
  };
  const direct = httpExchange(credentialFor);
  /** Where listing the refs needed the hub. A push that fails is never tried a second way. */
  const relayed = new Set<string>();
  const throughHub: GitHost["exchange"] = async (address, service, request) => {
    const { scheme, host } = parseAddress(address);
    // Only a hub's operator has its folders.
    const hub = (await listWorkspaces()).find((listed) => listed.hub?.kind === "folder")?.hub;
    if (!hub) {
      const why = scheme === "ssh" ? "A browser cannot use SSH" : `${host} cannot be reached, or does not answer pages`;
      throw new BothyError("git-unreachable", `${why}, and this browser has no hub of yours to go through.`);
    }
    const credential = scheme === "ssh" ? undefined : await credentialFor(new URL(address));
    const input = { address, service, request, credential };
    const { answer } = await new HubClient(hub).call<{ answer: Uint8Array }>("POST /api/git/exchange", input);
    relayed.add(address);
    return answer;
  };
  return {
    exchange: async (address, service, request, signal) => {
      if (parseAddress(address).scheme === "ssh" || (request && relayed.has(address)))
        return throughHub(address, service, request);
      relayed.delete(address);
      return direct(address, service, request, signal).catch((error: BothyError) =>
        error.code === "git-unreachable" && !request ? throughHub(address, service) : Promise.reject(error),
      );
    },
    signIn: (origin, credential) => secrets.write(`git/${origin}`, credential ? JSON.stringify(credential) : ""),
    settings: async () => ({ config: {} }),
    codec: async () => PORTABLE_CODEC,
  };
}

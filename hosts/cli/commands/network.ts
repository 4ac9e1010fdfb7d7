// `bothy network`: the hosts that are allowed for good, and the mirrors.

import { BothyError } from "../../../worker/errors.ts";
import { mirrorAt } from "../../../worker/sandbox/network/guest-settings.ts";
import { addGrants, changeNetworkSettings, type Grant, readNetworkSettings } from "../../node/network-settings.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, paint, print, printJson } from "../output.ts";
import { withWorkspace } from "../workspace.ts";

const holdsIn = (id: string | undefined, { workspace }: Grant): boolean => workspace === undefined || workspace === id;
const withoutPassword = (address: string): string => Object.assign(new URL(address), { password: "" }).href;

export function list({ folder, options }: Invocation): Promise<number> {
  return withWorkspace(folder, async ({ id }) => {
    const settings = readNetworkSettings();
    const hosts = settings.grants
      .filter((grant) => holdsIn(id, grant))
      .map(({ host, isLocal, workspace }) => ({ host, isLocal, isEverywhere: workspace === undefined }));
    const mirrors = Object.entries(settings.mirrors).map(([program, address]) => [program, withoutPassword(address)]);
    if (options.json) printJson({ hosts, mirrors: Object.fromEntries(mirrors) });
    else {
      if (hosts.length === 0) print("No host is allowed for good. Allow one with `bothy network allow HOST`.");
      for (const { host, isLocal, isEverywhere } of hosts) {
        print(`${host}  ${paint("dim", `${isLocal ? "local, " : ""}${isEverywhere ? "everywhere" : "here"}`)}`);
      }
      for (const [program, address] of mirrors) print(`${program} looks in ${address}`);
    }
    return EXIT.done;
  });
}

export function allow({
  folder,
  args,
  options,
}: Invocation<{ local?: boolean; everywhere?: boolean }>): Promise<number> {
  return withWorkspace(folder, async ({ id }) => {
    const { local: isLocal = false, everywhere } = options;
    addGrants(args.map((host) => ({ host, isLocal, workspace: everywhere ? undefined : id })));
    notice(`Sandboxes in ${everywhere ? "every" : "this"} workspace may reach ${args.join(", ")}.`);
    return EXIT.done;
  });
}

export function remove({ folder, args }: Invocation): Promise<number> {
  return withWorkspace(folder, async ({ id }) => {
    changeNetworkSettings(({ grants }) => {
      const removed = grants.filter((grant) => holdsIn(id, grant) && args.includes(grant.host));
      const unknown = args.find((host) => !removed.some((grant) => grant.host === host));
      if (unknown) throw new BothyError("usage", `${unknown} is not among the hosts that \`bothy network\` lists.`);
      return { grants: grants.filter((grant) => !removed.includes(grant)) };
    });
    notice(`No longer allowed: ${args.join(", ")}.`);
    return EXIT.done;
  });
}

export async function mirror({ args: [program = "", address] }: Invocation): Promise<number> {
  const url = address === undefined ? undefined : mirrorAt(address);
  changeNetworkSettings(({ mirrors }) => ({ mirrors: { ...mirrors, [program]: url?.href } }));
  notice(url ? `${program} looks in ${url.host}, once that host is allowed.` : `${program} has its default again.`);
  return EXIT.done;
}

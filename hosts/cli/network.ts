// The flags and settings that give a sandbox a network, and that forward its ports.

import { BothyError } from "../../worker/errors.ts";
import { type NetworkOptions, Policy } from "../../worker/sandbox/network/policy.ts";
import { readNetworkSettings } from "../node/network-settings.ts";

export interface NetworkFlags {
  readonly allowHost?: readonly string[];
  readonly allowLocal?: readonly string[];
  readonly forward?: readonly string[];
  /** Someone is there to answer for the hosts that are not allowed. */
  readonly mayAsk?: boolean;
  readonly dryRun?: boolean;
}

function listed(flags: readonly string[] = [], setting = ""): string[] {
  return [...flags, setting].flatMap((hosts) => hosts.split(/[\s,]+/)).filter(Boolean);
}

/** Undefined when no host is allowed. What a network does cannot be undone, so a dry run has none. */
export function networkOf(flags: NetworkFlags, workspaceId?: string): NetworkOptions | undefined {
  const { allowHost, allowLocal, mayAsk, dryRun } = flags;
  const { BOTHY_ALLOW_HOSTS, BOTHY_ALLOW_LOCAL, BOTHY_PIP_INDEX, BOTHY_NPM_REGISTRY } = process.env;
  const { grants, mirrors } = readNetworkSettings();
  const granted = grants.filter(({ workspace }) => workspace === undefined || workspace === workspaceId);
  const stored = (local: boolean): string[] => granted.flatMap(({ host, isLocal }) => (isLocal === local ? host : []));
  const options = {
    hosts: [...listed(allowHost, BOTHY_ALLOW_HOSTS), ...stored(false)],
    local: [...listed(allowLocal, BOTHY_ALLOW_LOCAL), ...stored(true)],
    mayAsk,
    mirrors: { pip: BOTHY_PIP_INDEX || mirrors.pip, npm: BOTHY_NPM_REGISTRY || mirrors.npm },
  };
  return new Policy(options).isOff || dryRun ? undefined : options;
}

export function forwardsOf({ forward = [], dryRun }: NetworkFlags): { guestPort: number; hostPort: number }[] {
  if (dryRun && forward.length > 0)
    throw new BothyError("usage", "A dry run has no network, so it cannot take --forward.");
  return forward.map((typed) => {
    const [, hostPort, guestPort] = /^(?:(\d+):)?(\d+)$/.exec(typed) ?? [];
    if (!guestPort) throw new BothyError("usage", `--forward takes PORT or HOST_PORT:PORT, not ${typed}.`);
    return { guestPort: Number(guestPort), hostPort: Number(hostPort ?? guestPort) };
  });
}

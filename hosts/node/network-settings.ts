// The hosts that a person has allowed for good, and the mirrors that they have set: network.json in BOTHY_HOME.

import { type NetworkOptions, Policy } from "../../worker/sandbox/network/policy.ts";
import { readHomeFile, writeHomeFile } from "./home-file.ts";

const FILE = "network.json";

export interface Grant {
  readonly host: string;
  readonly isLocal: boolean;
  /** Its id, so that another folder at the same path inherits nothing. Left out, it holds for every workspace. */
  readonly workspace?: string;
}

export interface NetworkSettings {
  readonly grants: readonly Grant[];
  readonly mirrors: NonNullable<NetworkOptions["mirrors"]>;
}

function checkGrant({ host, isLocal }: Grant): void {
  new Policy(isLocal ? { local: [host] } : { hosts: [host] });
}

export function readNetworkSettings(): NetworkSettings {
  return readHomeFile(FILE, (stored) => {
    const { grants = [], mirrors = {} } = stored as Partial<NetworkSettings>;
    for (const grant of grants) checkGrant(grant);
    return { grants, mirrors: { ...mirrors } };
  });
}

export function changeNetworkSettings(change: (settings: NetworkSettings) => Partial<NetworkSettings>): void {
  const settings = readNetworkSettings();
  writeHomeFile(FILE, { ...settings, ...change(settings) });
}

export function addGrants(added: readonly Grant[]): void {
  for (const grant of added) checkGrant(grant);
  const isOther = (old: Grant): boolean =>
    !added.some(
      ({ host, isLocal, workspace }) => host === old.host && isLocal === old.isLocal && workspace === old.workspace,
    );
  changeNetworkSettings(({ grants }) => ({ grants: [...grants.filter(isOther), ...added] }));
}

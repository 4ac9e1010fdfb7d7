// People, their devices and their recovery codes. Only the hash of a token or a code is ever stored.

import { hash, randomBytes } from "node:crypto";
import { randomHex } from "../../worker/core/bytes.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Device } from "../../worker/sync/api.ts";
import type { Hub } from "./hub.ts";

export const OPERATOR = "operator";
/** Each start of the hub gives its operator one, so the oldest go. */
const MAX_DEVICES = 50;

export interface Caller {
  readonly person: string;
  readonly name: string;
  readonly device: string;
}

interface Person {
  readonly name: string;
  readonly devices: readonly (Device & { readonly hash: string })[];
  readonly recoveryHash?: string;
}

export const newSecret = (): string => randomBytes(24).toString("hex");
export const hashOf = (secret: string): string => hash("sha256", secret);

const personKey = (person: string): string => `person/${person}`;
const tokenKey = (tokenHash: string): string => `token/${tokenHash}`;
const recoveryKey = (codeHash: string): string => `recovery/${codeHash}`;

export class Accounts {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  identify(token: string): Promise<Caller | undefined> {
    return this.#hub.table.get<Caller>(tokenKey(hashOf(token)));
  }

  /** Gives the new device's token. `name` is for a person who is new. */
  async addDevice(person: string, name: string, deviceName: string): Promise<string> {
    const token = newSecret();
    const device = { id: randomHex(6), name: deviceName, timeMs: Date.now(), hash: hashOf(token) };
    await this.#change(person, (known = { name, devices: [] }) => ({
      ...known,
      devices: [...known.devices, device].slice(-MAX_DEVICES),
    }));
    return token;
  }

  /** Their names in the rooms that they are in stay. */
  rename(person: string, name: string): Promise<void> {
    return this.#change(person, (known) => ({ devices: [], ...known, name }));
  }

  async devices(person: string): Promise<Device[]> {
    const known = await this.#hub.table.get<Person>(personKey(person));
    return (known?.devices ?? []).map(({ id, name, timeMs }) => ({ id, name, timeMs }));
  }

  removeDevice(person: string, id: string): Promise<void> {
    return this.#change(person, (known) => {
      if (!known?.devices.some((device) => device.id === id))
        throw new BothyError("bad-request", "You have no such device.");
      return { ...known, devices: known.devices.filter((device) => device.id !== id) };
    });
  }

  /** It replaces the one before. */
  async newRecoveryCode(person: string): Promise<string> {
    const code = newSecret();
    await this.#change(person, (known) => ({ ...(known as Person), recoveryHash: hashOf(code) }));
    return code;
  }

  /** Whose the code was. It is used up, and their devices, which may be lost, are signed out. */
  async recover(code: string): Promise<string | undefined> {
    const person = await this.#hub.table.get<string>(recoveryKey(hashOf(code)));
    if (!person) return undefined;
    await this.#change(person, (known) => {
      if (known?.recoveryHash !== hashOf(code)) throw new BothyError("bad-invitation", "That code has been used.");
      return { name: known.name, devices: [] };
    });
    return person;
  }

  /** Keeps the rows that lead from a hash to its person in step. */
  async #change(person: string, change: (known: Person | undefined) => Person): Promise<void> {
    let dropped: readonly Device[] = [];
    await this.#hub.table.update<[Person]>([personKey(person)], (known) => {
      const changed = change(known);
      const rows: Record<string, unknown> = { [personKey(person)]: changed };
      for (const { hash } of known?.devices ?? []) rows[tokenKey(hash)] = undefined;
      for (const { hash, id } of changed.devices) rows[tokenKey(hash)] = { person, name: changed.name, device: id };
      if (known?.recoveryHash) rows[recoveryKey(known.recoveryHash)] = undefined;
      if (changed.recoveryHash) rows[recoveryKey(changed.recoveryHash)] = person;
      dropped = known?.devices.filter((device) => !changed.devices.includes(device)) ?? [];
      return rows;
    });
    for (const { id } of dropped) this.#hub.bus.post("revoked", { person, device: id });
  }
}

// People, their devices and their recovery codes. Only the hash of a token or a code is ever stored.

import { hash, randomBytes } from "node:crypto";
import { randomHex } from "../../worker/core/bytes.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Device } from "../../worker/sync/api.ts";
import type { Hub } from "./hub.ts";

export const OPERATOR = "operator";
/** Each start of the hub gives its operator one, so the oldest go. */
const MAX_DEVICES = 50;
const FORMER_CODE_MS = 30 * 86_400_000;

export interface Caller {
  readonly person: string;
  readonly name: string;
  readonly device: string;
}

interface Person {
  readonly name: string;
  readonly devices: readonly (Device & { readonly hash: string })[];
  readonly recoveryHash?: string;
  /**
   * A code that was replaced without proof.
   * It outranks those after it, so a stolen device cannot lock its owner out.
   */
  readonly former?: { readonly hash: string; readonly untilMs: number };
}

const formerOf = (known?: Person): Person["former"] =>
  known?.former && known.former.untilMs > Date.now() ? known.former : undefined;

const codesOf = (known?: Person): string[] => [known?.recoveryHash ?? [], known?.former?.hash ?? []].flat();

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

  async formerCodeUntilMs(person: string): Promise<number | undefined> {
    return formerOf(await this.#hub.table.get<Person>(personKey(person)))?.untilMs;
  }

  /** The code before it ends at once only if it is `given`. */
  async newRecoveryCode(person: string, given?: string): Promise<string> {
    const code = newSecret();
    await this.#change(person, (known) => {
      const current = known?.recoveryHash;
      const former = formerOf(known);
      const proven = given === undefined ? undefined : hashOf(given);
      const changed = { ...(known as Person), recoveryHash: hashOf(code), former };
      if (proven === undefined) {
        const replaced = current ? { hash: current, untilMs: Date.now() + FORMER_CODE_MS } : undefined;
        return { ...changed, former: former ?? replaced };
      }
      if (proven === former?.hash) return { ...changed, former: undefined };
      if (proven !== current) throw new BothyError("bad-request", "That is not your recovery code.");
      return changed;
    });
    return code;
  }

  /** Whose the code was. It is used up, and their devices, which may be lost, are signed out. */
  async recover(code: string): Promise<string | undefined> {
    const proven = hashOf(code);
    const person = await this.#hub.table.get<string>(recoveryKey(proven));
    if (!person) return undefined;
    await this.#change(person, (known) => {
      const former = formerOf(known);
      if (!known || (proven !== known.recoveryHash && proven !== former?.hash))
        throw new BothyError("bad-invitation", "That code has been used or replaced.");
      return { name: known.name, devices: [], former: proven === former?.hash ? undefined : former };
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
      for (const hash of codesOf(known)) rows[recoveryKey(hash)] = undefined;
      for (const hash of codesOf(changed)) rows[recoveryKey(hash)] = person;
      dropped = known?.devices.filter((device) => !changed.devices.includes(device)) ?? [];
      return rows;
    });
    for (const { id } of dropped) this.#hub.bus.post("revoked", { person, device: id });
  }
}

// Which rooms there are, who is in them, and the invitations that lead there.

import type { Mode } from "../../worker/agent/journal.ts";
import { randomHex } from "../../worker/core/bytes.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Invitation, Member, Spending } from "../../worker/sync/api.ts";
import type { Role } from "../../worker/workspace/engine.ts";
import { type Caller, hashOf, newSecret } from "./accounts.ts";
import { DELETED } from "./erase.ts";
import type { Hub } from "./hub.ts";

const MAX_MEMBERS = 2000;
/** Another hub may have died between changing a room and telling of it. */
const REMEMBERED_MS = 10_000;

export interface Room {
  readonly id: string;
  readonly name: string;
  readonly mode: Mode;
  /** Left out, the hub's. */
  readonly cap?: Spending;
  readonly members: readonly Member[];
  /** Receipts name them, so their names stay theirs. */
  readonly former: readonly Member[];
}

/** It leads into a room, or to another device of one person. */
export type Offer = {
  readonly expiresMs: number;
  readonly uses: number;
  readonly by: string;
  readonly device: string;
} & ({ readonly room: string; readonly role: Role } | { readonly room?: undefined });

declare module "./bus.ts" {
  interface Topics {
    /** A room's record has changed. */
    room: { readonly id: string; readonly joined?: string };
    deleted: { readonly id: string };
  }
}

const roomKey = (id: string): string => `room/${id}`;
const offerKey = (code: string): string => `invitation/${hashOf(code)}`;
const membershipKey = (person: string, room = ""): string => `member/${person}/${room}`;
const folded = (name: string): string => name.normalize("NFKC").toLowerCase();

export const noInvitation = (): BothyError =>
  new BothyError("bad-invitation", "That invitation has expired, has been used, or is not for this hub.");

export class Rooms {
  readonly #hub: Hub;
  readonly #known = new Map<string, Promise<Room | undefined>>();

  constructor(hub: Hub) {
    this.#hub = hub;
    hub.bus.on("room", ({ id }) => this.#known.delete(id));
    hub.bus.on("gap", () => this.#known.clear());
    hub.bus.on("missed", () => this.#known.clear());
    if (hub.backend.isShared) hub.every(REMEMBERED_MS, () => this.#known.clear());
  }

  /** As this hub last heard, unless it is `isFresh`. */
  get(id: string, isFresh = false): Promise<Room | undefined> {
    let room = isFresh ? undefined : this.#known.get(id);
    if (!room) {
      room = this.#hub.table.get<Room>(roomKey(id));
      this.#known.set(id, room);
      room.then((found) => found ?? Promise.reject()).catch(() => this.#known.delete(id));
    }
    return room;
  }

  async member(id: string, person: string): Promise<Member | undefined> {
    const find = (room?: Room): Member | undefined => room?.members.find((member) => member.person === person);
    // They may have joined through another hub an instant ago.
    return find(await this.get(id)) ?? find(await this.get(id, true));
  }

  async of(person: string): Promise<Room[]> {
    const ids = await this.#hub.table.list(membershipKey(person));
    return (await Promise.all(ids.map(([id]) => this.get(id)))).flatMap((room) => room ?? []);
  }

  async create(name: string, { person, name: owner }: Caller): Promise<Room> {
    const members = [{ person, name: owner, role: "owner" } as const];
    const room: Room = { id: `room-${randomHex(8)}`, name, mode: "review", members, former: [] };
    await this.#hub.table.put({ [roomKey(room.id)]: room, [membershipKey(person, room.id)]: true });
    this.#tell(room.id, person);
    return room;
  }

  async change(id: string, change: Partial<Pick<Room, "name" | "mode" | "cap">>): Promise<void> {
    await this.#hub.table.update<[Room]>([roomKey(id)], (room) =>
      room ? { [roomKey(id)]: { ...room, ...change } } : {},
    );
    this.#tell(id);
  }

  /** Nobody can reach it from now on. What it holds is erased afterwards. */
  async delete(id: string): Promise<void> {
    let members: readonly Member[] = [];
    await this.#hub.table.update<[Room]>([roomKey(id)], (room) => {
      members = room?.members ?? [];
      const memberships = Object.fromEntries(members.map(({ person }) => [membershipKey(person, id), undefined]));
      return { ...memberships, [roomKey(id)]: undefined, [DELETED + id]: Date.now() };
    });
    this.#tell(id);
    for (const { person } of members) this.#hub.bus.post("revoked", { person, workspace: id });
    this.#hub.bus.post("deleted", { id });
    await this.withdraw(id);
  }

  /** With no role, they are removed. */
  async setRole(id: string, person: string, role: Role | undefined): Promise<void> {
    await this.#hub.table.update<[Room]>([roomKey(id)], (room) => {
      const member = room?.members.find((each) => each.person === person);
      if (!room || !member) throw new BothyError("bad-request", "The room has no such member.");
      const changed = role ? [{ ...member, role }] : [];
      const members = room.members.flatMap((each) => (each === member ? changed : each));
      if (!members.some((each) => each.role === "owner"))
        throw new BothyError("bad-request", "A room needs an owner, so make someone else one first.");
      const former = role ? room.former : [...room.former, member];
      return { [roomKey(id)]: { ...room, members, former }, [membershipKey(person, id)]: role && true };
    });
    this.#tell(id);
    this.#hub.bus.post("revoked", { person, workspace: id });
  }

  async invite(offer: Offer): Promise<Invitation> {
    const code = newSecret();
    await this.#hub.table.put({ [offerKey(code)]: offer });
    return { code, expiresMs: offer.expiresMs };
  }

  /** Takes back a room's invitations, or with no room only forgets those that have expired. */
  async withdraw(room?: string): Promise<void> {
    const offers = await this.#hub.table.list<Offer>("invitation/");
    const gone = offers.filter(([, offer]) => offer.expiresMs < Date.now() || (room && offer.room === room));
    if (gone.length > 0)
      await this.#hub.table.put(Object.fromEntries(gone.map(([name]) => [`invitation/${name}`, undefined])));
  }

  async offer(code: string): Promise<Offer | undefined> {
    const offer = await this.#hub.table.get<Offer>(offerKey(code));
    return offer && offer.expiresMs > Date.now() ? offer : undefined;
  }

  /** Uses an invitation up, and adds the person if it leads to a room. A member who uses one stays as they are. */
  async redeem(code: string, { room: id }: Offer, person: string, wanted: string): Promise<void> {
    const keys = [offerKey(code), roomKey(id ?? "")];
    await this.#hub.table.update<[Offer, Room]>(keys, (offer, room) => {
      if (room?.members.some((member) => member.person === person)) return {};
      if (!offer) throw noInvitation();
      const used = { [offerKey(code)]: offer.uses > 1 ? { ...offer, uses: offer.uses - 1 } : undefined };
      if (offer.room === undefined) return used;
      // An invitation is worth no more than whoever gave it now is.
      if (!room?.members.some((member) => member.person === offer.by && member.role === "owner")) throw noInvitation();
      if (room.members.length >= MAX_MEMBERS) throw new BothyError("hub-full", `A room holds ${MAX_MEMBERS} members.`);
      const former = room.former.filter((member) => member.person !== person);
      // Their receipts, and the answers to their queued changes, are under the name that they had.
      const name = room.former.find((member) => member.person === person)?.name ?? wanted;
      if ([...room.members, ...former].some((member) => folded(member.name) === folded(name)))
        throw new BothyError("name-taken", `Someone in this room is called ${name}.`);
      const members = [...room.members, { person, name, role: offer.role }];
      return { ...used, [roomKey(room.id)]: { ...room, members, former }, [membershipKey(person, room.id)]: true };
    });
    if (id) this.#tell(id, person);
  }

  #tell(id: string, joined?: string): void {
    this.#known.delete(id);
    this.#hub.bus.post("room", { id, joined });
    this.#hub.events.publish({ workspace: id }, { type: "room" });
  }
}

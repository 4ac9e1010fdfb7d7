// Sends each event to the streams that may hear it, and keeps the latest for those that reconnect.

import type { HubEvent } from "../../worker/sync/api.ts";
import { toWire } from "../../worker/sync/wire.ts";
import { type Caller, OPERATOR } from "./accounts.ts";
import type { Hub } from "./hub.ts";

const MAX_KEPT_EVENTS = 20_000;
const MAX_KEPT_CHARACTERS = 16 * 2 ** 20;

/** Each that is given narrows it. With none, it is for the operator. */
export interface Audience {
  readonly workspace?: string;
  readonly person?: string;
  readonly window?: string;
}

export interface Frame {
  /** Left out of an event that is never replayed. */
  readonly id?: string;
  readonly to: Audience;
  readonly json: string;
}

export interface Subscriber {
  readonly caller: Caller;
  /** Left out, it hears all of the caller's workspaces. */
  readonly workspace?: string;
  readonly window?: string;
  send(frame: Frame): void;
  /** Resolves when it has room for more. */
  drained(): Promise<void>;
  /** The client then reconnects, and has its rights checked again. */
  end(): void;
}

declare module "./bus.ts" {
  interface Topics {
    event: Frame;
  }
}

export const isFolder = (workspace: string): boolean => workspace.startsWith("folder-");

export class Events {
  readonly #hub: Hub;
  /** Each with the rooms that it may hear. */
  readonly #subscribers = new Map<Subscriber, Set<string>>();
  #kept: Frame[] = [];
  #keptCharacters = 0;
  #count = 0;
  #revocations = 0;

  constructor(hub: Hub) {
    this.#hub = hub;
    this.#startAfresh();
    hub.bus.on("event", (frame) => this.#deliver(frame));
    hub.bus.on("room", ({ id, joined }) => {
      for (const [{ caller }, rooms] of this.#subscribers) if (caller.person === joined) rooms.add(id);
    });
    hub.bus.on("revoked", ({ person, device, workspace }) => {
      this.#revocations++;
      this.#end(
        (each) =>
          each.caller.person === person &&
          (device ? each.caller.device === device : (each.workspace ?? workspace) === workspace),
      );
    });
    const restart = (): void => {
      this.#revocations++;
      this.#startAfresh();
      this.#end(() => true);
    };
    hub.bus.on("gap", restart);
    hub.bus.on("missed", ({ by }) => by !== hub.id && restart());
  }

  get subscribers(): Subscriber[] {
    return [...this.#subscribers.keys()];
  }

  /** A fleeting event is not replayed. The event must be plain data, and gets the audience's `workspace`. */
  publish<Event extends HubEvent>(to: Audience, event: Event, isFleeting = false): void {
    const id = isFleeting ? undefined : `${this.#hub.id}-${++this.#count}`;
    const frame = { id, to, json: toWire({ ...event, workspace: to.workspace }) };
    // A folder is on this hub's computer alone.
    if (to.workspace && isFolder(to.workspace)) this.#deliver(frame);
    else this.#hub.bus.post("event", frame);
  }

  /** For a source that can wait, such as a terminal. */
  async drained(to: Audience): Promise<void> {
    const hearing = [...this.#subscribers].filter(([each, rooms]) => hears(each, rooms, to));
    await Promise.all(hearing.map(([subscriber]) => subscriber.drained()));
  }

  /** First sends what came after `lastId`. Gives the function that ends it. */
  async subscribe(subscriber: Subscriber, lastId?: string): Promise<() => void> {
    const revocations = this.#revocations;
    const { caller, workspace } = subscriber;
    const own = await this.#hub.rooms.of(caller.person);
    const devices = await this.#hub.accounts.devices(caller.person);
    if (revocations !== this.#revocations) return this.subscribe(subscriber, lastId);
    if (!devices.some(({ id }) => id === caller.device)) {
      subscriber.end();
      return () => {};
    }
    const rooms = new Set(own.map(({ id }) => id));
    const from = lastId === undefined ? this.#kept.length - 1 : this.#kept.findLastIndex(({ id }) => id === lastId);
    const missed = from < 0 ? [] : this.#kept.slice(from + 1).filter(({ to }) => hears(subscriber, rooms, to));
    // Until the replay is over, the client's place is where it was.
    const id = missed.length > 0 ? lastId : this.#kept.at(-1)?.id;
    subscriber.send({ id, to: {}, json: toWire({ type: from < 0 ? "reset" : "hello", workspace }) });
    for (const frame of missed) subscriber.send(frame);
    this.#subscribers.set(subscriber, rooms);
    return () => void this.#subscribers.delete(subscriber);
  }

  close(): void {
    this.#end(() => true);
  }

  #end(isMeant: (subscriber: Subscriber) => boolean): void {
    for (const subscriber of this.subscribers.filter(isMeant)) {
      this.#subscribers.delete(subscriber);
      subscriber.end();
    }
  }

  /** The first frame is for nobody. It gives a stream that has heard nothing a place to resume from. */
  #startAfresh(): void {
    this.#kept = [{ id: `${this.#hub.id}-${++this.#count}`, to: { person: "" }, json: "" }];
    this.#keptCharacters = 0;
  }

  #deliver(frame: Frame): void {
    if (frame.id !== undefined) this.#keep(frame);
    for (const [subscriber, rooms] of this.#subscribers) if (hears(subscriber, rooms, frame.to)) subscriber.send(frame);
  }

  #keep(frame: Frame): void {
    this.#keptCharacters += frame.json.length;
    if (this.#kept.push(frame) <= MAX_KEPT_EVENTS && this.#keptCharacters <= MAX_KEPT_CHARACTERS) return;
    for (const { json } of this.#kept.splice(0, Math.min(this.#kept.length - 1, Math.ceil(this.#kept.length / 4)))) {
      this.#keptCharacters -= json.length;
    }
  }
}

function hears({ caller, workspace, window }: Subscriber, rooms: ReadonlySet<string>, to: Audience): boolean {
  if ((to.person ?? caller.person) !== caller.person || (to.window ?? window) !== window) return false;
  if (to.workspace === undefined) return to.person !== undefined || caller.person === OPERATOR;
  if ((workspace ?? to.workspace) !== to.workspace) return false;
  return isFolder(to.workspace) ? caller.person === OPERATOR : rooms.has(to.workspace);
}

// The app's open windows, on all the hubs: where each one is, and which a person last looked at.

import type { Presence, Whereabouts } from "../../worker/sync/api.ts";
import type { Subscriber } from "./events.ts";
import type { Hub } from "./hub.ts";

/** A hub repeats its own windows this often. Those of a hub that has died then lapse. */
const REPEAT_MS = 10_000;
const LAPSE_MS = 25_000;

export interface Window {
  readonly window: string;
  readonly person: string;
  readonly workspace: string;
  readonly hub: string;
  readonly name?: string;
  readonly whereabouts?: Whereabouts;
  readonly focusedMs?: number;
}

declare module "./bus.ts" {
  interface Topics {
    windows: { readonly open?: readonly Window[]; readonly closed?: Window; readonly isWanted?: boolean };
  }
}

/** A client picks its window's name, so the person's is part of it. */
const keyOf = ({ person, window }: Pick<Window, "person" | "window">): string => `${person}/${window}`;

function presenceOf(each: Window): Presence | undefined {
  const { whereabouts, person, name = "" } = each;
  return whereabouts && { ...whereabouts, window: keyOf(each), person, name };
}

export class Windows {
  readonly #hub: Hub;
  readonly #all = new Map<string, Window & { readonly heardMs: number }>();
  readonly #own = new Map<string, Subscriber>();

  constructor(hub: Hub) {
    this.#hub = hub;
    hub.bus.on("windows", ({ open = [], closed, isWanted }) => {
      for (const each of open) this.#note(each);
      if (closed && this.#all.get(keyOf(closed))?.hub === closed.hub) this.#all.delete(keyOf(closed));
      if (isWanted) this.#repeat();
    });
    hub.bus.post("windows", { isWanted: true });
    hub.every(REPEAT_MS, () => {
      this.#repeat();
      for (const each of this.#all.values()) if (Date.now() - each.heardMs > LAPSE_MS) this.#close(each);
    });
  }

  /** Gives the function to call when its stream ends. */
  attach(subscriber: Subscriber): () => void {
    const { caller, window, workspace } = subscriber;
    if (!window || !workspace) return () => {};
    const opened = { window, workspace, person: caller.person, hub: this.#hub.id };
    const key = keyOf(opened);
    this.#own.set(key, subscriber);
    this.#tell(opened);
    return () => {
      const known = this.#all.get(key);
      if (this.#own.get(key) === subscriber && this.#own.delete(key) && known?.hub === opened.hub) this.#close(known);
    };
  }

  /** False when that window has no stream on this workspace. */
  update(
    meant: Pick<Window, "person" | "window" | "workspace">,
    change: Pick<Window, "name" | "whereabouts" | "focusedMs">,
  ): boolean {
    const known = this.#all.get(keyOf(meant));
    if (known?.workspace !== meant.workspace) return false;
    const changed = { ...known, ...change };
    this.#tell(changed);
    if (change.whereabouts) this.#publish(changed, presenceOf(changed));
    return true;
  }

  presentIn(workspace: string): Presence[] {
    return [...this.#all.values()].flatMap((each) => (each.workspace === workspace && presenceOf(each)) || []);
  }

  /** The one that was focused last, or else opened last. */
  focused(person: string, workspace?: string): Window | undefined {
    const own = [...this.#all.values()].filter(
      (each) => each.person === person && (workspace ?? each.workspace) === each.workspace,
    );
    return own.sort((a, b) => (a.focusedMs ?? 0) - (b.focusedMs ?? 0)).at(-1);
  }

  #note(each: Window): void {
    this.#all.set(keyOf(each), { ...each, heardMs: Date.now() });
  }

  #tell(each: Window): void {
    this.#note(each);
    this.#hub.bus.post("windows", { open: [each] });
  }

  #repeat(): void {
    const open = [...this.#own.keys()].flatMap((key) => this.#all.get(key) ?? []);
    if (open.length > 0) this.#hub.bus.post("windows", { open });
  }

  #close(each: Window): void {
    this.#all.delete(keyOf(each));
    this.#hub.bus.post("windows", { closed: each });
    if (each.whereabouts) this.#publish(each, undefined);
  }

  #publish(each: Window, presence: Presence | undefined): void {
    this.#hub.events.publish({ workspace: each.workspace }, { type: "presence", window: keyOf(each), presence }, true);
  }
}

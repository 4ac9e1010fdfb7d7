// The workspaces on this phone, each opened when it is first used.

import { claimOf } from "../../worker/app/conversations.ts";
import type { AppEngine, EngineListener } from "../../worker/app/engine.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { localEngine } from "../../worker/app/local-engine.ts";
import { BothyError } from "../../worker/errors.ts";
import type { NamedWorkspace, OnHub } from "../channel/device.ts";
import { engineHost, spaceOf } from "./engine-host.ts";
import { LastingRuns, workingRecords } from "./lasting-runs.ts";
import { Notices } from "./notices.ts";
import type { Phone } from "./phone.ts";
import { type Records, recordsOf } from "./store.ts";

interface Opened {
  readonly host: AppHost;
  readonly engine: AppEngine;
  /** Ends all that it does by itself. */
  halt(): Promise<void>;
  /** The app has come to the front. */
  wake?(): Promise<void>;
}

function checkId(id: string): void {
  if (typeof id === "string" && /^[\w-]{1,64}$/.test(id)) return;
  throw new BothyError("usage", "A workspace's id is up to 64 letters, digits, underscores and hyphens.");
}

export class Workspaces {
  readonly notices: Notices;
  readonly #phone: Phone;
  readonly #listed: Records<Omit<NamedWorkspace, "id">>;
  readonly #opened = new Map<string, Promise<Opened>>();

  constructor(phone: Phone) {
    this.#phone = phone;
    this.#listed = recordsOf(phone.native, "workspaces");
    this.notices = new Notices(phone.native, async (id) => (await this.open(id)).engine);
  }

  async list(): Promise<NamedWorkspace[]> {
    return (await this.#listed.all()).map(([id, listed]) => ({ id, ...listed }));
  }

  /** One that a hub has stays the hub's. */
  async put({ id, name, hub }: NamedWorkspace): Promise<void> {
    checkId(id);
    if (typeof name !== "string" || !name.trim()) throw new BothyError("usage", "A workspace needs a name.");
    await this.#listed.set(id, { name, hub: hub ?? (await this.#listed.get(id))?.hub });
    this.#phone.emit(id, { type: "device" });
  }

  open(id: string): Promise<Opened> {
    const opened =
      this.#opened.get(id) ??
      this.#start(id).catch((error) => {
        this.#opened.delete(id);
        throw error;
      });
    this.#opened.set(id, opened);
    return opened;
  }

  /** Opens each that had a run at work when the last page ended, which continues it. */
  async resume(): Promise<void> {
    const keys = (await workingRecords(this.#phone.native).all()).map(([key]) => key.split("/")[0] as string);
    await Promise.allSettled(keys.map((id) => this.open(id)));
    this.notices.refresh();
  }

  /** A connection that slept through the background is dead, and would take long to find that out. */
  async wake(): Promise<void> {
    await Promise.allSettled(Array.from(this.#opened.values(), async (opened) => (await opened).wake?.()));
  }

  async isBusy(): Promise<boolean> {
    const all = await Promise.all(this.#opened.values());
    return (await Promise.all(all.map(({ host }) => host.peers.isAnyClaimed()))).includes(true);
  }

  async delete(id: string): Promise<void> {
    checkId(id);
    const { native } = this.#phone;
    // One that is too damaged to open can still be deleted.
    const opened = await this.#opened.get(id)?.catch(() => undefined);
    await opened?.halt();
    await opened?.host.workspace.close();
    for (const space of [spaceOf(id), `installed.${id}`]) await native("store.drop", { space });
    for (const [key] of await this.notices.muted.all(`${id}/`)) await this.notices.muted.set(key);
    await this.#listed.set(id);
    this.#opened.delete(id);
    await native("store.compact", {});
    this.#phone.emit(id, { type: "device" });
  }

  async #start(id: string): Promise<Opened> {
    checkId(id);
    const listed = await this.#listed.get(id);
    if (!listed) await this.put({ id, name: id });
    return listed?.hub ? this.#startReplica(id, listed.hub) : this.#startOwn(id);
  }

  /** Its runs are the hub's, and go on whatever happens to this phone. */
  async #startReplica(id: string, hub: OnHub): Promise<Opened> {
    let { role } = hub;
    const { peers } = new LastingRuns(this.#phone.native, id);
    const host = await engineHost(this.#phone, id, peers, { name: hub.member, roleOf: () => role });
    const keepRole = async (): Promise<void> => {
      const listed = await this.#listed.get(id);
      if (listed) await this.#listed.set(id, { ...listed, hub: { ...hub, role } });
    };
    const hear: EngineListener = (event) => {
      if (event.type === "notice" && event.notice) this.notices.hearFromHub(id, event.notice);
      if (event.type === "sync") {
        const before = role;
        role = event.status.connection === "refused" ? "viewer" : (event.status.role ?? role);
        if (role !== before) keepRole().catch(() => {});
      }
      return this.#phone.emit(id, event);
    };
    const engine = await (await import("./rooms.ts")).openOnHub(host, hub, hear);
    return { host, engine, halt: engine.hub.close, wake: engine.hub.reconnect };
  }

  async #startOwn(id: string): Promise<Opened> {
    const lasting = new LastingRuns(this.#phone.native, id);
    const host = await engineHost(this.#phone, id, lasting.peers);
    const local = localEngine(host, (event) => {
      if (event.type === "run") this.notices.hear(id, event);
      return this.#phone.emit(id, event);
    });
    for (const [run, why] of await lasting.resume(local.runs)) this.notices.tell(id, run, why).catch(() => {});
    const halt = async (): Promise<void> => {
      for (const run of await local.runs.working()) {
        await local.runs.stop(run);
        await host.peers.whenFree(claimOf(run));
      }
      await local.terminals.close();
    };
    return { host, halt, engine: { ...local, runs: lasting.around(local.runs), isBusy: () => this.isBusy() } };
  }
}

// The workspaces on this phone, each opened when it is first used.

import { claimOf } from "../../worker/app/conversations.ts";
import type { AppEngine } from "../../worker/app/engine.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { localEngine } from "../../worker/app/local-engine.ts";
import { BothyError } from "../../worker/errors.ts";
import type { NamedWorkspace } from "../channel/device.ts";
import { engineHost, spaceOf } from "./engine-host.ts";
import { LastingRuns, workingRecords } from "./lasting-runs.ts";
import { Notices } from "./notices.ts";
import type { Phone } from "./phone.ts";
import { type Records, recordsOf } from "./store.ts";

interface Opened {
  readonly host: AppHost;
  readonly engine: AppEngine;
}

function checkId(id: string): void {
  if (typeof id === "string" && /^[\w-]{1,64}$/.test(id)) return;
  throw new BothyError("usage", "A workspace's id is up to 64 letters, digits, underscores and hyphens.");
}

export class Workspaces {
  readonly notices: Notices;
  readonly #phone: Phone;
  readonly #names: Records<string>;
  readonly #opened = new Map<string, Promise<Opened>>();

  constructor(phone: Phone) {
    this.#phone = phone;
    this.#names = recordsOf(phone.native, "names");
    this.notices = new Notices(phone.native, async (id) => (await this.open(id)).engine);
  }

  async list(): Promise<NamedWorkspace[]> {
    return (await this.#names.all()).map(([id, name]) => ({ id, name }));
  }

  async put({ id, name }: NamedWorkspace): Promise<void> {
    checkId(id);
    if (typeof name !== "string" || !name.trim()) throw new BothyError("usage", "A workspace needs a name.");
    await this.#names.set(id, name);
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

  async isBusy(): Promise<boolean> {
    const all = await Promise.all(this.#opened.values());
    return (await Promise.all(all.map(({ host }) => host.peers.isAnyClaimed()))).includes(true);
  }

  async delete(id: string): Promise<void> {
    checkId(id);
    const { native } = this.#phone;
    // One that is too damaged to open can still be deleted.
    const opened = await this.#opened.get(id)?.catch(() => undefined);
    if (opened) {
      const { engine, host } = opened;
      for (const run of await engine.runs.working()) {
        await engine.runs.stop(run);
        await host.peers.whenFree(claimOf(run));
      }
      await engine.terminals.close();
      await host.workspace.close();
    }
    for (const space of [spaceOf(id), `installed.${id}`]) await native("store.drop", { space });
    for (const [key] of await this.notices.muted.all(`${id}/`)) await this.notices.muted.set(key);
    await this.#names.set(id);
    this.#opened.delete(id);
    await native("store.compact", {});
    this.#phone.emit(id, { type: "device" });
  }

  async #start(id: string): Promise<Opened> {
    checkId(id);
    const lasting = new LastingRuns(this.#phone.native, id);
    const [host, name] = await Promise.all([engineHost(this.#phone, id, lasting.peers), this.#names.get(id)]);
    if (name === undefined) await this.put({ id, name: id });
    const local = localEngine(host, (event) => {
      if (event.type === "run") this.notices.hear(id, event);
      return this.#phone.emit(id, event);
    });
    for (const [run, why] of await lasting.resume(local.runs)) this.notices.tell(id, run, why).catch(() => {});
    return { host, engine: { ...local, runs: lasting.around(local.runs), isBusy: () => this.isBusy() } };
  }
}

// The folders that a hub serves, and the rooms that it has open.

import { basename } from "node:path";
import type { HubWorkspace, Member } from "../../worker/sync/api.ts";
import { type OpenOptions, openWorkspace } from "../node/workspace/open.ts";
import { type Caller, OPERATOR } from "./accounts.ts";
import { isFolder } from "./events.ts";
import type { Hub } from "./hub.ts";
import type { Served } from "./served.ts";
import { folderId, serveFolder } from "./served-folder.ts";
import { serveRoom } from "./served-room.ts";

const IDLE_MS = 10 * 60_000;

export const describeFolder = ({ id, folder = "", workspace }: Served): HubWorkspace => ({
  id,
  name: basename(folder) || folder,
  kind: "folder",
  role: "owner",
  member: workspace.person.name,
  path: folder,
});

export class Workspaces {
  readonly #hub: Hub;
  readonly #folders = new Map<string, Served>();
  readonly #rooms = new Map<string, { readonly served: Promise<Served>; usedMs: number }>();

  constructor(hub: Hub) {
    this.#hub = hub;
    hub.every(IDLE_MS / 10, () => this.#closeIdle());
    // Its runs have lost their claims, so their writes must fail from now on.
    hub.bus.on("gap", () => this.#closeRooms([...this.#rooms.keys()]));
    hub.bus.on("deleted", ({ id }) => this.closeRoom(id));
    hub.onClose(() =>
      Promise.all([this.#closeRooms([...this.#rooms.keys()]), ...this.folders.map((each) => each.close())]),
    );
  }

  /** The one that was first asked for comes first. */
  get folders(): Served[] {
    return [...this.#folders.values()];
  }

  get openRooms(): number {
    return this.#rooms.size;
  }

  /** Starts serving a folder, unless it is served already. */
  async addFolder(path: string, options?: OpenOptions): Promise<Served> {
    const workspace = await openWorkspace(path, options);
    const known = this.#folders.get(folderId(workspace));
    if (known) return workspace.close().then(() => known);
    const served = serveFolder(this.#hub, path, workspace);
    this.#folders.set(served.id, served);
    if (this.#hub.options.isBackground) await this.#hub.table.put({ [`folder/${served.id}`]: served.folder });
    return served;
  }

  async removeFolder(id: string): Promise<void> {
    const served = this.#folders.get(id);
    this.#folders.delete(id);
    await Promise.all([served?.close(), this.#hub.table.put({ [`folder/${id}`]: undefined })]);
  }

  /** Those that have gone are forgotten. */
  async addFormerFolders(): Promise<void> {
    for (const [id, path] of await this.#hub.table.list<string>("folder/")) {
      if ((await this.addFolder(path).catch(() => undefined))?.id !== id) await this.removeFolder(id);
    }
  }

  async member(id: string, { person, name }: Caller): Promise<Member | undefined> {
    if (!isFolder(id)) return this.#hub.rooms.member(id, person);
    return person === OPERATOR && this.#folders.has(id) ? { person, name, role: "owner" } : undefined;
  }

  async of({ person }: Caller): Promise<HubWorkspace[]> {
    const rooms = (await this.#hub.rooms.of(person)).flatMap(({ id, name, members }) =>
      members
        .filter((member) => member.person === person)
        .map(({ role, name: member }) => ({ id, name, kind: "room", role, member }) as const),
    );
    return [...(person === OPERATOR ? this.folders.map(describeFolder) : []), ...rooms];
  }

  /** It must be a folder that is served, or a room that exists. */
  async get(id: string): Promise<Served> {
    if (isFolder(id)) return this.#folders.get(id) ?? Promise.reject(new Error(`${id} is not served.`));
    let room = this.#rooms.get(id);
    if (!room) {
      const drop = (): unknown => this.#rooms.get(id) === opened && this.#closeRooms([id]);
      const opened = { served: serveRoom(this.#hub, id, drop), usedMs: 0 };
      opened.served.catch(drop);
      this.#rooms.set(id, opened);
      room = opened;
    }
    room.usedMs = Date.now();
    return room.served;
  }

  closeRoom(id: string): Promise<void> {
    return this.#closeRooms([id]);
  }

  async #closeRooms(ids: readonly string[]): Promise<void> {
    const closing = ids.map((id) => this.#rooms.get(id)?.served.then((served) => served.close()));
    for (const id of ids) this.#rooms.delete(id);
    // They may have missed a commit's news, and ask for it as they return.
    for (const each of this.#hub.events.subscribers) if (ids.includes(each.workspace ?? "")) each.end();
    await Promise.allSettled(closing);
  }

  #closeIdle(): Promise<void> {
    const { events, jobs } = this.#hub;
    const inUse = new Set([...events.subscribers.map(({ workspace }) => workspace), ...jobs.workspaces]);
    const idle = [...this.#rooms].filter(([id, { usedMs }]) => !inUse.has(id) && Date.now() - usedMs > IDLE_MS);
    return this.#closeRooms(idle.map(([id]) => id));
  }
}

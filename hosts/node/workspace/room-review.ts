// The proposals of the room that a folder follows. They are on the hub, and not in the folder's own store.

import { rowOf } from "../../../worker/ledger/records.ts";
import { type HubAddress, HubClient } from "../../../worker/sync/client.ts";
import { SYNC } from "../../../worker/sync/replica-rows.ts";
import { joinPath } from "../../../worker/workspace/paths.ts";
import type { Approval, ApproveOptions, ProposalSummary, ShownProposal } from "../../../worker/workspace/review.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";

/** A hub that says nothing must not hold up the list of the folder's own proposals. */
const LIST_MS = 15_000;

export class RoomReview {
  readonly #workspace: Workspace;
  readonly #hub: HubClient;
  readonly #room: string;

  constructor(workspace: Workspace, hub: HubAddress, room: string) {
    this.#workspace = workspace;
    this.#hub = new HubClient(hub);
    this.#room = room;
  }

  async list(): Promise<ProposalSummary[]> {
    const all = await this.#call<ShownProposal[]>("list", [], AbortSignal.timeout(LIST_MS));
    return all.map(({ diff: _diff, digest: _digest, ...summary }) => summary);
  }

  async show(id: string, isFull?: boolean): Promise<ShownProposal> {
    const shown = await this.#call<ShownProposal>("show", [id, isFull]);
    await this.#noteShown(shown.id, shown.digest);
    return shown;
  }

  /** The hub's own note of what was last shown may be of another member's screen, so a digest is always given. */
  async approve(id: string, { paths, digest, overwrite }: ApproveOptions): Promise<Approval> {
    const seen = digest ?? (await Workspace.engineOf(this.#workspace).records.get<string>(SYNC.shown + id));
    if (seen === undefined) {
      const message = "A room's proposal is approved once it has been shown here.";
      return { ok: false, reason: "moved", message, shown: await this.show(id) };
    }
    const rooted = paths?.map((path) => joinPath(this.#workspace.scope, path));
    const approval = await this.#call<Approval>("approve", [id, { paths: rooted, digest: seen, overwrite }]);
    await this.#noteShown(id, approval.ok ? undefined : approval.shown.digest);
    return approval;
  }

  async reject(id: string): Promise<void> {
    await this.#call("reject", [id]);
    await this.#noteShown(id, undefined);
  }

  async #noteShown(id: string, digest: string | undefined): Promise<void> {
    await Workspace.engineOf(this.#workspace).records.store.write([rowOf(SYNC.shown + id, digest)], { relaxed: true });
  }

  async #call<T>(method: string, args: readonly unknown[], signal?: AbortSignal): Promise<T> {
    const route = `POST /api/workspaces/:workspace/engine/review.${method}`;
    return (await this.#hub.call<{ result: T }>(route, { workspace: this.#room, args }, signal)).result;
  }
}

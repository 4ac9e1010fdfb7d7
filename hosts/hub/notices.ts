// Tells people that a run has ended or waits for them, unless they have muted its conversation.

import { findRun } from "../../worker/agent/conversations.ts";
import type { End } from "../../worker/agent/journal.ts";
import type { RunUpdate } from "../../worker/app/live.ts";
import { CHANNEL, isChannelRun, type Notice } from "../../worker/sync/api.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";
import type { Hub } from "./hub.ts";

const MAX_NOTICES = 100;
const MAX_MUTED = 1000;

export interface Inbox {
  /** Newest first. */
  readonly notices: readonly Notice[];
  readonly muted: readonly string[];
}

const EMPTY: Inbox = { notices: [], muted: [] };
const keyOf = (workspace: string, person: string): string => `notices/${workspace}/${person}`;

export class Notices {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  async of(workspace: string, person: string): Promise<Inbox> {
    return (await this.#hub.table.get<Inbox>(keyOf(workspace, person))) ?? EMPTY;
  }

  markRead(workspace: string, person: string): Promise<void> {
    return this.#change(workspace, person, (inbox) => ({
      ...inbox,
      notices: inbox.notices.map((notice) => ({ ...notice, isRead: true })),
    }));
  }

  mute(workspace: string, person: string, conversation: string, isMuted: boolean): Promise<void> {
    return this.#change(workspace, person, (inbox) => {
      const others = inbox.muted.filter((each) => each !== conversation);
      return { ...inbox, muted: isMuted ? [...others, conversation].slice(-MAX_MUTED) : others };
    });
  }

  /** `seat` is a person, or the channel. */
  hear(id: string, seat: string, workspace: Workspace, { run, from = 0, entries, live }: RunUpdate): void {
    const end = entries.findLast((entry): entry is End => entry.type === "end");
    if (!live?.request && (!end || end.outcome === "stopped")) return;
    const tell = async (): Promise<void> => {
      const isWaiting =
        live?.request || end?.outcome === "asked" || (await workspace.review.list()).some((each) => each.run === run);
      const hasFailed = end?.outcome === "failed" || end?.outcome === "limit";
      const otherwise = isWaiting ? "waits" : "done";
      const state = hasFailed ? "failed" : otherwise;
      const { title } = await findRun(workspace.logs, run).catch(() => ({ title: "" }));
      const mark = live?.request?.id ?? `${from + entries.length}-${Date.now()}`;
      await this.add(id, seat, { id: `${run}-${mark}`, run, title, state, timeMs: Date.now() });
    };
    tell().catch((error: unknown) => this.#hub.warn(error));
  }

  async add(workspace: string, seat: string, notice: Notice): Promise<void> {
    const people = seat === CHANNEL ? ((await this.#hub.rooms.get(workspace))?.members ?? []) : [{ person: seat }];
    const conversation = isChannelRun(notice.run) ? CHANNEL : notice.run;
    for (const { person } of people) {
      const add = ({ notices, muted }: Inbox): Inbox | undefined =>
        muted.includes(conversation) || notices.some(({ id }) => id === notice.id)
          ? undefined
          : { muted, notices: [notice, ...notices].slice(0, MAX_NOTICES) };
      await this.#change(workspace, person, add, notice);
    }
  }

  async #change(
    workspace: string,
    person: string,
    change: (inbox: Inbox) => Inbox | undefined,
    notice?: Notice,
  ): Promise<void> {
    const key = keyOf(workspace, person);
    let changed: Inbox | undefined;
    await this.#hub.table.update<[Inbox]>([key], (inbox = EMPTY) => {
      changed = change(inbox);
      return changed ? { [key]: changed } : {};
    });
    if (changed) this.#hub.events.publish({ workspace, person }, { type: "notice", notice });
  }
}

// One conversation with the agent, kept up to date as it works.

import { useState } from "react";
import type { AttachedFile } from "../../worker/agent/attachments.ts";
import type { Entry } from "../../worker/agent/journal.ts";
import type { GrantScope } from "../../worker/agent/policy/rights.ts";
import type { Live } from "../../worker/app/live.ts";
import { useAnswer, useBothy, useEvents } from "./hooks.ts";
import { newId } from "./ids.ts";

interface Shown {
  readonly journal: readonly Entry[];
  /** Present while it works. */
  readonly live?: Live;
}

export interface Conversation extends Shown {
  readonly error?: Error;
  readonly isMuted: boolean;
  /** Starts a turn, or steers the one under way. */
  send(text: string, attachments?: readonly AttachedFile[]): Promise<void>;
  stop(): Promise<void>;
  /** Answers `live.request`. With no scope, the answer is no. */
  answer(scope?: GrantScope): Promise<void>;
  mute(isMuted: boolean): Promise<void>;
}

/** `run` is any id, such as one from `newId`. The conversation is made by its first message. */
export function useConversation(run: string): Conversation {
  const { engine, device, workspace } = useBothy();
  const { value: read, error } = useAnswer(({ engine }) => engine.runs.read(run), run, ["conversations"]);
  const muted = useAnswer(({ device }) => device.isMuted(workspace, run), run, ["device"]);
  // Updates are laid over the reading that they followed, and a newer reading replaces them.
  const [updated, setUpdated] = useState<Shown & { readonly over: unknown }>();
  useEvents((event) => {
    if (event.type !== "run" || event.run !== run || !read) return;
    const { from, entries, live } = event;
    if (from === undefined) return;
    const update = (journal: readonly Entry[]): typeof updated => ({
      over: read,
      live,
      journal: [...journal.slice(0, from), ...entries],
    });
    const known = (last: typeof updated): readonly Entry[] => (last?.over === read ? last : read).journal;
    // One that was missed leaves a gap, which is filled by reading.
    if (from > known(updated).length) {
      return engine.runs.read(run).then((whole) => setUpdated({ ...whole, over: read }));
    }
    return setUpdated((last) => update(known(last)));
  });
  const { journal = [], live } = (updated?.over === read ? updated : read) ?? {};
  return {
    journal,
    live,
    error,
    isMuted: muted.value ?? false,
    send: (text, attachments) => engine.runs.send(run, { id: newId(), text, attachments }),
    stop: () => engine.runs.stop(run),
    answer: async (scope) => live?.request && engine.runs.answer(run, live.request.id, scope),
    mute: (isMuted) => device.mute(workspace, run, isMuted),
  };
}

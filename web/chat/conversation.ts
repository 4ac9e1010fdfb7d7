// One conversation as the chat shows it: its journal, and whatever is arriving that is not yet in it.

import { startTransition, useEffect, useState } from "react";
import type { Entry } from "../../worker/agent/journal.ts";
import type { EngineEvent } from "../../worker/app/engine.ts";
import type { Live, RunUpdate } from "../../worker/app/live.ts";
import { engine, listen } from "../engine.ts";
import { report, toast } from "../parts/toasts.tsx";

export interface Conversation {
  readonly journal: readonly Entry[];
  /** Absent when it is not working. */
  readonly live?: Live;
}

export const changesConversations = ({ type }: EngineEvent): boolean => type === "conversations";

/** Undefined when the update does not follow from what is known. */
function updated({ journal }: Conversation, { from, entries, live }: RunUpdate): Conversation | undefined {
  if (from === undefined || from > journal.length) return undefined;
  return {
    live,
    journal: from === journal.length && entries.length === 0 ? journal : [...journal.slice(0, from), ...entries],
  };
}

/** Undefined while it loads. The caller is keyed by the run, so this never sees another. */
export function useConversation(run: string): Conversation | undefined {
  const [shown, setShown] = useState<Conversation>();
  useEffect(() => {
    let known: Conversation | undefined;
    let turn = Promise.resolve();
    const follow = (update?: RunUpdate): void => {
      turn = turn
        .then(async () => {
          known = (known && update && updated(known, update)) ?? (await engine.runs.read(run));
          // Drawing a long reply may be broken off for whatever the person does meanwhile.
          if (known.live?.text) startTransition(() => setShown(known));
          else setShown(known);
        })
        .catch(report);
    };
    follow();
    return listen((event) => {
      if (event.type !== "run" || event.run !== run) return;
      for (const notice of event.notices ?? []) toast(notice);
      follow(event);
    });
  }, [run]);
  return shown;
}

// One run as the chat shows it: its journal, and whatever is arriving that is not yet in it.

import { useEffect, useState } from "react";
import type { Entry, ToolCall } from "../../worker/agent/journal.ts";
import type { RunsEvent } from "../../worker/agent/runs.ts";
import { useEngine, useEvents } from "../engine.ts";
import { report } from "../parts/toasts.tsx";

const MAX_LIVE_OUTPUT_CHARACTERS = 20_000;

export interface Live {
  readonly text?: string;
  readonly reasoning?: string;
  /** The call that is running, and what it has printed. */
  readonly call?: ToolCall;
  readonly output?: string;
  readonly status?: string;
}

export interface Conversation {
  readonly journal: readonly Entry[];
  readonly live: Live;
}

function advance({ journal, live }: Conversation, event: RunsEvent): Conversation {
  switch (event.type) {
    case "entry":
      return { journal: [...journal, event.entry], live: {} };
    case "text":
    case "reasoning":
      return { journal, live: { ...live, status: undefined, [event.type]: (live[event.type] ?? "") + event.text } };
    case "call":
      return { journal, live: { call: event.call } };
    case "output":
      return {
        journal,
        live: { ...live, output: ((live.output ?? "") + event.text).slice(-MAX_LIVE_OUTPUT_CHARACTERS) },
      };
    case "retry":
      return { journal, live: { status: `${event.message} Trying again…` } };
    case "progress":
      return { journal, live: { ...live, status: event.message } };
    default:
      return { journal, live };
  }
}

/** Undefined while it loads. The caller is keyed by the run, so this never sees another. */
export function useConversation(run: string): Conversation | undefined {
  const { runs } = useEngine();
  const [conversation, setConversation] = useState<Conversation>();
  useEffect(
    () => void runs.journal(run).then((journal) => setConversation({ journal, live: {} }), report),
    [runs, run],
  );
  useEvents((message) => {
    if (message.type === "run" && message.run === run)
      setConversation((former) => former && advance(former, message.event));
  });
  return conversation;
}

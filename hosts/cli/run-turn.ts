// One turn of a run in a terminal or a pipe, from its task to its diff.

import { changedIn } from "../../worker/agent/journal.ts";
import { type AgentOptions, runAgent } from "../../worker/agent/run.ts";
import type { Keyboard } from "./keyboard.ts";
import { runDisplay } from "./run-display.ts";
import { conclude, putQuestion } from "./run-ending.ts";
import { askOn } from "./run-policy.ts";

/** Resolves to the exit status. */
export async function takeTurn(
  agent: AgentOptions,
  json?: boolean,
  keyboard?: Keyboard,
  isChat = false,
): Promise<number> {
  const canceller = new AbortController();
  const cancel = (): void => canceller.abort();
  process.once("SIGINT", cancel).once("SIGTERM", cancel);
  const show = runDisplay(json ? process.stderr : process.stdout);
  let hasNews = !isChat;
  const end = await runAgent({
    ...agent,
    inbox: keyboard?.inbox,
    askPerson: keyboard && askOn(keyboard),
    signal: canceller.signal,
    onEvent: (event) => {
      if (event.type === "entry") hasNews ||= changedIn([event.entry]).length > 0;
      show(event);
    },
  }).finally(() => process.off("SIGINT", cancel).off("SIGTERM", cancel));
  const task = end.question && !json ? await putQuestion(end.question, keyboard) : undefined;
  if (task) return takeTurn({ ...agent, task, attachments: undefined }, json, keyboard, isChat && !hasNews);
  return conclude(agent.workspace, { run: agent.run, end, json, keyboard, hasNews });
}

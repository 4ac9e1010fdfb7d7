// `bothy run` with no task: a chat, and the few commands that it has of its own.

import { standingRights } from "../../worker/agent/bench.ts";
import { type Entry, journalOf, settingsIn } from "../../worker/agent/journal.ts";
import { isAssistant } from "../../worker/agent/models/providers.ts";
import { policyOf } from "../../worker/agent/policy/table.ts";
import type { AgentOptions } from "../../worker/agent/run.ts";
import { BothyError } from "../../worker/errors.ts";
import { choiceOf } from "./agent-flags.ts";
import { readAttached } from "./attach.ts";
import { EXIT } from "./invocation.ts";
import type { Keyboard } from "./keyboard.ts";
import { notice, oneLine, paint, printFailure } from "./output.ts";
import { printPolicy } from "./run-policy.ts";
import { printRewound, rewindTo } from "./run-rewind.ts";
import { takeTurn } from "./run-turn.ts";

const HELP = `/attach FILE   send a file with your next message
/model NAME    go on with another model
/policy        show what the agent may do
/retry         take back your last message and what it changed, and send it again
/rewind [N]    take back your last message, or all from number N, and what they changed
/exit          leave`;

/** Resolves to the options from then on. With a task in them, a turn follows. */
async function obey(agent: AgentOptions, folder: string, command: string, argument?: string): Promise<AgentOptions> {
  const { workspace, run, attachments = [] } = agent;
  if (command === "attach" && argument)
    return { ...agent, attachments: [...attachments, ...readAttached(folder, [argument])] };
  if (command === "model" && argument) {
    const model = choiceOf({ model: argument });
    // This throws now for a name or a key that would fail the next message.
    if (model && !isAssistant(model)) await agent.connect(model);
    return { ...agent, model, maySwitchProvider: false };
  }
  if (command === "policy") {
    const mode = agent.mode ?? settingsIn(await workspace.logs.read<Entry>(journalOf(run)))?.mode;
    printPolicy(await policyOf(workspace, { run, mode, rights: standingRights(agent) }));
  } else if (command === "rewind" || command === "retry") {
    const rewound = await rewindTo(workspace, run, argument);
    printRewound(rewound);
    if (command === "retry") return { ...agent, task: rewound.task.text, attachments: rewound.task.attachments };
  } else notice(HELP);
  return agent;
}

export async function chat(first: AgentOptions, folder: string, keyboard: Keyboard): Promise<number> {
  const keys = "Type while it works to steer it. Ctrl-C stops it, Ctrl-D leaves, and /help lists more.";
  const partner = first.model ? `, with ${oneLine(first.model.model)}` : "";
  notice(paint("dim", `Run ${first.run}${partner}. ${keys}`, process.stderr));
  let agent = first;
  for (let status: number = EXIT.done; ; notice("")) {
    const typed = keyboard.inbox.shift() ?? (await keyboard.ask("› "));
    if (typed === undefined || /^\/(exit|quit)$/.test(typed)) return status;
    const [, command, argument] = /^\/([a-z]+)(?: +(.+))?$/.exec(typed) ?? [];
    try {
      const next = command ? await obey(agent, folder, command, argument) : { ...agent, task: typed };
      agent = next.task ? { ...next, task: undefined, attachments: undefined } : { ...next, task: undefined };
      if (next.task) status = await takeTurn(next, false, keyboard, true);
    } catch (error) {
      if (!(error instanceof BothyError)) throw error;
      printFailure(error);
    }
  }
}

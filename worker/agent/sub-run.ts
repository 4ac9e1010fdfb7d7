// A run within a run. It has a context of its own, and its parent's model, budget, sandbox and rights, or fewer.

import { z } from "zod";
import type { Workspace } from "../workspace/workspace.ts";
import { handoffOf } from "./handoff.ts";
import { besideRun, changedIn, type RunSettings, subjectOf } from "./journal.ts";
import type { LazyMachine } from "./lazy-machine.ts";
import { goRound, type Loop, type RunEvent } from "./loop.ts";
import { instructionsFor } from "./project.ts";
import { openRunLog } from "./run-log.ts";
import { cutToFit, defineTool, named, type Tool } from "./tool.ts";
import { totalUsage } from "./usage.ts";

const ROLE =
  "Another agent has handed you one part of its task. Nobody can answer a question, and it sees only your last reply.";

/** `parent` has the tools that a sub-run gets, and this is not among them. */
export function delegation(workspace: Workspace, parent: Loop, settings: RunSettings, apart: () => LazyMachine): Tool {
  return defineTool({
    name: "delegate",
    description:
      "Hand a self-contained part of the task to another agent, which has your tools and none of this conversation. " +
      "You get back only its report, which keeps a long search or a routine change out of your context.",
    schema: z.object({
      task: z.string().min(1).describe("All that it needs to know, and what to report"),
      read_only: z.boolean().nullish().describe("Refuse every change that it tries"),
    }),
    execute: async ({ task, read_only }, { receipt, onOutput }) => {
      const mode = read_only ? "read-only" : parent.mode;
      // The call names the journal, so after a crash the sub-run goes on from where it was.
      const name = besideRun(parent.run, receipt.id);
      const log = await openRunLog(workspace.logs, name, () => {});
      const view = await parent.view.delegate(name, mode === "read-only");
      const instructions = parent.redactor.redact(`${await instructionsFor(view, { ...settings, mode })}\n\n${ROLE}`);
      const onEvent = (event: RunEvent): void => {
        if (event.type === "call") onOutput(`${event.call.name} ${subjectOf(event.call).split("\n", 1)[0]}\n`);
        else if (event.type === "retry") parent.onEvent(event);
      };
      if (log.journal.length === 0) await log.record({ type: "task", text: task.toWellFormed(), ...settings, mode });
      // In its parent's sandbox it could install programs, or leave a process whose writes would land as the parent's.
      const own = mode === parent.mode ? undefined : apart();
      const failure = await goRound({
        ...parent,
        ...log,
        mode,
        view,
        machine: own?.get ?? parent.machine,
        instructions,
        onEvent,
        listen: async () => {},
      }).then(
        ({ message }) => message,
        (error: Error) => (parent.signal.aborted ? "The person stopped the run." : error.message),
      );
      own?.close();

      const changed = changedIn(log.journal);
      const report = log.journal.findLast((entry) => entry.type === "reply")?.text ?? "";
      const remark = changed.length > 0 ? `It changed ${named(changed)}.` : "It changed nothing.";
      const text = failure
        ? `It did not finish. ${failure}\n${handoffOf(log.journal)}`
        : `${await cutToFit(report, parent.redactor)}\n[${remark}]`;
      return { text, isError: failure !== undefined, usage: totalUsage(log.journal), changed };
    },
  });
}

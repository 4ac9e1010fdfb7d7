// The agent's tools for an agent that runs elsewhere, such as an MCP client. Its calls together are one run.

import { type BenchOptions, type OpenBench, openBench, reasonFrom } from "./bench.ts";
import { carryOut, describeTool } from "./calls.ts";
import { type Mode, newRunId, subjectOf } from "./journal.ts";
import type { ToolDescription } from "./model.ts";
import { projectSettings } from "./policy/project-settings.ts";
import { environmentsFor, rulesFor } from "./project.ts";
import { redactorFor } from "./secrets.ts";
import type { ToolOutcome } from "./tool.ts";
import { TOOLS } from "./tools/index.ts";

export interface ToolboxOptions extends BenchOptions {
  /** By default, review. */
  readonly mode?: Mode;
  /** The name on receipts. It is asked for at the first call, by when a client has introduced itself. */
  readonly name: () => string;
}

export interface Toolbox {
  readonly run: string;
  readonly instructions: string;
  readonly tools: readonly (ToolDescription & { readonly isReadOnly: boolean })[];
  /** Calls are carried out one at a time, in the order that they were made. */
  call(name: string, input: object, signal: AbortSignal): Promise<ToolOutcome>;
  /** Waits for the calls under way, so cancel those first. */
  close(): Promise<void>;
}

export async function openToolbox(options: ToolboxOptions): Promise<Toolbox> {
  const { workspace, sandbox } = options;
  const run = newRunId();
  const project = (await projectSettings(workspace))?.inForce ?? {};
  const settings = {
    mode: options.mode ?? project.mode ?? "review",
    environments: await environmentsFor(workspace, sandbox?.with, project.with),
  };
  const redactor = await redactorFor((await workspace.view()).peek, run);
  let bench: OpenBench | undefined;
  let latest: Promise<unknown> = Promise.resolve();
  let count = 0;

  const answer = async (name: string, input: object, signal: AbortSignal): Promise<ToolOutcome> => {
    const author = { kind: "agent", name: options.name(), run } as const;
    bench ??= await openBench({ ...options, redactor }, project, settings, author, `Changes by ${author.name}`);
    const call = { id: `call/${++count}`, name, arguments: JSON.stringify(input) };
    // A session can last for days, in which secrets are added.
    await redactor.lookNear();
    const receipt = { id: call.id, reason: reasonFrom(redactor.redact(`${name} ${subjectOf(call)}`)) };
    const outcome = await carryOut({ ...bench, tools: TOOLS, signal, receipt, onOutput: () => {} }, call);
    const { landing } = outcome;
    if (landing?.outcome !== "proposed" || outcome.isError) return outcome;
    // Such an agent has tools of its own, which will not see the change.
    const remark = `The folder stays as it was until the person runs: bothy review approve ${landing.proposal}`;
    return { ...outcome, text: `${outcome.text}\n[${remark}]` };
  };

  return {
    run,
    instructions: rulesFor(settings).join("\n"),
    tools: TOOLS.map((tool) => ({ ...describeTool(tool), isReadOnly: tool.isReadOnly ?? false })),
    call: (name, input, signal) => {
      const outcome = latest.then(() => answer(name, input, signal));
      latest = outcome.catch(() => {});
      return outcome;
    },
    close: async () => {
      latest = latest.then(() => bench?.close());
      await latest;
    },
  };
}

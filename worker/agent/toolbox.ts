// The agent's tools for an agent that runs elsewhere, such as an MCP client. Its calls together are one run.

import { layersFor } from "../environments/catalog.ts";
import { carryOut, describeTool } from "./calls.ts";
import { type Mode, newRunId, subjectOf } from "./journal.ts";
import { lazyMachine } from "./lazy-machine.ts";
import type { ToolDescription } from "./model.ts";
import { detectEnvironments, rulesFor } from "./project.ts";
import type { AgentOptions } from "./run.ts";
import { redactorFor } from "./secrets.ts";
import type { ToolOutcome } from "./tool.ts";
import { TOOLS } from "./tools/index.ts";

const MAX_REASON_CHARACTERS = 500;

export interface ToolboxOptions extends Pick<AgentOptions, "workspace" | "sandboxes" | "sandbox" | "variables"> {
  readonly mode: Mode;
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
  const { workspace, sandboxes, sandbox, variables, mode } = options;
  const run = newRunId();
  const { peek } = await workspace.view();
  const [, ...environments] = layersFor([...(sandbox?.with ?? []), ...(await detectEnvironments(peek))]);
  const machine = lazyMachine(sandboxes, { ...sandbox, with: environments }, run, mode);
  let viewing: ReturnType<typeof workspace.view> | undefined;
  let latest: Promise<unknown> = Promise.resolve();
  let count = 0;

  const answer = async (name: string, input: object, signal: AbortSignal): Promise<ToolOutcome> => {
    const author = { kind: "agent", name: options.name(), run } as const;
    viewing ??= workspace.view({ author, mode, reason: `Changes by ${author.name}` });
    const call = { id: `call/${++count}`, name, arguments: JSON.stringify(input) };
    // A session can last for days, in which secrets are added.
    const redactor = await redactorFor(peek, run);
    const reason = redactor
      .redact(`${name} ${subjectOf(call)}`)
      .slice(0, MAX_REASON_CHARACTERS)
      .toWellFormed();
    const view = await viewing;
    const outcome = await carryOut(
      {
        core: workspace.core,
        tools: TOOLS,
        redactor,
        view,
        signal,
        variables,
        machine: () => machine.get(signal),
        onOutput: () => {},
        receipt: { id: call.id, reason },
      },
      call,
    );
    const { landing } = outcome;
    if (landing?.outcome !== "proposed" || outcome.isError) return outcome;
    // Such an agent has tools of its own, which will not see the change.
    const remark = `The folder stays as it was until the person runs: bothy review approve ${landing.proposal}`;
    return { ...outcome, text: `${outcome.text}\n[${remark}]` };
  };

  return {
    run,
    instructions: rulesFor({ mode, environments }).join("\n"),
    tools: TOOLS.map((tool) => ({ ...describeTool(tool), isReadOnly: tool.isReadOnly ?? false })),
    call: (name, input, signal) => {
      const outcome = latest.then(() => answer(name, input, signal));
      latest = outcome.catch(() => {});
      return outcome;
    },
    close: () => latest.then(machine.close),
  };
}

// Checks one tool call and carries it out. The built-in loop and outside agents both come through here.

import { z } from "zod";
import type { Core } from "../core/core.ts";
import { BothyError } from "../errors.ts";
import type { Machine } from "../sandbox/port.ts";
import { argumentsOf, type ToolCall } from "./journal.ts";
import type { ToolDescription } from "./model.ts";
import { CallRights, type Grantor } from "./policy/rights.ts";
import { landed, type Tool, type ToolContext, type ToolOutcome } from "./tool.ts";

export interface Bench extends Omit<ToolContext, "rights" | "goingOutside" | "machine"> {
  readonly core: Core;
  readonly tools: readonly Tool[];
  readonly grantor: Grantor;
  readonly machine: (signal: AbortSignal) => Promise<Machine>;
}

const STOPPED = "The person stopped the run before this call had ended.";
const UNKNOWN_OUTCOME =
  "The run was interrupted during this call, which may already have had its effect outside the workspace. " +
  "It was not made again: check what it did first.";

export function describeTool(tool: Tool): ToolDescription {
  const { $schema: _, ...parameters } = tool.parameters ?? z.toJSONSchema(tool.schema, { io: "input" });
  return { name: tool.name, description: tool.description, parameters };
}

/** A repeated key, say, could make what a person is shown differ from what runs. */
function strictArguments(core: Core, call: ToolCall): Record<string, unknown> | undefined {
  try {
    if (call.arguments.trim()) core.scanJson(call.arguments);
  } catch (error) {
    throw new Error(
      `The arguments are not a JSON object, so nothing ran. ${(error as Error).message} Make the call again.`,
    );
  }
  return argumentsOf(call);
}

async function execute(bench: Bench, call: ToolCall, ended: AbortSignal): Promise<ToolOutcome> {
  const { core, tools, grantor, redactor, view, signal, receipt, host, mode, variables, onOutput } = bench;
  // An empty change set under this id is the record, written ahead, of an effect that the ledger cannot hold.
  const outside = { ...receipt, id: `${receipt.id}/outside` };
  const earlier = await view.recall(receipt.id);
  if (earlier) return landed(earlier, "This call ran before the run was interrupted. Its output was not kept.");
  if (await view.recall(outside.id)) return { text: UNKNOWN_OUTCOME, isError: true };
  signal.throwIfAborted();
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new Error(`There is no tool named ${call.name}. Use ${tools.map(({ name }) => name).join(", ")}.`);
  const input = strictArguments(core, call);
  if (!input) throw new Error("The arguments are not a JSON object, so nothing ran. Make the call again.");
  if (JSON.stringify(input).includes(redactor.mark)) {
    throw new Error("Nothing ran: that mark stands for a secret, and is not in the file. Edit the text around it.");
  }
  const parsed = tool.schema.safeParse(input);
  if (!parsed.success) throw new Error(`Nothing ran, as the arguments are wrong:\n${z.prettifyError(parsed.error)}`);
  return tool.execute(parsed.data, {
    view,
    signal,
    receipt,
    host,
    mode,
    variables,
    onOutput,
    redactor,
    machine: () => bench.machine(signal),
    rights: new CallRights(grantor, ended),
    goingOutside: async () => void (await view.land([], outside)),
  });
}

/** A tool's failure is an outcome that says what to try next. Its text is fit to send to a model. */
export async function carryOut(bench: Bench, call: ToolCall): Promise<ToolOutcome> {
  const { signal, redactor } = bench;
  const ending = new AbortController();
  const end = (): void => ending.abort(STOPPED);
  signal.addEventListener("abort", end);
  const outcome = await execute(bench, call, ending.signal).catch((error: Error) => {
    const text = error instanceof BothyError ? `${error.message} ${error.hint}` : error.message;
    return { text: signal.aborted ? STOPPED : text, isError: true };
  });
  signal.removeEventListener("abort", end);
  end();
  await redactor.lookFar();
  // Cutting text can split an emoji, and services refuse a request that holds half of one.
  return { ...outcome, text: redactor.redact(outcome.text).toWellFormed() };
}

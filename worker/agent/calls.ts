// Checks one tool call and carries it out. The built-in loop and outside agents both come through here.

import { z } from "zod";
import type { Core } from "../core/core.ts";
import { BothyError } from "../errors.ts";
import { argumentsOf, type ToolCall } from "./journal.ts";
import type { ToolDescription } from "./model.ts";
import type { Redactor } from "./secrets.ts";
import { landed, type Tool, type ToolContext, type ToolOutcome } from "./tool.ts";

export interface Bench extends ToolContext {
  readonly core: Core;
  readonly tools: readonly Tool[];
  readonly redactor: Redactor;
}

const STOPPED = "The person stopped the run before this call was carried out.";

export function describeTool({ name, description, schema }: Tool): ToolDescription {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return { name, description, parameters };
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

async function execute(bench: Bench, call: ToolCall): Promise<ToolOutcome> {
  const { core, tools, redactor, view, signal, machine, variables, onOutput, receipt } = bench;
  const earlier = await view.recall(receipt.id);
  if (earlier) return landed(earlier, "This call ran before the run was interrupted. Its output was not kept.");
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
  return tool.execute(parsed.data, { view, signal, machine, variables, onOutput, receipt });
}

/** Never rejects: a failure is an outcome that says what to try next. Its text is fit to send to a model. */
export async function carryOut(bench: Bench, call: ToolCall): Promise<ToolOutcome> {
  const outcome = await execute(bench, call).catch((error: Error) => {
    const text = error instanceof BothyError ? `${error.message} ${error.hint}` : error.message;
    return { text: bench.signal.aborted ? STOPPED : text, isError: true };
  });
  // Cutting text can split an emoji, and services refuse a request that holds half of one.
  return { ...outcome, text: bench.redactor.redact(outcome.text).toWellFormed() };
}

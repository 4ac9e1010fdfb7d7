// The agent's loop: ask the model, write its reply down, carry out its calls, and go round again.

import { z } from "zod";
import type { Core } from "../core/core.ts";
import { BothyError } from "../errors.ts";
import { type Budget, exhausted } from "./budget.ts";
import { askForSummary, DEFAULT_CONTEXT_TOKENS, isCrowded, sinceSummary } from "./compaction.ts";
import { argumentsOf, type End, type Entry, type Reply, type ToolCall } from "./journal.ts";
import type { Model, ModelEvent, ModelRequest } from "./model.ts";
import type { Redactor } from "./secrets.ts";
import { landed, type Tool, type ToolContext, type ToolOutcome } from "./tool.ts";

const MAX_CUT_REPLIES = 3;
const CUT = "Your reply was cut off by the length limit";

export type RunEvent =
  | ModelEvent
  | { readonly type: "entry"; readonly entry: Entry }
  | { readonly type: "call"; readonly call: ToolCall }
  | { readonly type: "output"; readonly text: string };

export interface Loop extends Pick<ToolContext, "view" | "signal" | "machine" | "variables"> {
  readonly run: string;
  readonly core: Core;
  readonly model: Model;
  readonly tools: readonly Tool[];
  readonly instructions: string;
  readonly budget: Budget;
  readonly redactor: Redactor;
  /** The reason on each receipt. */
  readonly reason: string;
  readonly journal: readonly Entry[];
  /** Adds to the journal, durably. */
  readonly record: (entry: Entry) => Promise<void>;
  /** Journals whatever the person has said since the last round. */
  readonly listen: () => Promise<void>;
  readonly onEvent: (event: RunEvent) => void;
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

async function execute(loop: Loop, call: ToolCall, id: string): Promise<ToolOutcome> {
  const { view, signal, machine, variables, tools, reason, onEvent } = loop;
  const earlier = await view.recall(id);
  if (earlier) return landed(earlier, "This call ran before the run was interrupted. Its output was not kept.");
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new Error(`There is no tool named ${call.name}. Use ${tools.map(({ name }) => name).join(", ")}.`);
  const input = strictArguments(loop.core, call);
  if (!input) throw new Error("The arguments are not a JSON object, so nothing ran. Make the call again.");
  if (JSON.stringify(input).includes(loop.redactor.mark)) {
    throw new Error("Nothing ran: that mark stands for a secret, and is not in the file. Edit the text around it.");
  }
  const parsed = tool.schema.safeParse(input);
  if (!parsed.success) throw new Error(`Nothing ran, as the arguments are wrong:\n${z.prettifyError(parsed.error)}`);
  const onOutput = (text: string): void => onEvent({ type: "output", text });
  return tool.execute(parsed.data, { view, signal, machine, variables, onOutput, receipt: { id, reason } });
}

async function answer(loop: Loop, { isCut }: Reply, call: ToolCall, id: string): Promise<ToolOutcome> {
  const stopped = "The person stopped the run before this call was carried out.";
  if (isCut) return { text: `${CUT}, so none of its calls ran. Make smaller ones.`, isError: true };
  if (loop.signal.aborted) return { text: stopped, isError: true };
  return execute(loop, call, id).catch((error: Error) => {
    const text = error instanceof BothyError ? `${error.message} ${error.hint}` : error.message;
    return { text: loop.signal.aborted ? stopped : text, isError: true };
  });
}

/** Gives a result to each call of the latest reply that lacks one, which after a crash may be any of them. */
export async function answerCalls(loop: Loop): Promise<void> {
  const at = loop.journal.findLastIndex(({ type }) => type === "reply");
  const reply = loop.journal[at];
  if (reply?.type !== "reply") return;
  const answered = loop.journal.slice(at).filter(({ type }) => type === "result").length;
  for (const [index, call] of [...reply.calls.entries()].slice(answered)) {
    loop.onEvent({ type: "call", call });
    // Models reuse their own ids for calls, so a change set is named by its place in the journal.
    const id = `call/${at}/${index}`;
    const { text, isError = false, landing } = await answer(loop, reply, call, id);
    // Cutting text can split an emoji, and services refuse a request that holds half of one.
    await loop.record({
      type: "result",
      call: { id: call.id, name: call.name },
      text: loop.redactor.redact(text).toWellFormed(),
      isError,
      landing,
    });
  }
}

export async function goRound(loop: Loop): Promise<Omit<End, "type">> {
  const { run, model, instructions, journal, signal, onEvent, budget } = loop;
  const tools = loop.tools.map(({ name, description, schema }) => {
    const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: "input" });
    return { name, description, parameters };
  });
  let cutReplies = 0;
  let tokens = 0;
  const startMs = Date.now();
  for (let steps = 0; ; steps++) {
    await answerCalls(loop);
    await loop.listen();
    const last = journal.findLast((entry) => "text" in entry);
    if (last?.type === "reply" && !last.isCut) return { outcome: "done" };
    signal.throwIfAborted();
    if (cutReplies === MAX_CUT_REPLIES) {
      throw new BothyError("model-failed", `The model's reply hit its length limit ${cutReplies} times in a row.`);
    }
    const message = exhausted(budget, { steps, tokens, seconds: (Date.now() - startMs) / 1000 });
    if (message) return { outcome: "limit", message };
    if (last?.type === "reply") await loop.record({ type: "note", text: `${CUT}. Go on from where it ended.` });

    const request = (): ModelRequest => ({ run, instructions, journal: sinceSummary(journal), tools, signal, onEvent });
    if (isCrowded(journal, budget.contextTokens ?? DEFAULT_CONTEXT_TOKENS)) {
      const { text, usage, isCut, calls } = await askForSummary(model, request());
      tokens += usage.inputTokens + usage.outputTokens;
      // Anything less than a whole summary would lose the conversation, so then it is sent whole once more.
      if (text.trim() !== "" && !isCut && calls.length === 0) await loop.record({ type: "summary", text, usage });
    }
    const reply = await model.reply(request());
    signal.throwIfAborted();
    cutReplies = reply.isCut ? cutReplies + 1 : 0;
    tokens += reply.usage.inputTokens + reply.usage.outputTokens;
    await loop.record(reply);
  }
}

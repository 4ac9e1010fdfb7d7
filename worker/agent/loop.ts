// The agent's loop: ask the model, write its reply down, carry out its calls, and go round again.

import { randomHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Meter } from "./budget.ts";
import { type Bench, carryOut, describeTool } from "./calls.ts";
import { askForSummary, DEFAULT_CONTEXT_TOKENS, isCrowded, isOverflow, sinceSummary } from "./compaction.ts";
import { handoffOf } from "./handoff.ts";
import type { End, Entry, Question, Reply, ToolCall } from "./journal.ts";
import type { Model, ModelEvent, ModelRequest } from "./model.ts";
import type { RunLog } from "./run-log.ts";
import type { ToolOutcome } from "./tool.ts";

const MAX_CUT_REPLIES = 3;
const CUT = "Your reply was cut off by the length limit";

export type RunEvent =
  | ModelEvent
  | { readonly type: "entry"; readonly entry: Entry }
  | { readonly type: "call"; readonly call: ToolCall }
  | { readonly type: "output"; readonly text: string };

export interface Loop extends Omit<Bench, "receipt" | "onOutput">, RunLog {
  readonly run: string;
  readonly model: Model;
  readonly attached: ModelRequest["attached"];
  readonly instructions: string;
  readonly meter: Meter;
  /** The reason on each receipt. */
  readonly reason: string;
  /** Journals whatever the person has said since the last round. */
  readonly listen: () => Promise<void>;
  readonly onEvent: (event: RunEvent) => void;
}

async function bytesWritten({ view, meter }: Loop, { landing }: ToolOutcome): Promise<number> {
  if (meter.budget.bytes === undefined || !landing || landing.outcome === "refused") return 0;
  let bytes = 0;
  for (const path of landing.paths) {
    const entry = await view.stat(path);
    if (entry?.kind === "file") bytes += entry.sizeBytes;
  }
  return bytes;
}

/** Gives a result to each call of the latest reply that lacks one, which after a crash may be any of them. */
export async function answerCalls(loop: Loop): Promise<void> {
  const at = loop.journal.findLastIndex(({ type }) => type === "reply");
  const reply = loop.journal[at];
  if (reply?.type !== "reply") return;
  const answered = loop.journal.slice(at).filter(({ type }) => type === "result").length;
  const onOutput = (text: string): void => loop.onEvent({ type: "output", text });
  for (const [index, call] of [...reply.calls.entries()].slice(answered)) {
    loop.onEvent({ type: "call", call });
    const receipt = { id: `call/${reply.id}/${index}`, reason: loop.reason };
    const outcome: ToolOutcome = reply.isCut
      ? { text: `${CUT}, so none of its calls ran. Make smaller ones.`, isError: true }
      : await carryOut({ ...loop, receipt, onOutput }, call);
    await loop.record({
      type: "result",
      call: { id: call.id, name: call.name },
      ...outcome,
      isError: outcome.isError ?? false,
    });
    loop.meter.add("bytes", await bytesWritten(loop, outcome));
  }
}

/** Several questions in one reply are put together, and then have no list of answers. */
function openQuestion(journal: readonly Entry[]): Question | undefined {
  const since = journal.slice(journal.findLastIndex(({ type }) => type === "task" || type === "reply"));
  const questions = since.flatMap((entry) => (entry.type === "result" && entry.question) || []);
  if (questions.length < 2) return questions[0];
  const lines = questions.map(({ text, options }) => (options.length > 0 ? `${text} (${options.join(" / ")})` : text));
  return { text: lines.join("\n"), options: [] };
}

/** Sums the conversation up first if it has grown long, or if the service says that it does not fit. */
async function nextReply(loop: Loop, tools: ModelRequest["tools"]): Promise<Reply> {
  const { run, model, instructions, journal, attached, signal, onEvent, meter } = loop;
  const request = (): ModelRequest => {
    const onWaste: ModelRequest["onWaste"] = (usage) => void meter.spend(usage);
    return { run, instructions, journal: sinceSummary(journal), attached, tools, signal, onEvent, onWaste };
  };
  const sumUp = async (hasOverflowed: boolean): Promise<boolean> => {
    const { text, usage: counted, isCut, calls } = await askForSummary(model, request(), hasOverflowed);
    const usage = meter.spend(counted);
    // Anything less than a whole summary would lose the conversation.
    const isWhole = text.trim() !== "" && !isCut && calls.length === 0;
    if (isWhole) await loop.record({ type: "summary", text, usage });
    return isWhole;
  };
  if (isCrowded(journal, meter.budget.contextTokens ?? DEFAULT_CONTEXT_TOKENS)) await sumUp(false);
  try {
    return await model.reply(request());
  } catch (error) {
    const canShrink = isOverflow(error) && sinceSummary(journal).some(({ type }) => type === "reply");
    if (!canShrink || !(await sumUp(true))) throw error;
    return model.reply(request());
  }
}

export async function goRound(loop: Loop): Promise<Omit<End, "type">> {
  const { journal, signal, meter } = loop;
  const tools = loop.tools.map(describeTool);
  let cutReplies = 0;
  for (;;) {
    await answerCalls(loop);
    await loop.listen();
    const last = journal.findLast((entry) => "text" in entry);
    if (last?.type === "reply" && !last.isCut) return { outcome: "done" };
    const question = openQuestion(journal);
    if (question) return { outcome: "asked", question };
    signal.throwIfAborted();
    if (cutReplies === MAX_CUT_REPLIES) {
      throw new BothyError("model-failed", `The model's reply hit its length limit ${cutReplies} times in a row.`);
    }
    const message = meter.exhausted();
    if (message) return { outcome: "limit", message, handoff: handoffOf(journal) };
    if (last?.type === "reply") await loop.record({ type: "note", text: `${CUT}. Go on from where it ended.` });

    const reply = await nextReply(loop, tools);
    signal.throwIfAborted();
    cutReplies = reply.isCut ? cutReplies + 1 : 0;
    meter.add("steps", 1);
    await loop.record({ ...reply, id: randomHex(6), usage: meter.spend(reply.usage) });
  }
}

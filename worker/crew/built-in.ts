// The built-in agent as a harness. Its conversation is a run in the workspace that it works in.

import { type Entry, journalOf, newRunId, subjectOf } from "../agent/journal.ts";
import { isAssistant } from "../agent/models/providers.ts";
import { type AgentEvent, runAgent } from "../agent/run.ts";
import { totalUsage } from "../agent/usage.ts";
import { BothyError } from "../errors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Context, inWorkspace } from "./context.ts";
import { type Member, signedBy } from "./member-record.ts";
import type { Conversation, Harness, Said } from "./ports.ts";

const MAX_STEPS = 500;

export const hasNoModel = ({ choice: { harness, model } }: Pick<Member, "choice">): boolean =>
  harness === "built-in" && (!model || isAssistant(model));

function transcriptOf(event: AgentEvent): string {
  if (event.type === "text") return event.text;
  if (event.type === "notice") return `${event.message}\n`;
  if (event.type !== "entry" || event.entry.type !== "reply") return "";
  const { text, calls } = event.entry;
  return (text && "\n") + calls.map((call) => `● ${call.name} ${subjectOf(call).split("\n")[0]}\n`).join("");
}

async function converse({ host, roster }: Context, workspace: Workspace, conversation: Conversation): Promise<Said> {
  const { member, turn, place, signal } = conversation;
  const run = member.session ?? newRunId();
  const read = (): Promise<Entry[]> => workspace.logs.read<Entry>(journalOf(run));
  const earlier = await read();
  if (member.session && earlier.length === 0 && turn.mark !== 0) return { isForgotten: true, reply: "" };
  const mark = Math.min(turn.mark ?? earlier.length, earlier.length);
  await conversation.note({ session: run, mark });

  const hasBegun = earlier.slice(mark).some(({ type }) => type === "task");
  const asked = hasNoModel(member) ? turn.request : turn.text;
  const task = hasBegun ? undefined : asked;
  if (!hasBegun && task === undefined) return { reply: "" };
  const inbox: string[] = [];
  const offered = new Set<string>();
  const holds = (entry: Entry, id: string): boolean =>
    entry.type === "task" && entry.text.startsWith(`[Message ${id} `);
  const hearings: Promise<unknown>[] = [];
  conversation.onMessages((waiting) => {
    for (const { id, text } of hasNoModel(member) ? [] : waiting.filter(({ id }) => !offered.has(id))) {
      offered.add(id);
      // It may have been journalled just before a crash.
      if (earlier.some((entry) => holds(entry, id))) hearings.push(conversation.heard(id));
      else inbox.push(text);
    }
  });
  const last = earlier.at(-1);
  const hasEnded = hasBegun && last?.type === "end" && (last.outcome === "done" || last.outcome === "asked");
  const writingMode = place ? "automatic" : "review";
  const end = hasEnded
    ? last
    : await runAgent({
        ...host.agent,
        workspace,
        run,
        task,
        inbox,
        signal,
        role: conversation.role,
        tools: conversation.tools,
        model: member.choice.model,
        mode: member.isReadOnly ? "read-only" : writingMode,
        ownBranch: place?.branch,
        variables: place && signedBy(member.name),
        sandbox: { ...member.sandbox, installed: member.sandbox?.root ? undefined : workspace.installed.choice },
        budget: { steps: MAX_STEPS },
        onEvent: (event) => {
          conversation.show(transcriptOf(event));
          for (const id of offered)
            if (event.type === "entry" && holds(event.entry, id)) hearings.push(conversation.heard(id));
        },
      });
  await Promise.all(hearings);
  signal.throwIfAborted();
  // A message that the assistant cannot follow would fail at every retry, and shut the gate that its builder waits at.
  if (place && hasNoModel(member) && end.code === "model-choice" && turn.request !== member.brief) {
    await roster.notify(member, `It could not follow a message. ${end.message}`);
    return { reply: member.reply ?? "" };
  }
  if (end.outcome !== "done" && end.outcome !== "asked")
    throw new BothyError(end.code ?? "crew-failed", end.message ?? "It stopped before it had finished.");
  const own = (await read()).slice(mark);
  const { inputTokens, outputTokens, cost } = totalUsage(own);
  const question =
    end.question && [end.question.text, ...end.question.options.map((option) => `- ${option}`)].join("\n");
  return {
    reply: own.findLast((entry) => entry.type === "reply")?.text ?? "",
    question,
    tokens: inputTokens + outputTokens,
    cost,
  };
}

export const builtIn =
  (context: Context): Harness =>
  (conversation) =>
    inWorkspace(context, conversation.place, (workspace) => converse(context, workspace, conversation));

// Gives an agent its turns. A message leaves the inbox in the same write that makes it part of one.

import { randomHex } from "../core/bytes.ts";
import { hasNoModel } from "./built-in.ts";
import type { Context } from "./context.ts";
import { harnessOf } from "./harnesses.ts";
import { type Builder, isBuilder, type Member, type Turn } from "./member-record.ts";
import type { Conversation } from "./ports.ts";
import { readGuidance } from "./project.ts";
import { briefOf, roleOf, spoken } from "./prompts.ts";

const MAX_NAMED = 5;
const FRESH_START = "Its conversation could not be found, so it has begun a new one, from its role and its brief.";

export const listed = (paths: readonly string[]): string =>
  paths.slice(0, MAX_NAMED).join(", ") + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "");

/** `change` is stored with it. With no prompt, the turn is the messages that wait. */
export async function giveTurn(
  context: Context,
  { id }: Member,
  prompt?: Pick<Turn, "text" | "request">,
  change: Partial<Builder> = {},
): Promise<void> {
  const { host, roster } = context;
  const isForBuilder = isBuilder(roster.get(id));
  const guidance = isForBuilder || roster.get(id).session ? "" : await readGuidance(host.workspace);
  const mainBefore = isForBuilder ? await host.repository.mainChanges() : undefined;
  const member = roster.get(id);
  // The assistant follows one request at a time.
  const taken = member.inbox.slice(0, hasNoModel(member) ? Number(!prompt) : undefined);
  const text = [guidance, prompt?.text, ...taken.map(spoken)].filter(Boolean).join("\n\n");
  const turn = { id: randomHex(4), text, request: prompt ? prompt.request : taken[0]?.text, mainBefore };
  await roster.change(member, {
    ...change,
    turn,
    inbox: member.inbox.slice(taken.length),
    state: "working",
    message: undefined,
  });
}

async function noticeStrays({ host, roster }: Context, member: Member, before: Turn["mainBefore"]): Promise<void> {
  const now = before ? await host.repository.mainChanges() : {};
  const paths = Object.keys(now).filter((path) => now[path] !== before?.[path]);
  if (paths.length > 0)
    await roster.notify(
      member,
      `Changed in the main checkout while it worked, by it or by someone else: ${listed(paths)}.`,
    );
}

export async function takeTurn(context: Context, member: Member, signal: AbortSignal): Promise<void> {
  const { host, roster, listeners } = context;
  const turn = member.turn as Turn;
  const now = (): Member => roster.get(member.id);
  const conversation: Conversation = {
    member,
    turn,
    signal,
    role: roleOf(member),
    tools: context.toolsFor(member),
    place: isBuilder(member) ? member : undefined,
    note: ({ session = now().session, mark = now().turn?.mark }) =>
      roster.change(member, { session, turn: { ...turn, mark } }),
    show: (text) => host.terminals.write(member.id, text),
    onMessages: (listener) => {
      const tell = (): void => listener(now().inbox.map((message) => ({ id: message.id, text: spoken(message) })));
      listeners.set(member.id, tell);
      tell();
    },
    heard: (id) => roster.change(member, { inbox: now().inbox.filter((message) => message.id !== id) }),
  };
  const said = await harnessOf(
    context,
    member.choice,
  )(conversation).finally(() => {
    listeners.delete(member.id);
    return signal.aborted || noticeStrays(context, member, turn.mainBefore);
  });
  if (said.isForgotten) {
    const lead = "Your earlier conversation was lost. Look at the files to see how far you had got.";
    const text = [lead, await readGuidance(host.workspace), briefOf(member), turn.text].filter(Boolean).join("\n\n");
    host.terminals.write(member.id, `${FRESH_START}\n`);
    await roster.notify(member, FRESH_START);
    await roster.change(member, { session: undefined, turn: { ...turn, id: randomHex(4), text, mark: undefined } });
    return;
  }
  const { tokens, cost } = now();
  const used = { tokens: tokens + (said.tokens ?? 0), cost: said.cost === undefined ? cost : (cost ?? 0) + said.cost };
  // A turn that was left over from before a merge does not stand in for the next phase's prompt.
  const todo = isBuilder(member) &&
    member.todo !== "prompt" && { todo: said.question ? undefined : ("judge" as const) };
  await roster.change(member, { ...used, ...todo, turn: undefined, reply: said.reply, message: said.question });
}

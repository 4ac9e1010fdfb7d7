// Stores a message in an agent's inbox. It is delivered from there, as a turn or in the middle of one.

import { randomHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Author } from "../ledger/change-set.ts";
import { hasNoModel } from "./built-in.ts";
import type { Context } from "./context.ts";
import { choiceOf } from "./harnesses.ts";
import { addressOf, isBuilder, isBusy, type Member } from "./member-record.ts";

const MAX_INBOX = 100;
/** Two agents could otherwise answer each other for ever, at a person's expense. */
const MAX_UNPROMPTED_MESSAGES = 50;

/** An architect that has no model yet, as `main` has at first, takes the one in the settings. */
async function choiceFor(context: Context, member: Member): Promise<Partial<Member>> {
  if (isBuilder(member) || !hasNoModel(member)) return {};
  const choice = choiceOf(context, {}, (await context.host.settings()).architect);
  return hasNoModel({ choice }) ? {} : { choice, session: undefined, turn: undefined };
}

/** With the same `given` id from the same sender, it is stored once. */
export async function post(context: Context, to: Member, text: string, by: Author, given?: string): Promise<void> {
  const { roster, host, listeners, sent } = context;
  const settled = await choiceFor(context, to);
  const member = roster.get(to.id);
  const key = given && `${by.name}/${given}`;
  if (key && member.messageIds?.includes(key)) return;
  const count = by.kind === "agent" ? (sent.get(by.name) ?? 0) + 1 : 0;
  if (count > MAX_UNPROMPTED_MESSAGES)
    throw new BothyError("too-fast", "You have sent many messages with no word from a person. Wait for one.");
  if (member.inbox.length >= MAX_INBOX)
    throw new BothyError("busy", `${addressOf(member)} has ${MAX_INBOX} messages that it has not read.`);
  if (isBuilder(member) && !host.repository.isThere(member))
    throw new BothyError("crew-failed", `${member.name} cannot be written to: its worktree has been removed.`);
  sent.set(by.name, count);
  const message = { id: `m${randomHex(3)}`, from: by.name, isPersons: by.kind === "person", text };
  host.terminals.write(member.id, `\n${by.name}: ${text}\n`);
  await roster.change(member, {
    inbox: [...member.inbox, message],
    messageIds: key ? [...(member.messageIds ?? []), key].slice(-MAX_INBOX) : member.messageIds,
    state: isBusy(member) ? member.state : "queued",
    // What the assistant could not follow, it would only fail at again.
    turn: member.state === "failed" && hasNoModel(member) ? undefined : member.turn,
    ...settled,
  });
  listeners.get(member.id)?.();
}

// A room's public channel, and notices of runs.

import { z } from "zod";
import { type Entry, journalOf } from "../../../worker/agent/journal.ts";
import { isAssistant } from "../../../worker/agent/models/providers.ts";
import { randomHex, toBytes } from "../../../worker/core/bytes.ts";
import { BothyError } from "../../../worker/errors.ts";
import { CHANNEL, type ChannelMessage } from "../../../worker/sync/api.ts";
import { type Module, route } from "../route.ts";
import type { Seat, Served } from "../served.ts";
import * as shape from "../shapes.ts";
import { roomId } from "./rooms.ts";

const LOG = "messages";
const PAGE = 200;
const CONTEXT_MESSAGES = 30;
/** Only at the very start, and not as part of a longer name. */
const SUMMONS = /^\s*@agent(?![\p{L}\p{N}_.@/-]*[A-Za-z0-9_])[\s:,，：]*/iu;

/** It throws for a folder: only a room has a channel. */
function channelOf(served: Served): Promise<Seat> {
  roomId(served);
  return served.seat(CHANNEL);
}

const latest = async (
  { workspace: { logs } }: Seat,
  count: number,
  before?: number,
): Promise<{ from: number; messages: ChannelMessage[] }> => {
  const end = before ?? (await logs.lengthOf(LOG));
  const from = Math.max(0, end - count);
  return { from, messages: await logs.read<ChannelMessage>(LOG, from, end - from) };
};

/** The last run that was summoned, if it is still working or has asked something. */
async function openRun({ workspace }: Seat, earlier: readonly ChannelMessage[]): Promise<string | undefined> {
  const run = earlier.findLast((message) => message.run)?.run;
  const last = run && (await workspace.logs.last<Entry>(journalOf(run)));
  return last && (last.type !== "end" || last.outcome === "asked") ? run : undefined;
}

async function transcript({ workspace }: Seat, messages: readonly ChannelMessage[]): Promise<string> {
  const lines: string[] = [];
  for (const [index, { name, text, run }] of messages.entries()) {
    lines.push(`${name}: ${text}`);
    if (!run || messages.some((later, at) => at > index && later.run === run)) continue;
    const reply = (await workspace.logs.read<Entry>(journalOf(run))).findLast((entry) => entry.type === "reply");
    if (reply?.text) lines.push(`agent: ${reply.text}`);
  }
  return lines.join("\n\n").slice(-100_000).toWellFormed();
}

export const channelRoutes: Module = (hub) => [
  route(
    "GET /api/workspaces/:workspace/channel",
    {
      about: "Give the latest messages, or those before one",
      needs: "viewer",
      input: { before: z.coerce.number().int().min(0).optional() },
    },
    async ({ before }, { served }) => latest(await channelOf(served), PAGE, before),
  ),

  route(
    "POST /api/workspaces/:workspace/channel",
    {
      about: "Post a message, once for each id. A leading @agent from an editor summons the agent",
      needs: "viewer",
      input: { id: shape.id, text: shape.text(20_000).regex(/\S/) },
    },
    async ({ id, text }, { served, author, caller, role }) => {
      const seat = await channelOf(served);
      const task = SUMMONS.test(text) ? text.replace(SUMMONS, "") : undefined;
      if (task === "") throw new BothyError("bad-request", "Say what the agent should do after @agent.");
      if (task && role === "viewer") throw new BothyError("not-allowed", "A viewer may not summon the agent.");
      for (;;) {
        const { from, messages } = await latest(seat, PAGE);
        const posted = messages.find((each) => each.id === id && each.name === author.name);
        const going = task && (await openRun(seat, messages));
        const run = task && (going || `${CHANNEL}-${randomHex(6)}`);
        const message = posted ?? { id, name: author.name, timeMs: Date.now(), text, run };
        const length = from + messages.length;
        if (!posted && (await seat.workspace.logs.appendAt(LOG, length, message)) !== length) continue;
        if (!posted) hub.events.publish({ workspace: served.id }, { type: "channel", isNew: true });
        // A repeat matters only if the hub died between the message and its job.
        if (!task || !message.run || (posted && (await seat.workspace.logs.lengthOf(journalOf(message.run))) > 0))
          return message;
        const isNew =
          !going && messages.length > 0 && !isAssistant((await seat.engine.runs.choices(message.run)).model);
        const earlier = isNew && {
          name: "Earlier in the channel.txt",
          bytes: toBytes(await transcript(seat, messages.slice(-CONTEXT_MESSAGES))),
        };
        const sent = { id, text: task, attachments: earlier ? [earlier] : undefined };
        await hub.jobs.add(served, { seat: CHANNEL, by: caller.person, run: message.run, message: sent });
        return message;
      }
    },
  ),

  route(
    "GET /api/workspaces/:workspace/notices",
    { about: "List the caller's notices", needs: "viewer" },
    (_, { served, caller }) => hub.notices.of(served.id, caller.person),
  ),

  route(
    "POST /api/workspaces/:workspace/notices/read",
    { about: "Mark them all as read", needs: "viewer" },
    (_, { served, caller }) => hub.notices.markRead(served.id, caller.person),
  ),

  route(
    "POST /api/workspaces/:workspace/notices/mute",
    {
      about: "Mute a conversation, or `channel`",
      needs: "viewer",
      input: { conversation: shape.id, isMuted: z.boolean() },
    },
    ({ conversation, isMuted }, { served, caller }) =>
      hub.notices.mute(served.id, caller.person, conversation, isMuted),
  ),
];

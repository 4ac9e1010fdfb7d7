// Runs the turns of conversations in this engine. A claim makes sure that only one engine runs each.

import { besideRun, type Entry, journalOf } from "../agent/journal.ts";
import type { Model } from "../agent/model.ts";
import { connectModel } from "../agent/models/connect.ts";
import { endpointOf, type ModelChoice } from "../agent/models/providers.ts";
import { localRuns, type Runs, type RunsEvent } from "../agent/runs.ts";
import { BothyError } from "../errors.ts";
import { choicesOf, claimOf, type Errand, type Message } from "./conversations.ts";
import { type Live, LiveRun } from "./live.ts";
import type { Context } from "./local-engine.ts";
import { mentionedIn } from "./mentions.ts";
import { readSettings } from "./settings.ts";

export interface Turns extends Omit<Runs, "send"> {
  /** False, having done nothing, when a turn is under way here or elsewhere. */
  send(run: string, message?: Message): Promise<boolean>;
  carryOut(errand: Errand): Promise<void>;
}

interface Turn {
  readonly runs: Runs;
  readonly live: LiveRun;
  /** The ids of the messages that it has been given. */
  readonly heard: Set<string>;
  readonly begun: Promise<void>;
}

/** Written just before a message is journalled, with the length that the journal then had. */
interface Posting {
  readonly id: string;
  readonly index: number;
}

async function connect({ keys }: Context, choice: ModelChoice): Promise<Model> {
  const endpoint = endpointOf(choice);
  if (endpoint.provider?.keyVariable && !(await keys.has(endpoint))) {
    throw new BothyError("model-key", `${endpoint.provider.label} needs a key, and none is stored on this device.`);
  }
  return connectModel(endpoint, await keys.fetchFor(endpoint));
}

function wasPosted(id: string, postings: readonly Posting[], journal: readonly Entry[]): boolean {
  const at = postings.findLastIndex((posting) => posting.id === id);
  return at >= 0 && journal.slice(postings[at]?.index, postings[at + 1]?.index).some(({ type }) => type === "task");
}

export function localTurns(context: Context, onLive: (run: string, live: Live | undefined) => void): Turns {
  const { workspace, announce } = context;
  const { logs } = workspace;
  const turns = new Map<string, Turn>();
  const runsFor = (run: string, hear: (event: RunsEvent) => void = () => {}): Runs => {
    const optionsNow: Parameters<typeof localRuns>[1] = async () => ({
      ...context,
      ...(await choicesOf(context, run)),
      mcpServers: (await readSettings(context)).mcpServers,
      sandbox: { installed: workspace.installed.choice },
      connect: context.connect ?? ((choice) => connect(context, choice)),
    });
    return localRuns(workspace, optionsNow, (_, event) => hear(event));
  };

  /** Resolves once the turn has written to its journal, or has ended without. */
  const take = async (
    run: string,
    work: (runs: Runs, journal: readonly Entry[]) => Promise<void>,
    id = "",
  ): Promise<boolean> => {
    const release = await context.claim(claimOf(run));
    if (!release) return false;
    const journal = await logs
      .read<Entry>(journalOf(run))
      .catch((error) => release().then(() => Promise.reject(error)));
    const live = new LiveRun(run, journal.length, (update) => {
      onLive(run, update.live);
      announce(update);
    });
    let begin: (() => void) | undefined;
    const wrote = new Promise<void>((resolve) => {
      begin = resolve;
    });
    const runs = runsFor(run, (event) => {
      live.hear(event);
      const isTask = event.type === "entry" && event.entry.type === "task";
      if (!isTask && event.type !== "grant-request" && event.type !== "grant-answered") return;
      live.flush();
      announce({ type: "conversations" });
      if (isTask) begin?.();
    });
    live.flush();
    announce({ type: "conversations" });
    let hasBegun = false;
    const ended = work(runs, journal)
      .catch((error: Error) =>
        hasBegun ? live.hear({ type: "notice", message: error.message }) : Promise.reject(error),
      )
      .finally(async () => {
        turns.delete(run);
        live.flush(true);
        await release();
        announce({ type: "conversations" });
      });
    const begun = Promise.race([wrote, ended]);
    turns.set(run, { runs, live, heard: new Set([id]), begun });
    await begun;
    hasBegun = true;
    return true;
  };

  const post = async (
    run: string,
    runs: Runs,
    journal: readonly Entry[],
    { id, text, attachments = [] }: Message,
  ): Promise<void> => {
    const log = besideRun(run, "postings");
    if (wasPosted(id, await logs.read<Posting>(log), journal)) return;
    const files = [...attachments, ...(await mentionedIn(await workspace.view(), text))];
    await logs.append(log, { id, index: journal.length });
    await runs.send(run, text, files.length > 0 ? files : undefined);
  };

  const steer = async (run: string, turn: Turn, message: Message): Promise<void> => {
    if (turn.heard.has(message.id)) return;
    turn.heard.add(message.id);
    await turn.begun.catch(() => {});
    if (turns.get(run) !== turn) return void (await send(run, message));
    turn.live.queue(message.text);
    // How the turn ends is told to whoever began it.
    turn.runs.send(run, message.text).catch(() => {});
  };

  const send: Turns["send"] = async (run, message) => {
    const isTaken = await take(
      run,
      (runs, journal) => (message ? post(run, runs, journal, message) : runs.send(run)),
      message?.id,
    );
    if (!isTaken && message?.attachments?.length)
      throw new BothyError("busy", "Files can be attached once the run has ended.");
    return isTaken;
  };

  return {
    ...runsFor(""),
    policy: (run) => runsFor(run ?? "").policy(run),
    send,
    resend: async (run, index, text) => {
      if (!(await take(run, (runs) => runs.resend(run, index, text))))
        throw new BothyError("busy", "The conversation is still working.");
    },
    carryOut: async (errand) => {
      if (errand.to === "report") {
        for (const { live } of turns.values()) live.flush();
        if (turns.size > 0) announce({ type: "conversations" });
        return;
      }
      const { run } = errand;
      const turn = turns.get(run);
      if (!turn) return;
      if (errand.to === "steer") await steer(run, turn, errand.message);
      else if (errand.to === "answer") await turn.runs.answer(run, errand.request, errand.scope);
      else {
        await turn.runs.stop(run);
        // It may not have got as far as anything that can be stopped.
        turn.begun.then(() => turn.runs.stop(run)).catch(() => {});
      }
    },
  };
}

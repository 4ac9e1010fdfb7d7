// Conversations as screens see them, whichever tab is running one. The engine that runs a turn is in turns.ts.

import type { AttachedFile } from "../agent/attachments.ts";
import {
  besideRun,
  type Entry,
  journalOf,
  type Mode,
  type Question,
  type RunSummary,
  settingsIn,
} from "../agent/journal.ts";
import { ASSISTANT, endpointOf, isAssistant, type ModelChoice } from "../agent/models/providers.ts";
import type { GrantRequest, GrantScope } from "../agent/policy/rights.ts";
import type { Runs } from "../agent/runs.ts";
import type { Live } from "./live.ts";
import type { Context } from "./local-engine.ts";
import { onDemand } from "./on-demand.ts";
import { readSettings } from "./settings.ts";
import type { Turns } from "./turns.ts";

export interface Choices {
  readonly model: ModelChoice;
  readonly mode: Mode;
}

export interface Message {
  /** A message is posted once, however often it is sent with this id. */
  readonly id: string;
  readonly text: string;
  readonly attachments?: readonly AttachedFile[];
}

export type Waiting = Pick<RunSummary, "id" | "title" | "time"> &
  ({ readonly question: Question } | { readonly request: GrantRequest });

export interface AppConversations
  extends Pick<Runs, "list" | "rename" | "export" | "remove" | "attachment" | "policy" | "grant" | "revoke" | "trust"> {
  read(run: string): Promise<{ journal: Entry[]; live?: Live }>;
  /** What its next turn will use: its own choices, else the defaults. */
  choices(run: string): Promise<Choices>;
  choose(run: string, choices: Choices): Promise<void>;
  /** Starts a turn, or steers the one under way. With no message it goes on. These resolve once the turn has begun. */
  send(run: string, message?: Message): Promise<void>;
  /** Takes back the task at this place in the journal, with all that it did, and sends it again, or `text` instead. */
  resend(run: string, index: number, text?: string): Promise<void>;
  stop(run: string): Promise<void>;
  /** With no scope, the answer is no. */
  answer(run: string, request: string, scope?: GrantScope): Promise<void>;
  working(): Promise<string[]>;
  questions(): Promise<Waiting[]>;
}

/** What one engine asks of whichever is running a turn. */
export type Errand =
  | { readonly to: "report" }
  | { readonly to: "stop"; readonly run: string }
  | { readonly to: "steer"; readonly run: string; readonly message: Message }
  | { readonly to: "answer"; readonly run: string; readonly request: string; readonly scope?: GrantScope };

export const claimOf = (run: string): string => `run/${run}`;

export async function choicesOf(context: Context, run: string): Promise<Choices> {
  const { logs } = context.workspace;
  const own =
    (await logs.read<Choices>(besideRun(run, "choices"))).at(-1) ?? settingsIn(await logs.read<Entry>(journalOf(run)));
  if (own) return { model: own.model, mode: own.mode };
  const { models, defaultModel = "", mode } = await readSettings(context);
  return { model: (Object.hasOwn(models, defaultModel) && models[defaultModel]) || ASSISTANT, mode };
}

export function appConversations(context: Context): AppConversations {
  const { workspace, peers, emit, announce } = context;
  const { logs } = workspace;
  const lives = new Map<string, Live>();
  let hasTurns = false;
  const note = (run: string, live: Live | undefined): void => void (live ? lives.set(run, live) : lives.delete(run));
  const turns = onDemand<Turns>(async () => {
    hasTurns = true;
    return (await import("./turns.ts")).localTurns(context, note);
  });
  const carryOut = async (errand: Errand): Promise<void> => void (hasTurns && (await turns.carryOut(errand)));
  const ask = (errand: Errand): Promise<void> => {
    peers.channel.post({ errand });
    return carryOut(errand);
  };
  const changing = (work: Promise<void>): Promise<void> => work.finally(() => announce({ type: "conversations" }));
  const halt = (run: string): Promise<void> => ask({ to: "stop", run }).then(() => peers.whenFree(claimOf(run)));

  /** A tab that is closed in the middle of a turn says nothing more, but its claim ends. */
  const outlive = async (run: string): Promise<void> => {
    await peers.whenFree(claimOf(run));
    if (!lives.delete(run)) return;
    emit({ type: "run", run, entries: [] });
    emit({ type: "conversations" });
  };
  peers.channel.listen((message) => {
    if ("errand" in message) return void carryOut(message.errand);
    if (message.event.type !== "run") return;
    const { run, live } = message.event;
    if (live && !lives.has(run)) outlive(run);
    note(run, live);
  });
  peers.channel.post({ errand: { to: "report" } });

  const list: Runs["list"] = async (words) =>
    (await logs.names(journalOf(""))).length > 0
      ? (await import("../agent/conversations.ts")).listRuns(logs, words)
      : [];

  return {
    list,
    read: async (run) => ({ journal: await logs.read<Entry>(journalOf(run)), live: lives.get(run) }),
    choices: (run) => choicesOf(context, run),
    choose: async (run, { model, mode }) => {
      if (!isAssistant(model)) endpointOf(model);
      await changing(logs.append(besideRun(run, "choices"), JSON.parse(JSON.stringify({ model, mode }))));
    },
    send: async (run, message) => {
      if (!(await turns.send(run, message)) && message) await ask({ to: "steer", run, message });
    },
    resend: (run, index, text) => halt(run).then(() => turns.resend(run, index, text)),
    stop: (run) => ask({ to: "stop", run }),
    answer: (run, request, scope) => ask({ to: "answer", run, request, scope }),
    working: async () => [...lives.keys()],
    questions: async () => {
      const waitingIn = async (summary: RunSummary): Promise<Waiting[]> => {
        const request = lives.get(summary.id)?.request;
        if (lives.has(summary.id)) return request ? [{ ...summary, request }] : [];
        const last = await logs.last<Entry>(journalOf(summary.id));
        return last?.type === "end" && last.question ? [{ ...summary, question: last.question }] : [];
      };
      return (await Promise.all((await list()).map(waitingIn))).flat();
    },
    rename: (run, title) => changing(turns.rename(run, title)),
    remove: async (run) => {
      await changing(halt(run).then(() => turns.remove(run)));
      announce({ type: "run", run, entries: [] });
    },
    export: turns.export,
    attachment: turns.attachment,
    policy: turns.policy,
    grant: (run, right) => changing(turns.grant(run, right)),
    revoke: (run, right) => changing(turns.revoke(run, right)),
    trust: (digest) => changing(turns.trust(digest)),
  };
}

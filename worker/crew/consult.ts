// Has several reviewers read a builder's spec, plan or diff at once, each in a conversation of its own that can only
// read.

import { randomHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { HarnessChoice, Review } from "./api.ts";
import { hasNoModel } from "./built-in.ts";
import type { Context } from "./context.ts";
import { choiceOf, harnessOf } from "./harnesses.ts";
import type { Builder, Member } from "./member-record.ts";
import { readGuidance } from "./project.ts";
import { named, REVIEWER_ROLE, reviewPrompt, type Subject } from "./prompts.ts";
import { DOCUMENTS } from "./protocols.ts";
import { patchOf } from "./tools.ts";

const TIMEOUT_MS = 20 * 60_000;
const MAX_SHOWN_CHARACTERS = 150_000;
const MAX_KEPT_CHARACTERS = 8000;

/** It counts only on a line of its own, so quoting the question gives none. The last one stands. */
export function verdictIn(text: string): Review["verdict"] {
  const lines = [
    ...text.matchAll(/^[\s*_#`-]*(?:(?:final )?verdict[\s*_`:]*)?(APPROVE|REQUEST[_ ]CHANGES|COMMENT)[\s*_`.]*$/gim),
  ];
  return lines.at(-1)?.[1]?.toUpperCase().replace(" ", "_") as Review["verdict"];
}

export interface Consultation {
  readonly subject: Subject;
  readonly commit: string;
  readonly document?: string;
  /** Only this step of the plan has been done. */
  readonly step?: string;
  readonly reviewers?: readonly HarnessChoice[];
}

async function contentOf(
  { host: { repository } }: Context,
  builder: Builder,
  { subject, commit, document }: Consultation,
): Promise<string> {
  if (subject === "diff")
    return patchOf(
      await repository.changes(builder.merged?.from ?? (await repository.mergeBase(builder, commit)), commit),
    );
  const path = document ?? named(DOCUMENTS[subject], builder);
  const file = await repository.fileAt(commit, path);
  if (!file) throw new BothyError("no-file", `${builder.name} has not written ${path}.`);
  return file.text;
}

async function review(
  context: Context,
  builder: Builder,
  choice: Member["choice"],
  text: string,
  signal: AbortSignal,
): Promise<Review> {
  const { roster, host } = context;
  const reviewer = [choice.harness !== "built-in" && choice.harness, choice.model?.model].filter(Boolean).join(" ");
  const id = `${builder.id}.review-${randomHex(3)}`;
  const nothing = async (): Promise<void> => {};
  // A reviewer never outlives its hub, and has no credential.
  const ender = new AbortController();
  const stop = (): void => ender.abort(new Error("It did not finish."));
  const timer = setTimeout(stop, TIMEOUT_MS);
  signal.addEventListener("abort", stop);
  try {
    const member = { ...builder, id, choice, isReadOnly: true, session: undefined, secret: "" };
    const quiet = { note: nothing, heard: nothing, show: nothing, onMessages: nothing };
    const said = await harnessOf(
      context,
      choice,
    )({ ...quiet, member, place: builder, turn: { id, text }, role: REVIEWER_ROLE, tools: [], signal: ender.signal });
    const { tokens, cost } = roster.get(builder.id);
    await roster.change(builder, {
      tokens: tokens + (said.tokens ?? 0),
      cost: said.cost === undefined ? cost : (cost ?? 0) + said.cost,
    });
    return { reviewer, verdict: verdictIn(said.reply), text: said.reply.slice(0, MAX_KEPT_CHARACTERS).toWellFormed() };
  } catch (error) {
    signal.throwIfAborted();
    return { reviewer, text: (error as Error).message };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
    await host.terminals.end(id, true);
  }
}

/** With no reviewers in the settings, the builder's own harness and model read it afresh. */
export async function consult(
  context: Context,
  builder: Builder,
  asked: Consultation,
  signal: AbortSignal,
): Promise<Review[]> {
  const { host } = context;
  const own = builder.choice.harness === "custom" ? [] : [builder.choice];
  const choices = (asked.reviewers ?? (await host.settings()).reviewers ?? own).map((each) => choiceOf(context, each));
  const whole = await contentOf(context, builder, asked);
  const cut = whole.length > MAX_SHOWN_CHARACTERS ? "\n[The rest was cut. Read the files themselves.]" : "";
  const scope = asked.step
    ? `. The plan has been carried out as far as "${asked.step}", so do not ask for later steps`
    : "";
  const content = whole.slice(0, MAX_SHOWN_CHARACTERS).toWellFormed() + cut;
  const text = reviewPrompt(builder, asked.subject, scope, content, await readGuidance(host.workspace));
  return Promise.all(
    choices.filter((choice) => !hasNoModel({ choice })).map((choice) => review(context, builder, choice, text, signal)),
  );
}

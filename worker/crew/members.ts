// Adding architects and builders, and removing them without losing their work.

import { randomHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Issue } from "../forges/forge.ts";
import type { Author } from "../ledger/change-set.ts";
import type { Receipt } from "../workspace/receipts.ts";
import type { SpawnRequest } from "./api.ts";
import { type Context, decide, inWorkspace } from "./context.ts";
import { elementOf } from "./gates.ts";
import { checkReady, choiceOf } from "./harnesses.ts";
import { type Builder, isBuilder, MAIN, type Member } from "./member-record.ts";
import { readProtocol } from "./project.ts";

const MAX_MEMBERS = 500;
const MAX_TITLE_CHARACTERS = 72;
const MAX_RECEIPTS = 10_000;

export function newMember(name: string, brief: string, choice: Member["choice"], isReadOnly = false): Member {
  const own = { id: `${name}.${randomHex(3)}`, secret: randomHex(16), timeMs: Date.now() };
  return { ...own, name, brief, choice, isReadOnly, state: "idle", inbox: [], notices: [], tokens: 0 };
}

function isTaken({ roster }: Context, name: string, isForBuilder: boolean): boolean {
  return roster.all.some(
    (member) => isBuilder(member) === isForBuilder && member.name.toLowerCase() === name.toLowerCase(),
  );
}

function checkRoom(context: Context, name: string, isForBuilder: boolean): void {
  if (isTaken(context, name, isForBuilder))
    throw new BothyError(
      "name-taken",
      `There is already ${isForBuilder ? "a builder" : "an architect"} called ${name}.`,
    );
  if (context.roster.all.length >= MAX_MEMBERS)
    throw new BothyError("too-large", "A crew has at most 500 agents. Clean some up.");
}

function freeName(context: Context, title: string, issue: Issue | undefined): string {
  const words = `${issue?.id ?? ""} ${title}`.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const stem = words
    .slice(0, 4)
    .join("-")
    .slice(0, 32)
    .replace(/^(architect)?$/, "builder");
  let name = stem;
  for (let number = 2; isTaken(context, name, true); number++) name = `${stem}-${number}`;
  return name;
}

function briefFrom(issue: Issue | undefined, task: string | undefined): string {
  const comments = issue?.comments?.map(({ author, body }) => `${author} commented:\n${body}`) ?? [];
  return [issue && `Issue ${issue.id}: ${issue.title}`, issue?.body, ...comments, task].filter(Boolean).join("\n\n");
}

/** `parent` is the agent that asks, whose limits the builder inherits. */
export async function spawn(
  context: Context,
  request: SpawnRequest,
  issue: Issue | undefined,
  by: Author,
  parent?: Member,
): Promise<Builder> {
  const { host, roster } = context;
  if (!issue && !request.task) throw new BothyError("usage", "Give an issue, or a task.");
  const settings = await host.settings();
  const isFault = issue?.labels.some((label) => /\bbug\b/i.test(label));
  const protocol = request.protocol ?? settings.protocol ?? (isFault ? "bugfix" : "air");
  const phases = (await readProtocol(host.workspace, protocol)).phases.map(({ name }) => name);
  const architect = parent ?? roster.find(`architect:${request.architect ?? MAIN}`);
  const choice = choiceOf(
    context,
    request,
    settings.builder,
    parent?.choice.harness === "built-in" ? parent.choice : undefined,
  );
  await checkReady(context, choice);

  const title = [...((issue?.title ?? request.task ?? "").trim().split("\n")[0] as string)]
    .slice(0, MAX_TITLE_CHARACTERS)
    .join("");
  const name = request.name ?? freeName(context, title, issue);
  checkRoom(context, name, true);
  const member = newMember(name, briefFrom(issue, request.task), choice, request.isReadOnly || parent?.isReadOnly);
  const area = request.area ?? issue?.labels.map((label) => /^area\s*[:/]+\s*(.+)/i.exec(label)?.[1]).find(Boolean);
  const builder: Builder = {
    ...member,
    ...(await host.repository.addWorktree(member.id, name)),
    title,
    issue: issue?.id,
    area,
    architect: architect.name,
    protocol,
    phases,
    phase: phases[0] as string,
    state: "queued",
    todo: "set-up",
    step: 0,
    round: 0,
    starts: {},
    approvals: [],
    reviews: [],
    sandbox: { with: request.with, root: request.root },
  };
  await decide(host.workspace, elementOf(builder, "task"), title, by, `Start the builder ${name}: ${title}`);
  return roster.put(builder);
}

export async function addArchitect(
  context: Context,
  request: SpawnRequest & { name: string; brief: string },
  parent?: Member,
): Promise<Member> {
  if (parent && parent.name !== MAIN) throw new BothyError("not-allowed", "Only main and people add architects.");
  checkRoom(context, request.name, false);
  const choice = choiceOf(context, request, (await context.host.settings()).architect, parent?.choice);
  await checkReady(context, choice);
  return context.roster.put(newMember(request.name, request.brief, choice, request.isReadOnly || parent?.isReadOnly));
}

const receiptsLog = (name: string): string => `crew/receipts/${name.toLowerCase()}`;

/** Newest first. Without a builder, those of the last one that had the name. */
export async function receiptsOf(context: Context, name: string, builder?: Builder): Promise<Receipt[]> {
  if (builder && context.host.repository.isThere(builder))
    return inWorkspace(context, builder, (workspace) => workspace.log({ limit: MAX_RECEIPTS }));
  const kept = await context.host.workspace.logs.last<Receipt[]>(receiptsLog(name));
  if (kept || builder) return kept ?? [];
  throw new BothyError("no-agent", `No builder here has been called ${name}.`);
}

async function checkNothingLost(context: Context, builder: Builder): Promise<void> {
  const { leftOut } = await context.host.repository.snapshot(builder);
  const held = await inWorkspace(context, builder, (workspace) => workspace.review.list());
  const lost = [...leftOut, ...held.flatMap(({ changes }) => changes.map(({ path }) => path))];
  if (lost.length > 0)
    throw new BothyError(
      "crew-failed",
      `${builder.name} has secret files, inner repositories or unapproved changes that no ref can hold: ` +
        `${lost.join(", ")}. Add --force to lose them.`,
    );
}

export async function cleanUp(
  context: Context,
  member: Member,
  by: Author,
  force = false,
): Promise<{ savedAs?: string }> {
  const { host, roster } = context;
  if (
    !isBuilder(member) &&
    (member.name === MAIN || roster.builders.some(({ architect }) => architect === member.name))
  )
    throw new BothyError(
      "not-allowed",
      member.name === MAIN ? "main always exists." : `${member.name} still has builders.`,
    );
  await host.terminals.end(member.id);
  let savedAs: string | undefined;
  if (isBuilder(member)) {
    if (host.repository.isThere(member)) {
      if (!force) await checkNothingLost(context, member);
      await host.workspace.logs.append(receiptsLog(member.name), await receiptsOf(context, member.name, member));
    }
    savedAs = await host.repository.removeWorktree(member, member.id, member.merged?.commit);
    await decide(
      host.workspace,
      elementOf(member, "end"),
      { savedAs: savedAs ?? null },
      by,
      `Clean up ${member.name}${savedAs ? `, saving its work as ${savedAs}` : ""}`,
    );
  }
  await host.terminals.end(member.id, true);
  await roster.remove(member);
  return { savedAs };
}

// Other makers' agent programs as harnesses. They run on the host, outside the sandbox.

import { accessSync, constants, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { addressOf } from "../../../worker/crew/member-record.ts";
import { type Conversation, type CrewHost, DETACH, type Said } from "../../../worker/crew/ports.ts";
import { BothyError } from "../../../worker/errors.ts";
import { bothyHome } from "../home.ts";
import { isWindows } from "../windows.ts";
import { DIALECTS, type Dialect, type Heard } from "./dialects.ts";
import { agentEnvironment } from "./environment.ts";
import type { Bounds } from "./guard.ts";
import { type Kept, POLL_MS, quoted, readFrom, script } from "./kept.ts";
import { shareOf } from "./running-totals.ts";
import type { HostTerminals } from "./terminals.ts";

const AGAIN = "You were interrupted. This is what you had been asked, and you may have done some of it:";
const MAX_TYPED_CHARACTERS = 500;
const LIVENESS_POLLS = 40;

export interface Surroundings {
  readonly main: string;
  /** The hub's name for the main checkout. */
  readonly workspace: string;
  readonly terminals: HostTerminals;
}

export function findProgram(name: string): string | undefined {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  return paths.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

function fileFor(
  { terminals }: Surroundings,
  { member }: Conversation,
  name: string,
  text: string,
  mode = 0o600,
): string {
  const path = terminals.path(member.id, name);
  writeFileSync(path, text, { mode });
  return path;
}

/** A `bothy` on its PATH acts as this agent. */
function environmentOf(around: Surroundings, conversation: Conversation): NodeJS.ProcessEnv {
  const { member, place } = conversation;
  const command = fileFor(
    around,
    conversation,
    "bothy",
    `#!/bin/sh\nexec ${quoted(process.execPath)} ${quoted(script("bothy"))} "$@"\n`,
    0o700,
  );
  return {
    ...agentEnvironment(`${addressOf(member)} ${around.workspace} ${member.secret}`),
    PATH: dirname(command) + delimiter + process.env.PATH,
    PWD: place?.worktree ?? around.main,
  };
}

/** Resolves to its exit status, or to undefined once `look` says that there is no need to wait. */
async function follow(program: Kept, signal: AbortSignal, look: () => Promise<boolean>): Promise<number | undefined> {
  for (let polls = 0; !signal.aborted; polls++) {
    const isGone = polls % LIVENESS_POLLS === 0 && !(await program.isRunning());
    const { exitCode } = program;
    if (await look()) return undefined;
    if (isGone || exitCode !== undefined) return exitCode ?? 128;
    await sleep(POLL_MS);
  }
  if (signal.reason !== DETACH) await program.end();
  throw signal.reason;
}

/** It was started for this turn, and has either finished or is still at it. After a reboot it is neither. */
const hasBegun = async (program: Kept, { turn }: Conversation): Promise<boolean> =>
  program.read("turn") === turn.id && (program.exitCode !== undefined || (await program.isRunning()));

async function converse(
  around: Surroundings,
  dialect: Dialect,
  command: string,
  conversation: Conversation,
): Promise<Said> {
  const { member, turn, place, signal } = conversation;
  const { isReadOnly, session, secret } = member;
  const program = around.terminals.program(member.id);
  const cwd = place?.worktree ?? around.main;
  if (!(await hasBegun(program, conversation))) {
    const bounds: Bounds = { root: cwd, closed: [around.main, bothyHome()], isReadOnly };
    const { args, env } = dialect.launch({
      role: conversation.role,
      model: member.choice.model?.model,
      session,
      isReadOnly,
      worktree: place?.worktree,
      guard: [process.execPath, script("crew-guard"), JSON.stringify(bounds)],
      tools: secret
        ? { command: process.execPath, args: [script("bothy"), "crew", "mcp"], env_vars: ["BOTHY_AGENT", "BOTHY_HOME"] }
        : undefined,
      file: (name, text) => fileFor(around, conversation, name, text),
    });
    const stdin = turn.mark ? `${AGAIN}\n\n${turn.text}` : turn.text;
    await program.start({ command, args, cwd, stdin }, { ...environmentOf(around, conversation), ...env }, turn.id);
    if (session) program.write("resumed", session);
  }

  const said = {
    reply: "",
    tokens: 0,
    cost: undefined as number | undefined,
    failure: undefined as string | undefined,
  };
  let offset = 0;
  let noted = false;
  const take = async (
    { session, text, isWhole, call, tokens = 0, cost, failure }: Heard,
    isNew: boolean,
  ): Promise<void> => {
    if (session && !noted) await conversation.note({ session, mark: 1 });
    noted ||= session !== undefined;
    if (call) {
      if (isNew) conversation.show(`● ${call}\n`);
      said.reply = "";
    } else if (text) {
      if (isNew) conversation.show(isWhole ? `${text}\n` : text);
      said.reply = isWhole ? text : said.reply + text;
    }
    said.tokens += tokens;
    if (cost !== undefined) said.cost = (said.cost ?? 0) + cost;
    if (failure) said.failure = failure;
  };
  const shown = Number(program.read("shown") ?? 0);
  const exitCode = await follow(program, signal, async () => {
    const bytes = readFrom(program.path("out"), offset);
    for (let from = 0, end = bytes.indexOf("\n"); end >= 0; from = end + 1, end = bytes.indexOf("\n", from)) {
      offset += end + 1 - from;
      for (const heard of hearLine(dialect, bytes.toString("utf8", from, end))) await take(heard, offset > shown);
      if (offset > shown) program.write("shown", String(offset));
    }
    return false;
  });
  if (exitCode === 0 && !said.failure) {
    const { runningTotal } = dialect;
    const total = runningTotal && said[runningTotal];
    if (!total) return said;
    const isResumed = program.read("resumed") !== undefined;
    return { ...said, [runningTotal]: shareOf(around.terminals.path(member.id, "total"), turn.id, isResumed, total) };
  }
  const failure = [said.failure, program.read("err")?.trim().slice(-1000)].filter(Boolean).join("\n");
  program.clear();
  if (session && said.tokens === 0 && dialect.forgotten.test(failure)) return { isForgotten: true, reply: "" };
  throw new BothyError(
    "crew-failed",
    `${member.choice.harness} ended with status ${exitCode}. ${failure}`.toWellFormed().trim(),
  );
}

/** A wrapper may print lines of its own, and a new version may have events of other shapes. */
function hearLine(dialect: Dialect, line: string): Heard[] {
  try {
    return dialect.hear(JSON.parse(line));
  } catch {
    return [];
  }
}

/** A command that names $BOTHY_PROMPT_FILE is started for each turn. Any other stays, and is typed to. */
async function converseOnTerminal(around: Surroundings, command: string, conversation: Conversation): Promise<Said> {
  const { member, turn, place, signal, role } = conversation;
  const program = around.terminals.program(member.id);
  const isTypedTo = !command.includes("BOTHY_PROMPT_FILE");
  /** A terminal cuts a long line short, and takes a line break for Enter. */
  const say = (id: string, text: string): void => {
    const line = text.replace(/^(\[.*\])\n/, "$1 ");
    const fits = line.length <= MAX_TYPED_CHARACTERS && !/\p{Cc}/u.test(line);
    program.send({
      id,
      line: fits ? line : `Read ${fileFor(around, conversation, `${id}.md`, text)} and do what it says.`,
    });
  };
  if (!(await hasBegun(program, conversation))) {
    const isWaiting = isTypedTo && (await program.isRunning());
    const text = isWaiting
      ? turn.text
      : [role, !turn.text.includes(member.brief) && member.brief, turn.text].filter(Boolean).join("\n\n");
    const files = {
      BOTHY_ROLE_FILE: fileFor(around, conversation, "role.md", role),
      BOTHY_PROMPT_FILE: fileFor(around, conversation, "prompt.md", text),
    };
    const own = {
      command,
      cwd: place?.worktree ?? around.main,
      terminal: around.terminals.path(member.id, "terminal"),
    };
    if (!isWaiting) await program.start(own, { ...environmentOf(around, conversation), ...files });
    rmSync(program.path("done"), { force: true });
    if (isTypedTo) say(turn.id, text);
    program.write("turn", turn.id);
  }
  const offered = new Set<string>();
  conversation.onMessages((waiting) => {
    for (const { id, text } of isTypedTo ? waiting.filter(({ id }) => !offered.has(id)) : []) {
      offered.add(id);
      say(id, text);
    }
  });
  const exitCode = await follow(program, signal, async () => {
    const typed = offered.size > 0 ? (program.read("typed") ?? "").split("\n") : [];
    for (const id of typed) if (offered.delete(id)) await conversation.heard(id);
    // A message that is still to be typed belongs to this turn.
    return isTypedTo && offered.size === 0 && program.read("done") !== undefined;
  });
  const wasTyped = !isTypedTo || exitCode === undefined || program.read("typed")?.includes(turn.id);
  if (!exitCode && wasTyped) return { reply: program.read("done")?.trim() ?? "" };
  program.clear();
  throw new BothyError(
    "crew-failed",
    `Its command ended with status ${exitCode}${wasTyped ? "" : ", before its message could be typed"}.`,
  );
}

export function hostHarnesses(around: Surroundings): CrewHost["harness"] {
  return (kind, command) => {
    if (isWindows())
      throw new BothyError("crew-failed", "On Windows only the built-in agent can be a harness. Use WSL for others.");
    if (kind === "custom") return (conversation) => converseOnTerminal(around, command as string, conversation);
    if (!command && !findProgram(kind)) throw new BothyError("crew-failed", `${kind} is not on the hub's PATH.`);
    return (conversation) => converse(around, DIALECTS[kind], command ?? kind, conversation);
  };
}

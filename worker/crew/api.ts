// A crew as every screen, command and agent sees it. Only plain data crosses it.

import type { ModelChoice } from "../agent/models/providers.ts";
import type { Issue } from "../forges/forge.ts";
import type { HubClient } from "../sync/client.ts";
import type { Receipt } from "../workspace/receipts.ts";

export const HARNESSES = ["built-in", "claude", "codex", "gemini", "opencode", "custom"] as const;
export type HarnessKind = (typeof HARNESSES)[number];

/** With a command and no kind, the kind is told from the command. */
export interface HarnessChoice {
  readonly harness?: HarnessKind;
  readonly command?: string;
  readonly model?: ModelChoice;
}

export type State =
  | "queued"
  | "working"
  | "checking"
  | "reviewing"
  /** For a person: at a gate, or for an answer. */
  | "waiting"
  /** Its last gate before the merge is open. */
  | "approved"
  | "merged"
  | "done"
  | "failed"
  /** An architect that has nothing to do. */
  | "idle"
  /** It has work, and no hub is running it. */
  | "paused";

export interface Review {
  readonly reviewer: string;
  /** Left out, it abstains. */
  readonly verdict?: "APPROVE" | "REQUEST_CHANGES" | "COMMENT";
  readonly text: string;
}

export interface Gate {
  readonly name: string;
  /** Of what is to be approved: the document, or else the whole tree. */
  readonly digest: string;
  readonly document?: string;
  /** What the person should know before deciding. */
  readonly remarks: readonly string[];
}

export interface Approval {
  readonly gate: string;
  readonly phase: string;
  readonly digest: string;
  readonly document?: string;
  readonly by: string;
  readonly time: string;
}

export interface MemberView {
  /** It is new each time that a name is used. Wherever a name is taken, an id will do. */
  readonly id: string;
  readonly name: string;
  readonly state: State;
  readonly harness: HarnessKind;
  readonly model?: string;
  readonly isReadOnly: boolean;
  /** Why it failed, or what it asks. */
  readonly message?: string;
  readonly notices: readonly string[];
  readonly undelivered: number;
  readonly tokens: number;
  readonly cost?: number;
}

export interface BuilderView extends MemberView {
  readonly title: string;
  readonly issue?: string;
  readonly area?: string;
  readonly architect: string;
  readonly protocol: string;
  readonly phase: string;
  readonly phases: readonly string[];
  readonly branch: string;
  readonly worktree: string;
  readonly gate?: Gate;
  readonly approvals: readonly Approval[];
  readonly reviews: readonly Review[];
  readonly pullRequest?: string;
  /** The address of its dev server, while that runs. */
  readonly devServer?: string;
}

export interface CrewStatus {
  readonly architects: readonly MemberView[];
  readonly builders: readonly BuilderView[];
}

export interface ChangedFile {
  readonly path: string;
  readonly change: "added" | "changed" | "removed";
  /** As `git diff` gives it, from its first hunk. It is empty for a binary or a secret file. */
  readonly patch: string;
}

export interface BuilderDiff {
  /** The merge base, and the commit that is compared with it. */
  readonly from: string;
  readonly to: string;
  readonly files: readonly ChangedFile[];
  /** What an approval of this would name. */
  readonly digest: string;
}

export interface SpawnRequest extends HarnessChoice {
  readonly issue?: string;
  readonly task?: string;
  readonly name?: string;
  readonly protocol?: string;
  readonly architect?: string;
  readonly area?: string;
  readonly isReadOnly?: boolean;
  /** For its checks and the built-in agent's commands: environments, or an unpacked Linux tree. */
  readonly with?: readonly string[];
  readonly root?: string;
}

export interface TerminalOutput {
  readonly text: string;
  /** Where to read from next. */
  readonly offset: number;
  /** A program takes its keys. Otherwise a person types whole messages. */
  readonly isRaw: boolean;
}

interface Named {
  readonly name: string;
}

export interface CrewApi {
  status(request?: object): Promise<CrewStatus>;
  spawn(request: SpawnRequest): Promise<BuilderView>;
  addArchitect(
    request: Named & HarnessChoice & { readonly brief: string; readonly isReadOnly?: boolean },
  ): Promise<MemberView>;
  /** Resolves once it is stored. With `id`, a repeat sends nothing. */
  send(request: { readonly to: string; readonly text: string; readonly id?: string }): Promise<void>;
  /** With `client`, any name for the caller's program, the hub remembers that this person saw it there. */
  diff(request: Named & { readonly client?: string }): Promise<BuilderDiff>;
  /** One file's text at a commit that `diff` named. */
  file(request: Named & { readonly commit: string; readonly path: string }): Promise<string>;
  /** By default `digest` is that of the last diff that `client` showed this person or, failing that, of the gate. */
  approve(request: Named & { readonly digest?: string; readonly client?: string }): Promise<Approval>;
  reject(request: Named & { readonly reason?: string }): Promise<void>;
  merge(request: Named): Promise<{ readonly commit: string; readonly url?: string }>;
  consult(
    request: Named & { readonly subject?: "spec" | "plan" | "diff"; readonly reviewers?: readonly HarnessChoice[] },
  ): Promise<Review[]>;
  rollBack(request: Named & { readonly phase: string }): Promise<void>;
  retry(request: Named): Promise<void>;
  /** `savedAs` is the ref that holds work which was not merged. */
  cleanUp(request: Named & { readonly force?: boolean }): Promise<{ readonly savedAs?: string }>;
  receipts(request: Named): Promise<Receipt[]>;
  devServer(request: Named & { readonly isOn: boolean }): Promise<{ readonly url?: string }>;
  /**
   * `name` is an address, or `NAME:dev`.
   * Without an offset it gives the scrollback; with one it waits a while for more.
   */
  terminal(request: Named & { readonly offset?: number }): Promise<TerminalOutput>;
  type(
    request: Named & { readonly keys?: string; readonly size?: { readonly columns: number; readonly rows: number } },
  ): Promise<void>;
  backlog(request: { readonly words?: string }): Promise<Issue[]>;
  issue(request: { readonly id: string }): Promise<Issue>;
  comment(request: { readonly id: string; readonly body: string }): Promise<void>;
  addTask(request: { readonly title: string; readonly body?: string }): Promise<Issue>;
  protocols(
    request?: object,
  ): Promise<{ readonly name: string; readonly about: string; readonly phases: readonly string[] }[]>;
}

/** For any way of reaching a crew by the name of a method. */
export function crewThrough(call: (method: string, request: object) => Promise<unknown>): CrewApi {
  const method = (_: unknown, name: string): unknown =>
    name === "then" ? undefined : (request = {}) => call(name, request);
  return new Proxy({}, { get: method }) as CrewApi;
}

/** A hub's answer. Clients give up on a request after some minutes, so a long one is asked again until it is ready. */
export interface Answer {
  readonly result?: unknown;
  readonly isPending?: boolean;
}

export function crewOver(post: (method: string, request: object) => Promise<Answer>): CrewApi {
  return crewThrough(async (method, request) => {
    for (;;) {
      const { result, isPending } = await post(method, request);
      if (!isPending) return result;
    }
  });
}

/** A workspace's crew on a hub. */
export const crewOn = (hub: Pick<HubClient, "call">, workspace: string): CrewApi =>
  crewOver((method, request) => hub.call(`POST /api/workspaces/:workspace/crew/${method}`, { ...request, workspace }));

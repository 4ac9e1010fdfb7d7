// An architect or a builder, as it is stored.

import type { Approval, Gate, HarnessChoice, HarnessKind, Review, State } from "./api.ts";

export const MAIN = "main";

export interface Message {
  readonly id: string;
  /** A person's name or an agent's address, from the sender's credential. */
  readonly from: string;
  readonly isPersons: boolean;
  readonly text: string;
}

/** Stored before it starts, so that after a crash it is continued and not repeated. */
export interface Turn {
  readonly id: string;
  readonly text: string;
  /** The same for the built-in assistant, which follows only plain requests. Left out, it has nothing to do. */
  readonly request?: string;
  /** The harness's own note of how far it had got. */
  readonly mark?: number;
  /** The main checkout's changed files as it began. */
  readonly mainBefore?: Readonly<Record<string, string>>;
}

export interface Member {
  readonly id: string;
  readonly name: string;
  readonly state: State;
  readonly timeMs: number;
  readonly choice: HarnessChoice & { readonly harness: HarnessKind };
  readonly isReadOnly: boolean;
  /** Its task, or what an architect is for. */
  readonly brief: string;
  /** By this, a command that it runs is known to be its own. */
  readonly secret: string;
  readonly sandbox?: { readonly with?: readonly string[]; readonly root?: string };
  readonly session?: string;
  readonly turn?: Turn;
  readonly inbox: readonly Message[];
  /** The last few that it was sent. */
  readonly messageIds?: readonly string[];
  readonly reply?: string;
  readonly message?: string;
  readonly notices: readonly string[];
  readonly tokens: number;
  readonly cost?: number;
}

export interface Place {
  readonly worktree: string;
  readonly branch: string;
  /** The branch that it started from, and merges into. */
  readonly base: string;
}

/** The last diff that one program showed to one person. */
export interface Shown {
  readonly person: string;
  readonly client: string;
  readonly digest: string;
}

export interface Builder extends Member, Place {
  readonly title: string;
  readonly issue?: string;
  readonly area?: string;
  readonly architect: string;
  readonly protocol: string;
  readonly phases: readonly string[];
  readonly phase: string;
  /** Of the plan, from 0. */
  readonly step: number;
  readonly round: number;
  /** What comes next, once it has no turn to take and no message to read. */
  readonly todo?: "set-up" | "prompt" | "judge";
  /** Its reply in each phase that reports. */
  readonly reports?: Readonly<Record<string, string>>;
  /** By phase, the commit that it began on. */
  readonly starts: Readonly<Record<string, string>>;
  /** `tree` is what was judged. A gate whose approval has lapsed leads back to the phase, and not past it. */
  readonly gate?: Gate & { readonly tree: string; readonly hasLapsed?: boolean };
  readonly shown?: readonly Shown[];
  readonly approvals: readonly Approval[];
  readonly reviews: readonly Review[];
  readonly pull?: { readonly id: string; readonly url: string };
  readonly merged?: { readonly commit: string; readonly from: string };
  readonly hasFinished?: boolean;
  readonly devServer?: string;
}

export const isBuilder = (member: Member): member is Builder => "worktree" in member;
export const addressOf = (member: Member): string => (isBuilder(member) ? member.name : `architect:${member.name}`);
export const isBusy = ({ state }: Member): boolean => ["queued", "working", "checking", "reviewing"].includes(state);

/** Git's variables for an agent's commits. */
export function signedBy(name: string): Record<string, string> {
  const author = `${name} (Bothy)`;
  const email = `${name}@bothy.invalid`;
  return { GIT_AUTHOR_NAME: author, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: author, GIT_COMMITTER_EMAIL: email };
}

// A workspace's architects and builders as they are stored. One hub changes them, and anyone may read them.

import { BothyError } from "../errors.ts";
import { type Records, rowOf } from "../ledger/records.ts";
import type { Engine } from "../workspace/engine.ts";
import type {
  Approval,
  BuilderView,
  CrewStatus,
  Gate,
  HarnessChoice,
  HarnessKind,
  MemberView,
  Review,
  State,
} from "./api.ts";

export const MAIN = "main";
const MAX_NOTICES = 5;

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

export function memberView(member: Member): MemberView {
  const { id, name, state, choice, isReadOnly, message, notices, inbox, tokens, cost } = member;
  return {
    id,
    name,
    state,
    harness: choice.harness,
    model: choice.model?.model,
    isReadOnly,
    message,
    notices,
    undelivered: inbox.length,
    tokens,
    cost,
  };
}

const gateView = ({ name, digest, document, remarks }: Gate): Gate => ({ name, digest, document, remarks });

export function builderView(builder: Builder): BuilderView {
  return {
    ...memberView(builder),
    title: builder.title,
    issue: builder.issue,
    area: builder.area,
    architect: builder.architect,
    protocol: builder.protocol,
    phase: builder.phase,
    phases: builder.phases,
    branch: builder.branch,
    worktree: builder.worktree,
    approvals: builder.approvals,
    reviews: builder.reviews,
    devServer: builder.devServer,
    gate: builder.gate && builder.state === "waiting" ? gateView(builder.gate) : undefined,
    pullRequest: builder.pull?.url,
  };
}

/** It exists before anyone has stored it. */
const UNSTARTED: MemberView = {
  id: `architect:${MAIN}`,
  name: MAIN,
  state: "idle",
  harness: "built-in",
  isReadOnly: false,
  notices: [],
  undelivered: 0,
  tokens: 0,
};

export class Roster {
  readonly #records: Records;
  readonly #prefix: string;
  readonly #members: Map<string, Member>;
  readonly #onChange: () => void;

  private constructor(records: Records, prefix: string, members: readonly Member[], onChange: () => void) {
    this.#records = records;
    this.#prefix = prefix;
    this.#members = new Map(members.map((member) => [member.id, member]));
    this.#onChange = onChange;
  }

  static async read({ records, scope }: Pick<Engine, "records" | "scope">, onChange = (): void => {}): Promise<Roster> {
    const prefix = `crew/${encodeURIComponent(scope)}/`;
    const members = (await records.scan<Member>({ prefix })).map(([, member]) => member);
    return new Roster(
      records,
      prefix,
      members.sort((a, b) => a.timeMs - b.timeMs),
      onChange,
    );
  }

  /** Oldest first. */
  get all(): Member[] {
    return [...this.#members.values()];
  }

  get builders(): Builder[] {
    return this.all.filter(isBuilder);
  }

  /** Without a hub, nobody is at work. */
  status(isRunning = true): CrewStatus {
    const now = this.all.map(
      (member): Member => (isRunning || !isBusy(member) ? member : { ...member, state: "paused" }),
    );
    const architects = now.filter((member) => !isBuilder(member)).map(memberView);
    return {
      architects: architects.length > 0 ? architects : [UNSTARTED],
      builders: now.filter(isBuilder).map(builderView),
    };
  }

  has(id: string): boolean {
    return this.#members.has(id);
  }

  get<Kind extends Member = Member>(id: string): Kind {
    const member = this.#members.get(id);
    if (!member) throw new BothyError("no-agent", `${id} has been cleaned up.`);
    return member as Kind;
  }

  /** By an id, a builder's name, `architect` for the asker's own, or `architect:NAME`. It never guesses. */
  find(address: string, asker?: Member): Member {
    const architects = this.all.filter((member) => !isBuilder(member));
    const own =
      asker && isBuilder(asker) ? asker.architect : (asker?.name ?? (architects.length === 1 ? MAIN : undefined));
    if (address === "architect" && own === undefined)
      throw new BothyError(
        "no-agent",
        `There are several architects, so say which: ${architects.map(addressOf).join(", ")}.`,
      );
    const wanted = (address === "architect" ? `architect:${own}` : address).toLowerCase();
    const found = this.#members.get(address) ?? this.all.find((member) => addressOf(member).toLowerCase() === wanted);
    if (found) return found;
    throw new BothyError(
      "no-agent",
      `Nobody here is called ${address}. The addresses are: ${this.all.slice(0, 30).map(addressOf).join(", ")}.`,
    );
  }

  builder(name: string): Builder {
    const found = this.find(name);
    if (isBuilder(found)) return found;
    throw new BothyError("no-agent", `${name} is an architect, and not a builder.`);
  }

  /** It counts at once, and is on the disk when this resolves. */
  async put<Kind extends Member>(member: Kind): Promise<Kind> {
    this.#members.set(member.id, member);
    await this.#records.store.write([rowOf(this.#prefix + member.id, member)]);
    this.#onChange();
    return member;
  }

  change({ id }: Pick<Member, "id">, change: Partial<Builder>): Promise<Member> {
    return this.put({ ...this.get(id), ...change });
  }

  notify(member: Member, notice: string): Promise<unknown> {
    return this.change(member, {
      notices: [...this.get(member.id).notices.filter((each) => each !== notice), notice].slice(-MAX_NOTICES),
    });
  }

  async remove({ id }: Member): Promise<void> {
    this.#members.delete(id);
    await this.#records.store.write([rowOf(this.#prefix + id, undefined)]);
    this.#onChange();
  }
}

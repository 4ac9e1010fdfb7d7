// A workspace's architects and builders. One hub changes them, and anyone may read them.

import { BothyError } from "../errors.ts";
import { type Records, rowOf } from "../ledger/records.ts";
import type { Engine } from "../workspace/engine.ts";
import type { CrewStatus } from "./api.ts";
import { addressOf, type Builder, isBuilder, isBusy, MAIN, type Member } from "./member-record.ts";
import { builderView, memberView, UNSTARTED } from "./member-views.ts";

const MAX_NOTICES = 5;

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
    members.sort((a, b) => a.timeMs - b.timeMs);
    return new Roster(records, prefix, members, onChange);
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
    const only = architects.length === 1 ? MAIN : undefined;
    const own = asker && isBuilder(asker) ? asker.architect : (asker?.name ?? only);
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

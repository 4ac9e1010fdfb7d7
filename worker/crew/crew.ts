// A workspace's running crew. Every request comes here with who made it, which the request itself cannot say.

import { z } from "zod";
import { BothyError } from "../errors.ts";
import type { Issues } from "../forges/forge.ts";
import type { Author } from "../ledger/change-set.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import { Workspace } from "../workspace/workspace.ts";
import { type CrewApi, crewThrough } from "./api.ts";
import { consult } from "./consult.ts";
import type { Context } from "./context.ts";
import { approve, diffOf, noteShown, reject, rollBack, shownTo } from "./gates.ts";
import { withLaterModel } from "./harnesses.ts";
import { addressOf, type Builder, isBuilder, MAIN, type Member } from "./member-record.ts";
import { builderView, memberView } from "./member-views.ts";
import { addArchitect, cleanUp, newMember, receiptsOf, spawn } from "./members.ts";
import { merge } from "./merging.ts";
import { post } from "./messages.ts";
import { CREW_METHODS, PERSONAL_FIELDS } from "./methods.ts";
import { type CrewHost, DETACH } from "./ports.ts";
import { protocolNames, readProtocol } from "./project.ts";
import { Roster } from "./roster.ts";
import { Scheduler } from "./scheduler.ts";
import { addTask, ledgerTasks } from "./tasks.ts";
import { asAgentTool, crewTools } from "./tools.ts";

const MAX_BACKLOG = 200;
/** Spawning, tasks and merges each take turns under one of these. */
const QUEUES = { names: "/names", merges: "/merges" };

export class Crew {
  readonly #context: Context;
  readonly #scheduler: Scheduler;
  readonly #closer = new AbortController();

  private constructor(host: CrewHost, roster: Roster) {
    const toolsFor: Context["toolsFor"] = (member) => crewTools(this.as(member), !isBuilder(member)).map(asAgentTool);
    this.#context = { host, roster, toolsFor, listeners: new Map(), sent: new Map() };
    this.#scheduler = new Scheduler(this.#context);
  }

  /** Whoever was at work goes on. */
  static async open(host: CrewHost): Promise<Crew> {
    const roster = await Roster.read(Workspace.engineOf(host.workspace), host.onChange);
    if (roster.all.length === 0) await roster.put(newMember(MAIN, "", { harness: "built-in" }));
    for (const builder of roster.builders) {
      const isLost = !builder.merged && !host.repository.isThere(builder);
      if (isLost) await roster.change(builder, { state: "failed", message: "Its worktree has been removed." });
      else if (builder.devServer && !(await host.terminals.type(`${builder.id}/dev`, {})))
        await roster.change(builder, { devServer: undefined });
    }
    const crew = new Crew(host, roster);
    await crew.#scheduler.wake();
    return crew;
  }

  /** With `endsPrograms`, agents and dev servers on the host end too. Otherwise they work on, and are found again. */
  async close(endsPrograms = false): Promise<void> {
    const { host, roster } = this.#context;
    this.#closer.abort();
    await this.#scheduler.close(endsPrograms ? undefined : DETACH);
    if (endsPrograms) await Promise.all(roster.all.map(({ id }) => host.terminals.end(id)));
  }

  memberWith(secret: string): Member {
    const member = this.#context.roster.all.find((each) => each.secret === secret);
    if (member) return member;
    throw new BothyError("not-allowed", "This agent is no member of the crew.");
  }

  /** For a program in a terminal, which has no other way to say that it has finished. */
  endTurn({ id }: Member, reply: string): void {
    this.#context.host.terminals.endTurn(id, reply);
  }

  /** `caller` is a person's name, or an agent. */
  as(caller: string | Member): CrewApi {
    return crewThrough(async (method, given) => {
      const agent = typeof caller === "string" ? undefined : this.#context.roster.get(caller.id);
      const [who, , shape = {}] = Object.hasOwn(CREW_METHODS, method) ? CREW_METHODS[method as keyof CrewApi] : [];
      const { data: request, error } = z.strictObject(shape).safeParse(given);
      if (!who || error)
        throw new BothyError(
          "usage",
          error ? z.prettifyError(error).replace(/^✖ |\n\s*→/gm, "") : `A crew cannot ${method}.`,
        );
      if (agent && (who === "person" || (who === "architect" && isBuilder(agent))))
        throw new BothyError(
          "not-allowed",
          `Only a person${who === "person" ? "" : " or an architect"} may do that, and you are the agent ${addressOf(agent)}.`,
        );
      const personal = agent && PERSONAL_FIELDS.find((field) => Object(request)[field] !== undefined);
      if (personal) throw new BothyError("not-allowed", `Only a person may choose the ${personal}.`);
      if (!agent && ["send", "spawn", "approve", "reject"].includes(method)) this.#context.sent.clear();
      const by: Author = agent ? { kind: "agent", name: addressOf(agent) } : { kind: "person", name: caller as string };
      return (this.#methods(by, agent)[method as keyof CrewApi] as (request: unknown) => Promise<unknown>)(request);
    });
  }

  #methods(by: Author, agent: Member | undefined): CrewApi {
    const context = this.#context;
    const scheduler = this.#scheduler;
    const { host, roster } = context;
    const { workspace, repository, terminals } = host;
    const issues = async (): Promise<Issues> => (await host.forge()).issues ?? ledgerTasks(workspace, by);
    const issue: CrewApi["issue"] = async ({ id }) => (await issues()).view(id.replace(/^#/, ""));
    /** An architect directs only its own. */
    const own = (name: string): Builder => {
      const builder = roster.builder(name);
      if (agent && (builder.architect !== agent.name || (agent.isReadOnly && !builder.isReadOnly)))
        throw new BothyError("not-allowed", `${builder.name} is not yours to direct.`);
      return builder;
    };
    /** By its id, so that whoever has since taken its name is not touched. */
    const holding = <T>({ id }: Member, interrupts: boolean, operate: (builder: Builder) => Promise<T>): Promise<T> =>
      scheduler.hold(id, interrupts, () => operate(roster.get(id)));
    const terminalOf = (name: string): string =>
      name.endsWith(":dev") && name !== "architect:dev"
        ? `${roster.builder(name.slice(0, -4)).id}/dev`
        : roster.find(name).id;
    return {
      status: async () => roster.status(),
      spawn: async (request) => {
        const found = request.issue === undefined ? undefined : await issue({ id: request.issue });
        return builderView(await scheduler.hold(QUEUES.names, true, () => spawn(context, request, found, by, agent)));
      },
      addArchitect: async (request) =>
        memberView(await scheduler.hold(QUEUES.names, true, () => addArchitect(context, request, agent))),
      send: async ({ to, text, id }) => {
        const member = roster.find(to, agent);
        if (member.id === agent?.id) throw new BothyError("no-agent", `${to} is your own address.`);
        await post(context, member, text, by, id);
        await scheduler.wake();
      },
      diff: async ({ name, client }) => {
        const builder = roster.builder(name);
        const diff = await diffOf(context, builder);
        if (client && builder.gate) await noteShown(context, builder, { person: by.name, client, digest: diff.digest });
        return diff;
      },
      file: async ({ commit, path }) => (isSecret(path) ? "" : ((await repository.fileAt(commit, path))?.text ?? "")),
      approve: async ({ name, digest, client }) =>
        holding(own(name), false, (builder) =>
          approve(context, builder, by, digest ?? shownTo(builder, by.name, client)?.digest),
        ),
      reject: async ({ name, reason }) => holding(own(name), false, (builder) => reject(context, builder, by, reason)),
      merge: async ({ name }) =>
        holding(own(name), false, (builder) =>
          scheduler.hold(QUEUES.merges, true, () => merge(context, builder, this.#closer.signal)),
        ),
      consult: async ({ name, subject = "diff", reviewers }) => {
        const builder = roster.builder(name);
        const { commit } = await repository.snapshot(builder);
        return consult(context, builder, { subject, commit, reviewers }, this.#closer.signal);
      },
      rollBack: async ({ name, phase }) => {
        const { starts, merged } = own(name);
        if (merged) throw new BothyError("usage", `${name} has been merged.`);
        if (!Object.hasOwn(starts, phase))
          throw new BothyError("usage", `${name} has begun only these phases: ${Object.keys(starts).join(", ")}.`);
        await holding(own(name), true, (builder) => rollBack(context, builder, by, phase));
      },
      retry: async ({ name }) => {
        const member = agent ? own(name) : roster.find(name);
        if (member.state !== "failed") throw new BothyError("usage", `${name} has not failed.`);
        const settled = isBuilder(member) ? await withLaterModel(context, member) : {};
        await roster.change(member, { ...settled, state: "queued", message: undefined });
        await scheduler.wake();
      },
      cleanUp: async ({ name, force }) =>
        holding(roster.find(name), true, (member) => cleanUp(context, member, by, force)),
      receipts: ({ name }) =>
        receiptsOf(
          context,
          name,
          roster.builders.find((each) => each.name === name || each.id === name),
        ),
      devServer: async ({ name, isOn }) => {
        const builder = roster.builder(name);
        const { devServer } = await host.settings();
        if (isOn && !devServer)
          throw new BothyError("bad-settings", "No crew.devServer is set, in your own settings or in trusted ones.");
        await terminals.end(`${builder.id}/dev`);
        const url =
          isOn && devServer ? await terminals.startServer(`${builder.id}/dev`, builder, devServer) : undefined;
        await roster.change(builder, { devServer: url });
        return { url };
      },
      terminal: async ({ name, offset }) => terminals.read(terminalOf(name), offset),
      type: async ({ name, ...input }) => {
        if (!(await terminals.type(terminalOf(name), input)) && input.keys)
          throw new BothyError("no-agent", `No program in ${name}'s terminal takes keys.`);
      },
      backlog: async ({ words }) => (await issues()).list(MAX_BACKLOG, words),
      issue,
      comment: async ({ id, body }) => (await issues()).comment(id.replace(/^#/, ""), body),
      addTask: async ({ title, body = "" }) => {
        if ((await host.forge()).issues)
          throw new BothyError("usage", "This project's backlog is on its forge. Open an issue there.");
        return scheduler.hold(QUEUES.names, true, () => addTask(workspace, title, body, by).finally(host.onChange));
      },
      protocols: async () => {
        const describe = async (name: string): Promise<Awaited<ReturnType<CrewApi["protocols"]>>[number]> => {
          const { about, phases } = await readProtocol(workspace, name);
          return {
            name,
            about,
            phases: phases.map((phase) => (phase.gate ? `${phase.name} [${phase.gate}]` : phase.name)),
          };
        };
        return Promise.all((await protocolNames(workspace)).map(describe));
      },
    };
  }
}

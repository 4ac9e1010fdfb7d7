// Sets out what a run's calls work with: its view of the workspace, its sandbox, and its rights.

import type { Author } from "../ledger/change-set.ts";
import type { Machine, SandboxOptions } from "../sandbox/port.ts";
import { inTurn } from "../sandbox/run-command.ts";
import type { Landing } from "../workspace/view.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Bench } from "./calls.ts";
import type { AgentHost } from "./host.ts";
import type { RunSettings } from "./journal.ts";
import { type LazyMachine, lazyMachine, withWhatCanBeHad } from "./lazy-machine.ts";
import { grantRight, grantsOf, networkOf, type Right, rightsOf } from "./policy/grants.ts";
import { hostCodeIn } from "./policy/host-code.ts";
import type { Settings } from "./policy/project-settings.ts";
import type { AskPerson } from "./policy/rights.ts";
import type { Servers } from "./servers/settings.ts";

const MAX_REASON_CHARACTERS = 500;

export interface BenchOptions extends AgentHost {
  readonly workspace: Workspace;
  /** Environments named in `with` are added to those that the workspace's files call for. */
  readonly sandbox?: SandboxOptions;
  /** Added to the environment of each command. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Given for as long as this lasts, besides the conversation's own grants and the hosts in `sandbox.network`. */
  readonly rights?: readonly Right[];
  /** The one branch that it may commit to without a person. */
  readonly ownBranch?: string;
  /** The person's MCP servers. The built-in agent is offered their tools. */
  readonly mcpServers?: Servers;
  /** Puts a request for a grant to the person. Without it, whatever has not been granted is refused. */
  readonly askPerson?: AskPerson;
}

export interface OpenBench extends Omit<Bench, "tools" | "receipt" | "onOutput" | "signal"> {
  /** Where the host has the workspace, if that is a real folder. */
  readonly location: string | undefined;
  /** Another sandbox, which shows what the run has installed and keeps nothing. Its caller closes it. */
  apart(): LazyMachine;
  /** Lands what background processes have written since the last command, and ends them. */
  close(wasStopped?: boolean): Promise<Landing | undefined>;
}

export const reasonFrom = (text: string): string => text.trim().slice(0, MAX_REASON_CHARACTERS).toWellFormed();

export function standingRights(
  { rights = [], sandbox }: Pick<BenchOptions, "rights" | "sandbox">,
  project: Settings = {},
): Right[] {
  const { hosts, local } = sandbox?.network ?? {};
  return [...rights, ...rightsOf("host", hosts), ...rightsOf("local", local), ...(project.rights ?? [])];
}

export async function openBench(
  options: BenchOptions & Pick<Bench, "redactor">,
  project: Settings,
  { mode, environments }: Omit<RunSettings, "model">,
  author: Author & { readonly run: string },
  reason: string,
): Promise<OpenBench> {
  const { workspace, sandboxes, sandbox, variables, askPerson, redactor } = options;
  const standing = standingRights(options, project);
  const granted = await grantsOf(workspace, author.run);
  const mayAsk = askPerson !== undefined || granted.some(({ kind }) => kind === "host");
  // The sandbox asks each time, so that a revocation holds at once. It never asks about what may be its own loopback.
  const given = networkOf([...standing, ...granted.filter(({ kind }) => kind === "local")]);
  const network = options.web ? { ...sandbox?.network, ...given, mayAsk } : sandbox?.network;
  const machineWith = (installed: SandboxOptions["installed"]): LazyMachine =>
    lazyMachine(
      withWhatCanBeHad(sandboxes, sandbox?.with),
      { ...sandbox, installed, network, with: environments },
      author.run,
      mode,
    );
  const machine = machineWith(sandbox?.installed);
  const persons = await workspace.view();
  const location = (await persons.onDisk())?.location;
  const hostCode = hostCodeIn(persons.peek, { ...project.mcpServers, ...options.mcpServers }, location);
  const view = await workspace.view({
    author,
    mode,
    reason,
    otherSecrets: redactor.otherNames,
    hostCode,
    ownBranch: options.ownBranch,
  });
  const landLeftovers = async (started: Machine, wasStopped: boolean): Promise<Landing | undefined> => {
    const changes = await started.takeChanges();
    if (changes.length === 0) return undefined;
    const landing = await (await view.startCommand()).land(changes, {
      reason,
      interrupted: wasStopped ? "cancel" : undefined,
    });
    await started.keep(landing.keptInSandbox, true);
    return landing;
  };
  return {
    core: workspace.core,
    host: options,
    mode,
    view,
    location,
    redactor,
    variables,
    machine: machine.get,
    grantor: {
      held: async () => [...standing, ...(await grantsOf(workspace, author.run))],
      keep: (right) => grantRight(workspace, author.run, right),
      ask: askPerson,
    },
    apart: () => machineWith(sandbox?.installed && { ...sandbox.installed, isReadOnly: true }),
    close: async (wasStopped = false) => {
      const started = machine.started();
      try {
        return started && (await inTurn(started, () => landLeftovers(started, wasStopped)));
      } finally {
        machine.close();
      }
    },
  };
}

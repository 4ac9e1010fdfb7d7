// Sets out what a run's calls work with: its view of the workspace, its sandbox, and its rights.

import type { Author } from "../ledger/change-set.ts";
import type { SandboxOptions } from "../sandbox/port.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Bench } from "./calls.ts";
import type { AgentHost } from "./host.ts";
import type { RunSettings } from "./journal.ts";
import { lazyMachine, withWhatCanBeHad } from "./lazy-machine.ts";
import { grantRight, grantsOf, networkOf, type Right, rightsOf } from "./policy/grants.ts";
import type { Settings } from "./policy/project-settings.ts";
import type { AskPerson } from "./policy/rights.ts";

const MAX_REASON_CHARACTERS = 500;

export interface BenchOptions extends AgentHost {
  readonly workspace: Workspace;
  /** Environments named in `with` are added to those that the workspace's files call for. */
  readonly sandbox?: SandboxOptions;
  /** Added to the environment of each command. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Given for as long as this lasts, besides the conversation's own grants and the hosts in `sandbox.network`. */
  readonly rights?: readonly Right[];
  /** Puts a request for a grant to the person. Without it, whatever has not been granted is refused. */
  readonly askPerson?: AskPerson;
}

export interface OpenBench extends Omit<Bench, "tools" | "receipt" | "onOutput" | "signal"> {
  close(): void;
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
  const machine = lazyMachine(
    withWhatCanBeHad(sandboxes, sandbox?.with),
    { ...sandbox, network, with: environments },
    author.run,
    mode,
  );
  return {
    core: workspace.core,
    host: options,
    mode,
    view: await workspace.view({ author, mode, reason, otherSecrets: redactor.otherNames }),
    redactor,
    variables,
    machine: machine.get,
    grantor: {
      held: async () => [...standing, ...(await grantsOf(workspace, author.run))],
      keep: (right) => grantRight(workspace, author.run, right),
      ask: askPerson,
    },
    close: machine.close,
  };
}

// A workspace's conversations as a screen drives them. Only plain data goes in and out.

import { BothyError } from "../errors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type AttachedFile, readAttachment } from "./attachments.ts";
import { standingRights } from "./bench.ts";
import { deleteRun, exportRun, listRuns, renameRun } from "./conversations.ts";
import { type Entry, journalOf, type RunSummary } from "./journal.ts";
import { isAssistant } from "./models/providers.ts";
import { grantRight, type Right, revokeRight } from "./policy/grants.ts";
import { trustSettings } from "./policy/project-settings.ts";
import { checkProvider } from "./policy/provider.ts";
import type { AskPerson, GrantRequest, GrantScope } from "./policy/rights.ts";
import { type PolicyView, policyOf } from "./policy/table.ts";
import { type RewoundRun, rewindRun } from "./rewind.ts";
import { type AgentEvent, type AgentOptions, runAgent } from "./run.ts";

export type RunsEvent =
  | AgentEvent
  /** The run waits for `answer`. */
  | { readonly type: "grant-request"; readonly request: GrantRequest }
  | { readonly type: "grant-answered"; readonly id: string }
  /** The journal now has only its first `length` entries. */
  | { readonly type: "rewound"; readonly length: number; readonly left: RewoundRun["left"] };

export interface Runs {
  /** The latest first. With words, only those that hold them all, each with an excerpt. */
  list(words?: string): Promise<RunSummary[]>;
  journal(run: string): Promise<Entry[]>;
  rename(run: string, title: string): Promise<void>;
  /** As Markdown. */
  export(run: string): Promise<string>;
  /** Its commits and proposals stay. */
  remove(run: string): Promise<void>;
  /** Gives a run a task, steers one that is working, or with no task lets one go on. Resolves when it has ended. */
  send(run: string, task?: string, attachments?: readonly AttachedFile[]): Promise<void>;
  stop(run: string): Promise<void>;
  /** Takes back the task at this place in the journal, all that followed it, and what that did to the files. */
  rewind(run: string, index: number): Promise<RewoundRun>;
  /** Rewinds, and sends that task again with its attachments: as it was, or in other words. */
  resend(run: string, index: number, text?: string): Promise<void>;
  attachment(digest: string): Promise<Uint8Array>;
  /** The request for a grant that the run is waiting on. */
  waiting(run: string): Promise<GrantRequest | undefined>;
  /** With no scope, the answer is no. */
  answer(run: string, id: string, scope?: GrantScope): Promise<void>;
  policy(run?: string): Promise<PolicyView>;
  grant(run: string, right: Right): Promise<void>;
  revoke(run: string, right: Right): Promise<void>;
  /** Trusts the repository's settings by the digest in `policy`, or with none no longer does. */
  trust(digest?: string): Promise<void>;
}

type Given = Pick<AgentOptions, "task" | "attachments" | "maySwitchProvider">;

interface Working {
  readonly canceller: AbortController;
  readonly inbox: string[];
  ended?: Promise<void>;
  asking?: { readonly request: GrantRequest; answer(scope?: GrantScope): void };
}

/** `optionsNow` gives the host's ports and the person's settings, and is asked at the start of each turn. */
export function localRuns(
  workspace: Workspace,
  optionsNow: () => Promise<Omit<AgentOptions, "workspace" | "run">>,
  emit: (run: string, event: RunsEvent) => void,
): Runs {
  const { logs } = workspace;
  const running = new Map<string, Working>();

  const askerOf =
    (run: string, working: Working): AskPerson =>
    (request, signal) =>
      new Promise((resolve) => {
        const answer = (scope?: GrantScope): void => {
          if (working.asking?.request !== request) return;
          working.asking = undefined;
          emit(run, { type: "grant-answered", id: request.id });
          resolve(scope && request.scopes.includes(scope) ? scope : undefined);
        };
        working.asking = { request, answer };
        signal.addEventListener("abort", () => answer(), { once: true });
        emit(run, { type: "grant-request", request });
      });

  const takeTurns = async (run: string, working: Working, first: Given): Promise<void> => {
    const { inbox, canceller } = working;
    const onEvent = (event: AgentEvent): void => emit(run, event);
    const own = { workspace, run, inbox, signal: canceller.signal, askPerson: askerOf(run, working), onEvent };
    await runAgent({ ...(await optionsNow()), ...own, ...first });
    // A message that came just as the run was ending is its next task.
    while (inbox.length > 0) await runAgent({ ...(await optionsNow()), ...own, task: inbox.shift() });
  };

  const start = (run: string, prepare: (working: Working) => Promise<Given>): Promise<void> => {
    const working: Working = { canceller: new AbortController(), inbox: [] };
    running.set(run, working);
    working.ended = prepare(working)
      .then((given) => takeTurns(run, working, given))
      .finally(() => running.delete(run));
    return working.ended;
  };

  const halt = async (run: string): Promise<void> => {
    for (let working = running.get(run); working; working = running.get(run)) {
      working.canceller.abort();
      await working.ended?.catch(() => {});
    }
  };

  const rewind = async (run: string, index: number): Promise<RewoundRun> => {
    const rewound = await rewindRun(workspace, run, index);
    emit(run, { type: "rewound", length: index, left: rewound.left });
    return rewound;
  };

  return {
    list: (words) => listRuns(logs, words),
    journal: (run) => logs.read<Entry>(journalOf(run)),
    rename: (run, title) => renameRun(logs, run, title),
    export: (run) => exportRun(logs, run),
    remove: (run) => halt(run).then(() => deleteRun(workspace, run)),
    send: async (run, task, attachments) => {
      const working = running.get(run);
      if (!working) return start(run, async () => ({ task, attachments }));
      if (attachments?.length) throw new BothyError("busy", "Files can be attached once the run has ended.");
      if (task?.trim()) working.inbox.push(task);
      emit(run, { type: "progress", message: "Your message will be read after this step." });
      return working.ended;
    },
    stop: async (run) => running.get(run)?.canceller.abort(),
    rewind: (run, index) => halt(run).then(() => rewind(run, index)),
    resend: async (run, index, text) => {
      if (text?.trim() === "") throw new BothyError("usage", "The task is empty.");
      await halt(run);
      return start(run, async (working) => {
        // Whatever could keep the message from being sent is settled before anything is taken back.
        const { model, connect } = await optionsNow();
        if (model && !isAssistant(model)) {
          await connect(model);
          const journal = await logs.read<Entry>(journalOf(run));
          await checkProvider(journal, model, askerOf(run, working), working.canceller.signal);
        }
        const { task } = await rewind(run, index);
        return { task: text ?? task.text, attachments: task.attachments, maySwitchProvider: true };
      });
    },
    attachment: (digest) => readAttachment(logs, digest),
    waiting: async (run) => running.get(run)?.asking?.request,
    answer: async (run, id, scope) => {
      const asking = running.get(run)?.asking;
      if (asking?.request.id === id) asking.answer(scope);
    },
    policy: async (run) => {
      const options = await optionsNow();
      return policyOf(workspace, { run, mode: options.mode, rights: standingRights(options) });
    },
    grant: (run, right) => grantRight(workspace, run, right),
    revoke: (run, right) => revokeRight(workspace, run, right),
    trust: (digest) => trustSettings(workspace, digest),
  };
}

// The app's engine, over a workspace and sandboxes on this device. What the first screen does not need loads on demand.

import { appConversations } from "./conversations.ts";
import type { AppEngine, EngineEvent, EngineListener } from "./engine.ts";
import { appFiles } from "./files.ts";
import type { AppHost, Release } from "./host.ts";
import { onDemand } from "./on-demand.ts";
import { appReview } from "./review.ts";
import { appSettings } from "./settings.ts";

/** What the engine's sections share. */
export interface Context extends AppHost {
  /** To this engine's screens. */
  readonly emit: EngineListener;
  /** To those, and to the screens of its peers. */
  announce(event: EngineEvent): void;
  /** Marks work that an update or a reload must not interrupt. Undefined while that name is held. */
  claim(name: string): Promise<Release | undefined>;
}

function contextOf(host: AppHost, emit: EngineListener): Context {
  const { peers } = host;
  let claims = 0;
  const count = (change: number): void => {
    claims += change;
    emit({ type: "working", isWorking: claims > 0 });
  };
  peers.channel.listen((message) => "event" in message && emit(message.event));
  return {
    ...host,
    emit,
    sandboxes: onDemand(async () => (await import("./environments.ts")).appSandboxes(host)),
    announce: (event) => {
      peers.channel.post({ event });
      emit(event);
    },
    claim: async (name) => {
      const release = await peers.claim(name);
      if (!release) return undefined;
      count(1);
      return () => release().then(() => count(-1));
    },
  };
}

export function localEngine(host: AppHost, emit: EngineListener): AppEngine {
  const { workspace } = host;
  const context = contextOf(host, emit);
  const runs = appConversations(context);
  const terminals: AppEngine["terminals"] = onDemand(async () =>
    (await import("./terminals.ts")).appTerminals(context),
  );
  workspace.onChange(({ paths }) => emit({ type: "changed", paths }));
  return {
    files: appFiles(workspace, emit),
    sheets: onDemand(async () => (await import("./sheets.ts")).appSheets(workspace)),
    documents: onDemand(async () => (await import("./documents.ts")).appDocuments(workspace)),
    search: onDemand(async () => (await import("./search.ts")).appSearch(context)),
    transfers: onDemand(async () => (await import("./transfers.ts")).appTransfers(workspace, emit)),
    history: onDemand(async () => (await import("./history.ts")).appHistory(workspace)),
    git: onDemand(async () => (await import("./git.ts")).appGit(context)),
    review: appReview(workspace, runs),
    runs,
    settings: appSettings(context),
    terminals,
    environments: onDemand(async () => (await import("./environments.ts")).appEnvironments(context)),
    machine: onDemand(async () => (await import("./machine.ts")).appMachine(context, terminals)),
    isBusy: () => host.peers.isAnyClaimed(),
  };
}

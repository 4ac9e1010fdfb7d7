// The engine in a component, and answers from it that stay fresh.

import { useEffect, useEffectEvent, useMemo, useState, useSyncExternalStore } from "react";
import type { AppEngine } from "../../worker/app/engine.ts";
import type { ListedEntry } from "../../worker/ports/tree.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import type { MobileDevice, MobileEvent } from "../channel/device.ts";
import type { Status } from "../client/bridge.ts";
import { useProvided } from "./provider.tsx";

export interface Bothy {
  /** A call made before the engine is ready, or while it restarts, waits for it. */
  readonly engine: AppEngine;
  readonly device: MobileDevice;
  readonly workspace: string;
  readonly status: Status;
  /** Tries again after a failure. */
  restart(): void;
}

/** Neither is there until the first answer. */
export interface Answer<Value> {
  readonly value?: Value;
  readonly error?: Error;
}

export function useBothy(): Bothy {
  const { bridge, workspace } = useProvided();
  const watch = useMemo(() => bridge.watch.bind(bridge), [bridge]);
  const status = useSyncExternalStore(watch, () => bridge.status);
  // React, in development, walks the props that it is given, and a Comlink proxy would take each look for a call.
  return useMemo(
    () =>
      Object.defineProperties({ workspace, status, restart: () => bridge.start() } as Bothy, {
        engine: { value: bridge.engine(workspace) },
        device: { value: bridge.device },
      }),
    [bridge, workspace, status],
  );
}

/** Hears the workspace's events, and the phone's own. */
export function useEvents(listener: (event: MobileEvent) => unknown): void {
  const { bridge, workspace } = useProvided();
  const hear = useEffectEvent(listener);
  useEffect(
    () => bridge.listen((event, id) => (id === workspace || ["device", "memory"].includes(event.type)) && hear(event)),
    [bridge, workspace],
  );
}

/** Asks again when `key` changes, after each event of the given types, and after a restart. */
export function useAnswer<Value>(
  ask: (bothy: Bothy) => Promise<Value>,
  key: string,
  after: readonly MobileEvent["type"][],
): Answer<Value> {
  const bothy = useBothy();
  const about = `${bothy.workspace}/${key}`;
  const [answer, setAnswer] = useState<Answer<Value> & { readonly about?: string }>({});
  const askNow = useEffectEvent(() => ask(bothy));
  const [asker] = useState({ refresh: (): void => {} });
  useEvents(({ type }) => after.includes(type) && asker.refresh());
  useEffect(() => {
    if (bothy.status.state === "starting") return;
    let isLeft = false;
    let isAsking = false;
    let isStale = false;
    // A burst of events costs one more question, not one each.
    asker.refresh = async () => {
      isStale = true;
      while (isStale && !isAsking && !isLeft) {
        [isAsking, isStale] = [true, false];
        const next = await askNow().then(
          (value) => ({ value }),
          (error: Error) => ({ error }),
        );
        isAsking = false;
        if (!isLeft) setAnswer({ ...next, about });
      }
    };
    asker.refresh();
    return () => {
      isLeft = true;
    };
  }, [asker, about, bothy.status]);
  return answer.about === about ? answer : {};
}

export const useFiles = (folder = ""): Answer<ListedEntry[]> =>
  useAnswer(({ engine }) => engine.files.list(folder), folder, ["changed"]);

export const useProposals = (): Answer<ShownProposal[]> =>
  useAnswer(({ engine }) => engine.review.list(), "", ["changed", "conversations"]);

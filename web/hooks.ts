// Keeps a component in step with a store, with the engine's events, or with an answer of the engine's.

import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import type { EngineEvent } from "../worker/app/engine.ts";
import { listen } from "./engine.ts";
import { report } from "./parts/toasts.tsx";
import type { Store } from "./store.ts";

export const useStore = <T>(store: Store<T>): T => useSyncExternalStore(store.subscribe, store.get);

export function useEvents(listener: (event: EngineEvent) => unknown): void {
  const latest = useEffectEvent(listener);
  useEffect(() => listen((event) => latest(event)), []);
}

const isChange = ({ type }: EngineEvent): boolean => type === "changed";

/** Lists and counts wait this long after a commit, so that the file which it changed is drawn first. */
export const ASIDE_MS = 60;

/**
 * Asks again when `key` changes or an event outdates the answer, and meanwhile keeps the last one. A burst of events
 * costs two questions at most.
 */
export function useAnswer<T>(
  ask: () => Promise<T>,
  key: unknown = "",
  outdates = isChange,
  afterChangeMs = ASIDE_MS,
): T | undefined {
  const [answer, setAnswer] = useState<T>();
  const latest = useEffectEvent(ask);
  const isOutdated = useEffectEvent(outdates);
  useEffect(() => {
    let isCurrent = true;
    let wanted = 0;
    const refresh = async (waitMs = 0): Promise<void> => {
      if (wanted++ > 0) return;
      if (waitMs > 0) await new Promise((resolve) => setTimeout(resolve, waitMs));
      for (let answered = 0; isCurrent && answered < wanted; ) {
        answered = wanted;
        await latest().then(
          (value) => isCurrent && setAnswer(value),
          (error: unknown) => isCurrent && report(error),
        );
      }
      wanted = 0;
    };
    refresh();
    const stop = listen((event) => isOutdated(event) && void refresh(isChange(event) ? afterChangeMs : 0));
    return () => {
      isCurrent = false;
      stop();
    };
  }, [key]);
  return answer;
}

/** For `useAnswer`, where only its key matters. */
export const never = (): boolean => false;

// How screens reach the engine: its methods, its events, and answers that stay fresh.

import { proxy, wrap } from "comlink";
import { createContext, use, useEffect, useEffectEvent, useState } from "react";
import type { OpenEngine } from "../hosts/browser/engine-worker.ts";
import type { AppEngine, EngineEvent, EngineListener } from "../worker/app/engine.ts";
import { report } from "./parts/toasts.tsx";

export interface Connection {
  readonly engine: AppEngine;
  readonly listeners: Set<EngineListener>;
}

export const ConnectionContext = createContext<Connection>(undefined as never);

export async function connectToWorker(workspace: string): Promise<Connection> {
  const worker = new Worker(new URL("../hosts/browser/engine-worker.ts", import.meta.url), { type: "module" });
  const listeners = new Set<EngineListener>();
  const tell: EngineListener = async (event) => void (await Promise.all([...listeners].map((hear) => hear(event))));
  const open = wrap(worker) as unknown as OpenEngine;
  const failed = new Promise<never>((_, reject) => {
    worker.addEventListener("error", () => reject(new Error("Bothy's engine could not be loaded.")));
  });
  const environments = new URL("environments/", document.baseURI).href;
  const remote = await Promise.race([open(workspace, environments, proxy(tell)), failed]);
  // Comlink's proxy is a function that has every property, which confuses whatever inspects it, React included.
  const { files, history, review, runs, settings, terminals, environments: kept } = remote;
  return { engine: { files, history, review, runs, settings, terminals, environments: kept }, listeners };
}

export const useEngine = (): AppEngine => use(ConnectionContext).engine;

export function useEvents(listener: (event: EngineEvent) => unknown): void {
  const { listeners } = use(ConnectionContext);
  const latest = useEffectEvent(listener);
  useEffect(() => {
    const hear: EngineListener = (event) => latest(event);
    listeners.add(hear);
    return () => void listeners.delete(hear);
  }, [listeners]);
}

/** Asks again when `key` or the workspace changes, and meanwhile keeps the last answer. */
export function useAnswer<T>(ask: (engine: AppEngine) => Promise<T>, key: unknown = ""): T | undefined {
  const engine = useEngine();
  const [answer, setAnswer] = useState<T>();
  const [changes, setChanges] = useState(0);
  useEvents(({ type }) => type === "changed" && setChanges((count) => count + 1));
  const latest = useEffectEvent(ask);
  useEffect(() => {
    let isCurrent = true;
    latest(engine).then(
      (value) => isCurrent && setAnswer(value),
      (error: unknown) => isCurrent && report(error),
    );
    return () => {
      isCurrent = false;
    };
  }, [engine, key, changes]);
  return answer;
}

// The page's one connection to its engine.

import "../hosts/browser/remote-errors.ts";
import { proxy, wrap } from "comlink";
import type { OpenEngine } from "../hosts/browser/engine-worker.ts";
import type { ListedWorkspace } from "../hosts/browser/workspace-list.ts";
import type { ModelChoice } from "../worker/agent/models/providers.ts";
import type { AppEngine, EngineListener } from "../worker/app/engine.ts";

/** Both are set before any screen renders. Opening another workspace loads the page again. */
export let engine: AppEngine;
export let workspace: ListedWorkspace;

/** What the native app around the screens does in a browser's place. */
export interface Embedder {
  /** The address of the logo, since the page can fetch no file. */
  readonly icon: string;
  /** The system's own dialog takes the key, which the page never sees. */
  enterKey(model: ModelChoice): Promise<unknown>;
  enterGitToken(address: string): Promise<boolean>;
  joinRoom(link: string, name: string): Promise<{ readonly workspace?: string; readonly recoveryCode?: string }>;
  save(name: string, bytes: Uint8Array): Promise<unknown>;
  /** Shows another workspace, or this one afresh. */
  open(workspace?: string): unknown;
}

export let embedder: Embedder | undefined;

/** In a phone's WebView this takes the place of `connect`. */
export function embed(itsEngine: AppEngine, itsWorkspace: ListedWorkspace, app: Embedder): void {
  [engine, workspace, embedder] = [itsEngine, itsWorkspace, app];
}

const listeners = new Set<EngineListener>();

/** Returns the function that stops it. */
export function listen(listener: EngineListener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const tellScreens: EngineListener = async (event) =>
  void (await Promise.all([...listeners].map((hear) => hear(event))));

/** The Worker loads while `chosen` is being settled. */
export async function connect(chosen: Promise<ListedWorkspace>): Promise<void> {
  const worker = new Worker(new URL("../hosts/browser/engine-worker.ts", import.meta.url), { type: "module" });
  const failed = new Promise<never>((_, reject) => {
    worker.addEventListener("error", () => reject(new Error("engine-worker.js")));
  });
  const open = async (): Promise<void> => {
    workspace = await chosen;
    const environments = new URL("environments/", document.baseURI).href;
    engine = await (wrap(worker) as unknown as OpenEngine)(workspace, environments, proxy(tellScreens));
  };
  await Promise.race([open(), failed]);
}

// The page's way to its workspace's crew, which only a folder that a hub serves can have.

import type { ServedEngine } from "../../worker/app/served-engine.ts";
import { type CrewStatus, crewOver } from "../../worker/crew/api.ts";
import { needsPerson } from "../../worker/crew/grouping.ts";
import { engine, workspace } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { createStore } from "../store.ts";

const NOBODY: CrewStatus = { architects: [], builders: [] };

export const canHaveCrew = (): boolean => workspace.hub?.kind === "folder";

export const crew = crewOver((method, request) =>
  (engine as ServedEngine).hub.call(`POST /api/workspaces/:workspace/crew/${method}`, request),
);

/** The id of the agent that the Agents view shows, in place of its list. */
export const shownAgent = createStore<string | undefined>(undefined);

export const isCrewEvent = ({ type }: { readonly type: string }): boolean => type === "crew" || type === "reset";

/** With the hub out of reach there is nobody to show, and the app says so elsewhere. */
export const useCrew = (): CrewStatus | undefined =>
  useAnswer(async () => (canHaveCrew() ? crew.status().catch(() => NOBODY) : NOBODY), "", isCrewEvent);

export const useCrewWaiting = (): number => useCrew()?.builders.filter(needsPerson).length ?? 0;

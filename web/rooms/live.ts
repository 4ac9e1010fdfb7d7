// Runs beside the screens of a workspace that a hub has: it follows sync, presence, notices and controllers' commands.

import { putWorkspace } from "../../hosts/browser/workspace-list.ts";
import type { EngineEvent } from "../../worker/app/engine.ts";
import type { AppHub, ServedEngine } from "../../worker/app/served-engine.ts";
import { isChannelRun, type Notice, type Presence, type RoomDetails } from "../../worker/sync/api.ts";
import type { SyncStatus } from "../../worker/sync/link.ts";
import { showConversation } from "../chat/requests.ts";
import { engine, listen, workspace } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { attempt, toast } from "../parts/toasts.tsx";
import { goTo } from "../shell/shell-commands.tsx";
import { isShown, pathOfTab, view } from "../shell/view.ts";
import { createStore } from "../store.ts";
import { workspaceName } from "../workspaces/switcher.tsx";
import { obey } from "./commands.ts";
import { places, present } from "./presence.ts";
import { t } from "./strings.ts";

const PACE_MS = 80;

export const sync = createStore<SyncStatus>({ connection: "connecting", pending: 0 });
export const hasUnread = createStore(false);

export const hub = (): AppHub => (engine as ServedEngine).hub;

/** `route` is below the workspace's own, as in `GET room`. */
export const askRoom = <T>(route: string, input?: object): Promise<T> =>
  hub().call<T>(route.replace(" ", " /api/workspaces/:workspace/"), input);

/** Null while the hub is away and has never been heard on it. */
export function useRoomAnswer<T>(route: string, ...types: EngineEvent["type"][]): T | null | undefined {
  return useAnswer(
    () => askRoom<T>(route).catch(() => null),
    route,
    (event) => types.includes(event.type),
  );
}

export const useRoom = (): RoomDetails | null | undefined => useRoomAnswer("GET room", "room", "spent");

export const showRun = (run: string): void => (isChannelRun(run) ? goTo("channel") : showConversation(run));

function announce({ run, title, state, id }: Notice): void {
  const isInSight = isChannelRun(run)
    ? view.get().active === "channel"
    : view.get().conversation === run && isShown("chat");
  if (!document.hasFocus() && globalThis.Notification?.permission === "granted") {
    const options = { body: title, tag: id, icon: "icon-180.png" };
    navigator.serviceWorker?.ready.then((worker) => worker.showNotification(t[state], options)).catch(() => {});
  }
  if (!isInSight) toast(t[state], { detail: title, action: { label: t.show, run: () => showRun(run) } });
}

function sharePlace(): void {
  let told: string | undefined;
  let isDue = false;
  const tell = (): void => {
    isDue = false;
    const path = pathOfTab(view.get().active);
    const place = places.get().get(path ?? "") ?? { path };
    if (JSON.stringify(place) !== told) hub().place(place);
    told = JSON.stringify(place);
  };
  // Enter both makes an edit and moves the cursor, and the edit should reach the others first.
  const tellSoon = (): void => {
    if (!isDue) setTimeout(tell, PACE_MS);
    isDue = true;
  };
  view.subscribe(tellSoon);
  places.subscribe(tellSoon);
  tell();
}

async function refreshRoom(): Promise<void> {
  const [all, { name }] = await Promise.all([askRoom<Presence[]>("GET presence"), askRoom<RoomDetails>("GET room")]);
  present.set(all.filter((each) => each.name !== workspace.hub?.member));
  workspaceName.set(name);
  const { role = workspace.hub?.role } = sync.get();
  if (workspace.hub && role) await putWorkspace({ ...workspace, name, hub: { ...workspace.hub, role } });
}

function hear(event: EngineEvent): void {
  if (event.type === "sync") {
    sync.set(event.status);
    if (event.status.connection !== "online") present.set([]);
  } else if (event.type === "presence") {
    const others = present.get().filter(({ window }) => window !== event.window);
    present.set(event.presence && event.presence.name !== workspace.hub?.member ? [...others, event.presence] : others);
  } else if (event.type === "room" && workspace.hub?.kind === "room") refreshRoom().catch(() => {});
  else if (event.type === "notice" && event.notice) announce(event.notice);
  else if (event.type === "held")
    toast(t.held, { detail: event.message, action: { label: t.show, run: () => goTo("inbox") } });
  else if (event.type === "command") attempt(() => obey(event.verb, event.args));
}

export async function followHub(): Promise<void> {
  listen(hear);
  for (const change of ["online", "offline"]) addEventListener(change, () => hub().reconnect());
  addEventListener("focus", () => hub().focus());
  if (document.hasFocus()) hub().focus();
  sync.set(await hub().status());
  if (workspace.hub?.kind !== "room") return;
  sharePlace();
  hear({ type: "room" });
}

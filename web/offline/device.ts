// Keeps the app on this device: its own files, the workspace's storage, and an update that waits for consent.

import type { Readiness } from "../../worker/app/environments.ts";
import { embedder, engine, listen, tellScreens, workspace } from "../engine.ts";
import { createStore } from "../store.ts";
import { hasAccess } from "../workspaces/folder-access.ts";

export interface Device {
  /** The service worker has the app's files. Undefined while it is getting them. */
  readonly isAppKept?: boolean;
  readonly readiness?: Readiness;
  readonly isOnline: boolean;
  readonly isPersistent?: boolean;
  readonly hasLapsed?: boolean;
  /** Present while a newer version waits. It reloads the page. */
  readonly update?: () => void;
  /** Present where the browser offers to install the app. */
  readonly install?: () => void;
}

/** An iPad says that it is a Mac. */
export const IS_IOS =
  /iPhone|iPad|iPod/.test(navigator.userAgent) ||
  (/Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1);

export const isInstalled = (): boolean => matchMedia("(display-mode: standalone)").matches;

const UPDATE_CHECK_MS = 3_600_000;

export const device = createStore<Device>({ isOnline: navigator.onLine });
const note = (change: Partial<Device>): void => device.set({ ...device.get(), ...change });

export async function askToPersist(): Promise<boolean> {
  const isPersistent = (await navigator.storage?.persist?.().catch(() => false)) ?? false;
  note({ isPersistent });
  return isPersistent;
}

/** A person's own folder changes with no notice, and leave to use it can be withdrawn. */
export async function checkFolder(): Promise<void> {
  if (!workspace.folder) return;
  const hasLapsed = !(await hasAccess(workspace.folder));
  note({ hasLapsed });
  if (!hasLapsed) tellScreens({ type: "changed" });
}

async function keepApp(): Promise<void> {
  const { Workbox } = await import("workbox-window");
  const workbox = new Workbox("sw.js");
  const reload = (): void => location.reload();
  let wasControlled = navigator.serviceWorker.controller !== null;
  let hasConsented = false;
  workbox.addEventListener("waiting", () => {
    const update = (): void => {
      hasConsented = true;
      workbox.messageSkipWaiting();
    };
    note({ update });
  });
  workbox.addEventListener("controlling", () => {
    if (hasConsented) reload();
    // Consent was given in another tab. This one reloads when its own person says so.
    else if (wasControlled) note({ update: reload });
    wasControlled = true;
  });
  workbox.addEventListener("redundant", () => note({ isAppKept: device.get().isAppKept ?? false }));
  navigator.serviceWorker.ready.then(() => note({ isAppKept: true }));
  await workbox.register({ immediate: true });
  // With no network this fails, and the version that is here goes on serving.
  setInterval(() => workbox.update().catch(() => {}), UPDATE_CHECK_MS);
}

/** Nobody waits for this, so the readiness tells of a failure, even of one to load its code or to reach a hub. */
export function keepEnvironments(): void {
  engine.environments.keepNeeded().catch(() => note({ readiness: "lacking" }));
}

/** What the first screen does not need waits until that has had the network and the processor to itself. */
const SETTLING_MS = 1000;

export function prepareDevice(): void {
  listen((event) => event.type === "environments" && note({ readiness: event.readiness }));
  addEventListener("online", () => {
    note({ isOnline: true });
    keepEnvironments();
  });
  addEventListener("offline", () => note({ isOnline: false }));
  addEventListener("focus", checkFolder);
  addEventListener("beforeinstallprompt", (event) =>
    note({ install: () => (event as Event & { prompt(): void }).prompt() }),
  );
  addEventListener("appinstalled", () => note({ install: undefined }));
  setTimeout(() => {
    if (embedder) return note({ isAppKept: true, isPersistent: true, readiness: "kept" });
    askToPersist();
    keepApp().catch(() => note({ isAppKept: Boolean(navigator.serviceWorker?.controller) }));
    keepEnvironments();
  }, SETTLING_MS);
}

// The calls that are made again after a restart, because twice is the same as once. Any other fails instead.

import type { AppEngine } from "../../worker/app/engine.ts";
import type { MobileDevice } from "../channel/device.ts";

const IN_ENGINE: { readonly [Section in keyof AppEngine]?: readonly (keyof AppEngine[Section])[] } = {
  files: ["list", "open", "bytes", "trash"],
  sheets: ["open"],
  transfers: ["zip"],
  history: ["log", "diff"],
  review: ["list", "count"],
  // A message is posted once, however often it is sent with its id.
  runs: ["list", "read", "choices", "choose", "send", "stop", "working", "questions", "rename", "export", "policy"],
  settings: ["read", "change", "hasKey"],
  environments: ["list", "download", "keepNeeded"],
  machine: ["facts", "verify", "storage"],
};
const ALONE: readonly (keyof MobileDevice | keyof AppEngine)[] = [
  "isBusy",
  "workspaces",
  "putWorkspace",
  "deleteWorkspace",
  "isMuted",
  "mute",
  "setEnvironmentSite",
  "showScreens",
];
const PATHS = new Set<string>([
  ...ALONE,
  ...Object.entries(IN_ENGINE).flatMap(([section, names]) => names.map((name) => `${section}.${String(name)}`)),
]);

export const isRepeatable = (path: readonly string[]): boolean => PATHS.has(path.join("."));

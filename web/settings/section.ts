// Which section of the settings is showing. Any screen can send the person to one.

import { strings } from "../language.ts";
import { focusPane } from "../shell/focus.ts";
import { openTab } from "../shell/view.ts";
import { createStore, storedChoice } from "../store.ts";

export const sectionNames = strings({
  general: ["General", "通用"],
  models: ["Models", "模型"],
  permissions: ["Permissions", "权限"],
  environments: ["Environments", "环境"],
  mirrors: ["Mirrors", "镜像源"],
  storage: ["Storage", "存储"],
  status: ["Status", "状态"],
});
export type Section = keyof typeof sectionNames;
export const SECTIONS = Object.keys(sectionNames) as Section[];

export const section = createStore<Section>("general");

export function showSettings(wanted: Section): void {
  section.set(wanted);
  openTab("settings");
  focusPane("editor");
}

/**
 * xterm.js reads its screen out only when asked, since that slows it, and a page cannot tell that a reader is there.
 */
export const screenReader = storedChoice("screen-reader", ["off", "on"], "off");

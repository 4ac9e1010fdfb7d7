// Shows an address in the person's browser.

import { spawn } from "node:child_process";
import { openerOf } from "../node/opener.ts";
import { notice } from "./output.ts";

export function openInBrowser(address: string): void {
  const { platform, env } = process;
  const hasDesktop = platform === "darwin" || platform === "win32" || env.DISPLAY || env.WAYLAND_DISPLAY;
  if (!hasDesktop) return;
  spawn(...openerOf(address), { stdio: "ignore", detached: true })
    .on("error", () => notice("Open that address in a browser."))
    .unref();
}

// Shows an address in the person's browser.

import { spawn } from "node:child_process";
import { notice } from "./output.ts";

export function openInBrowser(address: string): void {
  const { platform, env } = process;
  const opener = { darwin: "open", win32: "explorer" }[platform as string];
  if (!opener && !env.DISPLAY && !env.WAYLAND_DISPLAY) return;
  spawn(opener ?? "xdg-open", [address], { stdio: "ignore", detached: true })
    .on("error", () => notice("Open that address in a browser."))
    .unref();
}

// Starts the system's Chromium, found on PATH or named by BOTHY_CHROMIUM.

import { chromium } from "playwright-core";
import { findProgram, lacks } from "./programs.ts";

const executablePath = process.env.BOTHY_CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");

/** For `describe.skipIf`. */
export const lacksChromium = () => lacks(executablePath, "chromium (or set BOTHY_CHROMIUM)");

export function launchChromium() {
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

// Starts the system's Chromium, found on PATH or named by BOTHY_CHROMIUM.

import { chromium } from "playwright-core";
import { findProgram, lacks } from "./programs.ts";

const executablePath = process.env.BOTHY_CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");

/** For `describe.skipIf`. */
export const lacksChromium = () => lacks(executablePath, "chromium (or set BOTHY_CHROMIUM)");

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const launchChromium = () => chromium.launch({ executablePath, args });

/** Its IndexedDB is on the disk, as a person's is. Other contexts keep theirs in memory. */
export const launchWithProfile = (folder: string) => chromium.launchPersistentContext(folder, { executablePath, args });

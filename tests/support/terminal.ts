// The built `bothy` command on a real terminal, in tmux.

import { execFileSync } from "node:child_process";
import { expect, onTestFinished } from "vitest";
import type { bothyIn } from "./bothy.ts";

/** When the command has ended, the screen shows its status. */
export function onTerminal(bothy: ReturnType<typeof bothyIn>, words: string[], variables?: Record<string, string>) {
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-u", "-S", `${bothy.home}.tmux`, "-f", "/dev/null", ...args], { encoding: "utf8" });
  const { command, args, cwd, env } = bothy.launch(words, variables);
  const settings = Object.entries(env).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  const script = '"$@"; echo "status $?"; cat';
  tmux(
    "new-session",
    "-d",
    "-y",
    "40",
    "-c",
    cwd,
    "sh",
    "-c",
    script,
    "sh",
    "env",
    "-i",
    ...settings,
    command,
    ...args,
  );
  onTestFinished(() => void tmux("kill-server"));
  const shows = (pattern: RegExp) =>
    expect.poll(() => tmux("capture-pane", "-pJ"), { timeout: 40_000 }).toMatch(pattern);
  return { tmux, shows, keys: (...keys: string[]) => void tmux("send-keys", ...keys) };
}

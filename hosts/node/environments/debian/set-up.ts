// Has Debian's own dpkg run the packages' set-up scripts in the sandbox. They also compile Python's bytecode.

import { PRESETS } from "../../../../worker/environments/catalog.ts";
import type { TransferOptions } from "../../../../worker/environments/shelf.ts";
import { BothyError } from "../../../../worker/errors.ts";
import type { Tree } from "../../../../worker/ports/tree.ts";
import type { Machine } from "../../../../worker/sandbox/port.ts";
import type { FileChange } from "../../../../worker/workspace/file-change.ts";
import { DPKG_SETTINGS } from "./unpack.ts";

const TIMEOUT_MS = 2 * 60 * 60 * 1000;
const MAX_LOG_LINES = 200;

/** Files that `base` gets besides its packages' own. */
export const BASE_FILES: readonly (readonly [path: string, content: string, mode: number])[] = [
  ["etc/dpkg/dpkg.cfg.d/bothy", DPKG_SETTINGS, 0o644],
  ["etc/hosts", "127.0.0.1 localhost bothy\n::1 localhost\n", 0o644],
  [
    "usr/sbin/policy-rc.d",
    "#!/bin/sh\n# A sandbox has no init system, so installing starts no service.\nexit 101\n",
    0o755,
  ],
];

/** Logs, locks and backups. */
const LEFTOVER = /^(var\/log\/[^/]+\.log|run\/.+\.lock|etc\/\w+-|var\/cache\/ldconfig\/aux-cache|var\/.+-old)$/;

/** Takes the names of the packages that have a preinst. Essential packages use one another without declaring it. */
const SCRIPT = `
set -e
for package; do
  DPKG_MAINTSCRIPT_NAME=preinst DPKG_MAINTSCRIPT_PACKAGE="\${package%:*}" DPKG_MAINTSCRIPT_ARCH=amd64 \\
    DPKG_ROOT= DPKG_ADMINDIR=/var/lib/dpkg "/var/lib/dpkg/info/$package.preinst" install
done
if [ ! -e /usr/bin/awk ]; then
  dpkg --force-depends --configure base-passwd mawk base-files 2>&1
fi
dpkg --configure --pending
`;

export interface SetUp extends TransferOptions {
  readonly name: string;
  readonly packages: number;
  readonly withPreinst: readonly string[];
}

export type StartMachine = (system: Tree) => Promise<Machine>;

/** Gives what the scripts changed. */
export async function setUp(machine: Machine, work: SetUp): Promise<FileChange[]> {
  const { name, packages, withPreinst, onProgress, signal } = work;
  const log: string[] = [];
  let done = 0;
  const reader = (): ((bytes: Uint8Array) => void) => {
    let partial = "";
    return (bytes) => {
      const lines = (partial + new TextDecoder().decode(bytes)).split("\n");
      partial = lines.pop() ?? "";
      log.push(...lines);
      log.splice(0, log.length - MAX_LOG_LINES);
      for (const line of lines) {
        if (line.startsWith("Setting up "))
          onProgress?.({ message: `Setting up ${name}`, done: done++, total: packages });
      }
    };
  };
  onProgress?.({ message: `Setting up ${name}`, done, total: packages });
  const first = ["base-passwd", "base-files"].filter((essential) => withPreinst.includes(essential));
  const { exitCode, notices } = await machine.start({
    argv: [
      "/bin/sh",
      "-c",
      SCRIPT + (PRESETS.get(name)?.finish ?? ""),
      "set-up",
      ...new Set([...first, ...withPreinst]),
    ],
    cwd: "/",
    env: {
      PATH: "/usr/sbin:/usr/bin",
      LANG: "C",
      DEBIAN_FRONTEND: "noninteractive",
      DEBCONF_NONINTERACTIVE_SEEN: "true",
    },
    timeoutMs: TIMEOUT_MS,
    signal,
    onStdout: reader(),
    onStderr: reader(),
  }).finished;
  signal?.throwIfAborted();
  if (exitCode !== 0) {
    const failed = log.join("\n").match(/error processing package (\S+)/)?.[1];
    const reason = failed ? `the script of ${failed} failed` : (notices[0] ?? log.at(-1) ?? `status ${exitCode}`);
    const message = `The environment ${name} could not be set up: ${reason.replace(/\.$/, "")}.`;
    throw new BothyError("environment-set-up", message, { cause: [...log, ...notices].join("\n") });
  }
  return (await machine.takeSystemChanges()).filter(({ op, path }) => op !== "write" || !LEFTOVER.test(path));
}

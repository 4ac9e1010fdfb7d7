// Has Debian's own dpkg run the packages' set-up scripts in the sandbox. They also compile Python's bytecode.

import { BASE, PRESETS } from "../../../../worker/environments/catalog.ts";
import type { TransferOptions } from "../../../../worker/environments/shelf.ts";
import { BothyError } from "../../../../worker/errors.ts";
import type { Tree } from "../../../../worker/ports/tree.ts";
import type { Machine } from "../../../../worker/sandbox/port.ts";
import type { FileChange } from "../../../../worker/workspace/file-change.ts";
import { type Step, stepsFor, type Unpacked } from "./order.ts";
import { databaseName } from "./package-index.ts";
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

function commandFor(step: Step): string {
  if ("configure" in step) {
    const names = step.configure.map(databaseName).join(" ");
    return `dpkg ${step.isForced ? "--force-depends " : ""}--configure ${names} 2>&1`;
  }
  const variables = [
    "DPKG_ROOT=",
    "DPKG_ADMINDIR=/var/lib/dpkg",
    "DPKG_MAINTSCRIPT_NAME=preinst",
    `DPKG_MAINTSCRIPT_PACKAGE=${step.preinst.name}`,
    `DPKG_MAINTSCRIPT_ARCH=${step.preinst.fields.get("architecture")}`,
  ];
  const script = `/var/lib/dpkg/info/${databaseName(step.preinst)}.preinst`;
  const failure = `echo error processing package ${step.preinst.name}; exit 1`;
  return `${variables.join(" ")} ${script} install || { ${failure}; }`;
}

function scriptFor({ name, packages }: SetUp): string {
  const commands = stepsFor(packages, { isBase: name === BASE }).map(commandFor);
  return ["set -e", ...commands, "dpkg --configure --pending", PRESETS.get(name)?.finish ?? ""].join("\n");
}

export interface SetUp extends TransferOptions {
  readonly name: string;
  readonly packages: readonly Unpacked[];
}

export type StartMachine = (system: Tree) => Promise<Machine>;

/** Gives what the scripts changed. */
export async function setUp(machine: Machine, work: SetUp): Promise<FileChange[]> {
  const { name, packages, onProgress, signal } = work;
  const total = packages.length;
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
        if (line.startsWith("Setting up ")) onProgress?.({ message: `Setting up ${name}`, done: done++, total });
      }
    };
  };
  onProgress?.({ message: `Setting up ${name}`, done, total });
  const { exitCode, notices } = await machine.start({
    argv: ["/bin/sh", "-c", scriptFor(work)],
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

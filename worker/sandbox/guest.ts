// The guest's face in core.wasm: what it exports, and the numbers that cross. The other side is
// wasm-core/guest/kernel/exports.ts and host.ts.

import { toBytes } from "../core/bytes.ts";
import type { CoreExports, CoreInstance } from "../core/instance.ts";
import { nameFromBytes } from "../ports/names.ts";

export const TREE = { system: 0, workspace: 1 } as const;
export type TreeId = (typeof TREE)[keyof typeof TREE];

/** A kind's index is its number in the guest. */
export const KINDS = [undefined, "file", "folder", "link"] as const;

export const STREAM = { stdin: 0, stdout: 1, stderr: 2 } as const;
/** Linux's error numbers, negated. */
export const ERRNO = {
  EAGAIN: -11,
  ENETUNREACH: -101,
  ENOBUFS: -105,
  ETIMEDOUT: -110,
  ECONNREFUSED: -111,
  EHOSTUNREACH: -113,
} as const;
export const SIGKILL = 9;
export const SIGTERM = 15;

export interface GuestExports extends CoreExports {
  readonly table: WebAssembly.Table;
  guestBoot(memoryPages: number, processLimit: number): void;
  startProfile(): void;
  /** Reports through the `profileRow` import. */
  reportProfile(): void;
  enableTranslator(tableLength: number, hasTailCalls: boolean, eager: boolean): void;
  /** The workspace tree was replaced: what the guest knows of it must be asked again. */
  guestMount(): void;
  /** The launch is the folder, the count of arguments, the arguments and the variables, each ending in NUL. */
  guestStart(job: number, launch: number, launchBytes: number, columns: number, rows: number): void;
  /** Runs threads until the deadline or until the host has something to do. False when none can run. */
  guestRun(deadlineMs: number): number;
  /** When the next timer is due, or Infinity. */
  guestNextTimerMs(): number;
  /** A tree has an answer that was pending. */
  guestAnswered(): void;
  /** Bytes taken from a job's output: 0 at its end, negative when there are none yet. */
  guestRead(job: number, stream: number, pointer: number, capacityBytes: number): number;
  /** Bytes that a job's input accepted; negative when it takes none now. */
  guestWrite(job: number, pointer: number, sizeBytes: number): number;
  guestWantsInput(job: number): number;
  guestCloseStream(job: number, stream: number): void;
  /** Negative while the job's first process lives. */
  guestExitCode(job: number): number;
  /** The oldest checkpoint that the job asked for is done. */
  guestCheckpointed(job: number): void;
  guestKill(job: number, signal: number): void;
  guestResize(job: number, columns: number, rows: number): void;
  /** The host has stopped following the job. Its remaining processes live on, and their output is dropped. */
  guestForget(job: number): void;
  /** Reports each touched path through the `touched` and `content` imports. */
  guestTakeChanges(tree: TreeId): void;
  guestKeep(path: number, pathBytes: number): void;
  /** The host has connected a link that the guest asked for, or gives the error number of its failure. */
  guestLinkDialled(link: number, error: number): void;
  /** The next TCP port that something listens on, or 0. */
  guestPortAfter(port: number): number;
  /** Connects a new link to a port on the guest's loopback. False when nothing listens there. */
  guestLinkConnect(link: number, port: number): number;
  /** Bytes that the guest sent: 0 at their end, or an error number, which is EAGAIN when there are none yet. */
  guestLinkRead(link: number, pointer: number, capacityBytes: number): number;
  /** Bytes that the guest's socket accepted, or an error number. */
  guestLinkWrite(link: number, pointer: number, sizeBytes: number): number;
  /** False once the guest has closed its socket. */
  guestLinkIsHeld(link: number): number;
  /** No more bytes will come for the guest. */
  guestLinkEnd(link: number): void;
  guestLinkClose(link: number, isBroken: boolean): void;
  /** Reports the system call table through the `systemCall` import. */
  guestListSystemCalls(): void;
}

export type Guest = CoreInstance<GuestExports>;

export function readText(guest: Guest, pointer: number, sizeBytes: number): string {
  return nameFromBytes(guest.view(pointer, sizeBytes));
}

/** Lends the guest a copy of the text for the length of one call. */
export function withText(guest: Guest, text: string, use: (pointer: number, sizeBytes: number) => void): void {
  const bytes = toBytes(text);
  const pointer = guest.copyIn(bytes);
  use(pointer, bytes.length);
  guest.exports.release(pointer);
}

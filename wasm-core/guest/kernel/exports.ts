// What the host calls to drive a guest. Each is described in worker/sandbox/guest.ts.

import { PAGE_BYTES, setMemoryLimit } from "../memory/frames";
import { Activity, Profile } from "../profile/profile";
import { Signal } from "./abi/signals";
import { stringOf } from "./bytes";
import { followWallClock, fromHostTime, nextDeadline, toHostTime, wallClock } from "./clock";
import { deviceFolder } from "./fs/devices";
import { PINNED, UNKNOWN, Zone } from "./fs/entry";
import { Folder } from "./fs/folder";
import { keep, remountWorkspace, takeChanges } from "./fs/journal";
import { procFolder, sysFolder } from "./fs/proc";
import { jobs, signalJob, startJob } from "./jobs";
import { setMachineTaskLimit } from "./process/limits";
import { runThreads } from "./scheduler";
import { reportSystemCalls } from "./system-calls/registry";
import { registerSystemCalls } from "./system-calls/table";
import { hostAnswers } from "./waiting";

export { guestPortAfter } from "./net/names";
export {
  guestLinkClose,
  guestLinkConnect,
  guestLinkDialled,
  guestLinkEnd,
  guestLinkIsHeld,
  guestLinkRead,
  guestLinkWrite,
} from "./net/outside";

/** By zone. */
const tops: Folder[] = [];

function asTop(folder: Folder): Folder {
  folder.isTop = true;
  folder.setTimes(wallClock());
  return folder;
}

export function guestBoot(memoryPages: u32, processLimit: i32): void {
  setMemoryLimit(u64(memoryPages) * PAGE_BYTES);
  setMachineTaskLimit(processLimit);
  followWallClock();
  registerSystemCalls();
  const root = asTop(new Folder(0o755, Zone.SYSTEM, UNKNOWN));
  const workspace = asTop(new Folder(0o755, Zone.WORKSPACE, UNKNOWN));
  workspace.setTimes(0);
  root.provide("workspace", workspace);
  root.provide("tmp", asTop(new Folder(0o1777, Zone.SCRATCH, PINNED)));
  root.provide("dev", asTop(deviceFolder()));
  root.provide("proc", asTop(procFolder()));
  root.provide("sys", asTop(sysFolder()));
  tops.push(root);
  tops.push(workspace);
}

export function guestMount(): void {
  remountWorkspace();
  hostAnswers.wake();
}

export function guestStart(job: i32, launch: usize, launchBytes: i32, columns: i32, rows: i32): void {
  const words = stringOf(launch, launchBytes).split("\0");
  startJob(job, words.slice(0, -1), columns, rows, tops[Zone.SYSTEM], tops[Zone.WORKSPACE]);
}

export function guestRun(deadlineMs: f64): bool {
  Profile.enter(Activity.Kernel);
  followWallClock();
  const isBusy = runThreads(fromHostTime(deadlineMs));
  Profile.enter(Activity.Host);
  return isBusy;
}

export function guestNextTimerMs(): f64 {
  return toHostTime(nextDeadline());
}

export function guestAnswered(): void {
  hostAnswers.wake();
}

export function guestRead(job: i32, stream: i32, pointer: usize, capacityBytes: i32): i32 {
  return jobs.get(job).read(stream, pointer, capacityBytes);
}

export function guestWrite(job: i32, pointer: usize, sizeBytes: i32): i32 {
  return jobs.get(job).write(pointer, sizeBytes);
}

export function guestWantsInput(job: i32): bool {
  return jobs.get(job).wantsInput();
}

export function guestCloseStream(job: i32, stream: i32): void {
  jobs.get(job).close(stream);
}

export function guestExitCode(job: i32): i32 {
  return jobs.get(job).exitCode;
}

export function guestCheckpointed(job: i32): void {
  if (jobs.has(job)) jobs.get(job).checkpointsDone++;
  hostAnswers.wake();
}

export function guestKill(job: i32, signal: i32): void {
  if (signal >= 1 && signal <= Signal.LAST) signalJob(job, signal);
}

export function guestResize(job: i32, columns: i32, rows: i32): void {
  if (jobs.has(job)) jobs.get(job).resize(columns, rows);
}

export function guestForget(job: i32): void {
  jobs.get(job).forget();
  jobs.delete(job);
}

export function guestTakeChanges(tree: Zone): void {
  takeChanges(tops[tree]);
}

export function guestKeep(path: usize, pathBytes: i32): void {
  keep(tops[Zone.WORKSPACE], stringOf(path, pathBytes));
}

export function guestListSystemCalls(): void {
  registerSystemCalls();
  reportSystemCalls();
}

// SIGIO and SIGURG, for the process or group that F_SETOWN named.

import { FileType, Open } from "../abi/files";
import { Signal } from "../abi/signals";
import { processes } from "../process/process";
import { kernelSignal, signalGroup, signalProcess } from "../signals/send";
import { File } from "./file";

export function signalOwner(file: File, signal: Signal): void {
  if (file.isClosed) return;
  if (file.ownerId < 0) signalGroup(-file.ownerId, kernelSignal(signal));
  else if (processes.has(file.ownerId)) signalProcess(processes.get(file.ownerId), kernelSignal(signal));
}

/** O_ASYNC. As in Linux, only sockets, pipes and terminals take it. */
export function setAsync(file: File, isOn: bool): void {
  const queue = file.queue;
  const type = file.inode.type;
  if (!queue || (type !== FileType.SOCKET && type !== FileType.FIFO && type !== FileType.CHARACTER)) return;
  file.flags = isOn ? file.flags | Open.ASYNC : file.flags & ~Open.ASYNC;
  if (isOn && file.isReadable) queue.signalledFile = file;
  else if (queue.signalledFile === file) queue.signalledFile = null;
}

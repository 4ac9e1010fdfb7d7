// /dev/checkpoint, through which a shell has the host land its changes and waits until that is done.

import { Errno } from "./abi/errno";
import { bytesOf, stringOf } from "./bytes";
import { Call } from "./call";
import { checkpoint } from "./host";
import { File } from "./io/file";
import { Transfer } from "./io/transfer";
import { jobs } from "./jobs";
import { SCRATCH, SCRATCH_BYTES } from "./user-memory";

/** Each write is one checkpoint, and its text says what was done. */
export class CheckpointFile extends File {
  private awaited: i32 = 0;

  write(from: Transfer): i32 {
    const id = Call.process.jobId;
    if (!jobs.has(id)) return Errno.IO;
    const job = jobs.get(id);
    if (this.awaited === 0) {
      const text = stringOf(SCRATCH, from.take(SCRATCH, SCRATCH_BYTES));
      if (from.error) return Errno.NONE;
      this.awaited = ++job.checkpointsAsked;
      checkpoint(id, bytesOf(text), text.length);
      // The bytes count only once the host has answered.
      from.done = 0;
    }
    if (job.checkpointsDone < this.awaited) return Errno.PENDING;
    this.awaited = 0;
    from.skip(from.remaining);
    return Errno.NONE;
  }
}

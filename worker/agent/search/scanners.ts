// The threads on which searches run. Ending a thread is the only way to stop a pattern that backtracks.

import { type Batch, type Findings, scan } from "./scan.ts";

/** It answers each batch with its findings, in order. */
export interface Thread {
  post(batch: Batch): void;
  terminate(): void;
}

export type StartThread = (onFindings: (findings: Findings) => void, onError: (error: Error) => void) => Thread;

/** One search's use of the threads. */
export interface Scanner {
  scan(batch: Batch): Promise<Findings>;
  /** Stops whatever is still being scanned. */
  close(): void;
}

export interface Scanners {
  /** Its threads can read a real folder for themselves. */
  readonly readsFolders: boolean;
  open(): Scanner;
}

interface Lane {
  readonly thread: Thread;
  readonly waiting: { resolve(findings: Findings): void; reject(error: Error): void }[];
  isBroken: boolean;
}

export const ON_THIS_THREAD: Scanners = {
  readsFolders: false,
  open: () => ({ scan: async (batch) => scan(batch), close: () => {} }),
};

/** A thread is started only when the others are busy, and kept for the next search if it has finished its work. */
export function threadedScanners(start: StartThread, maxThreads: number, readsFolders: boolean): Scanners {
  const spare: Lane[] = [];
  const newLane = (): Lane => {
    const fail = (error: Error): void => {
      lane.isBroken = true;
      for (const { reject } of lane.waiting.splice(0)) reject(error);
    };
    const lane: Lane = {
      thread: start((findings) => lane.waiting.shift()?.resolve(findings), fail),
      waiting: [],
      isBroken: false,
    };
    return lane;
  };
  const open = (): Scanner => {
    const lanes: Lane[] = [];
    const freest = (): Lane => {
      const [best] = lanes.sort((a, b) => a.waiting.length - b.waiting.length);
      if (best && (best.waiting.length < 2 || lanes.length === maxThreads)) return best;
      const lane = spare.pop() ?? newLane();
      lanes.push(lane);
      return lane;
    };
    return {
      scan: (batch) =>
        new Promise((resolve, reject) => {
          const { thread, waiting } = freest();
          waiting.push({ resolve, reject });
          thread.post(batch);
        }),
      close: () => {
        for (const lane of lanes.splice(0)) {
          if (lane.waiting.length === 0 && !lane.isBroken && spare.length < maxThreads) spare.push(lane);
          else lane.thread.terminate();
        }
      },
    };
  };
  return { readsFolders, open };
}

// Runs a program on this machine, with the variables that a guest has.

import { spawnSync } from "node:child_process";

const VARIABLES = { PATH: "/usr/bin:/bin", LANG: "C.UTF-8", PYTHONHASHSEED: "0" };

export interface Timed {
  readonly timeMs: number;
  readonly output: Buffer;
}

/** The best of some runs. */
export function runNatively([program = "", ...args]: readonly string[], cwd: string, count = 2, env = {}): Timed {
  const runs = Array.from({ length: count }, () => {
    const startMs = performance.now();
    const { stdout, error } = spawnSync(program, args, { cwd, env: { ...VARIABLES, ...env }, maxBuffer: 1 << 28 });
    if (error) throw error;
    return { timeMs: performance.now() - startMs, output: stdout };
  });
  return runs.reduce((best, run) => (run.timeMs < best.timeMs ? run : best));
}

// Some programs report what a whole conversation has used, where a turn's own use is wanted.

import { existsSync, readFileSync, writeFileSync } from "node:fs";

interface Noted {
  readonly turn: string;
  readonly before: number;
  readonly total: number;
}

/** The total is kept in a file. A turn that is read again, after a crash, comes to the same share. */
export function shareOf(file: string, turn: string, isResumed: boolean, total: number): number {
  const noted: Noted | undefined = existsSync(file) ? JSON.parse(readFileSync(file, "utf8") || "null") : undefined;
  const last = isResumed ? (noted?.total ?? 0) : 0;
  const before = noted?.turn === turn ? noted.before : last;
  writeFileSync(file, JSON.stringify({ turn, before, total } satisfies Noted));
  // A version that counts each turn alone can report less.
  return total < before ? total : total - before;
}

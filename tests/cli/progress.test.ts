import { afterEach, expect, test, vi } from "vitest";
import { showBusy } from "../../hosts/cli/progress.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function written(isTTY: boolean, waitMs: number, isPiped = false) {
  vi.useFakeTimers();
  let text = "";
  const write = (piece: string) => {
    text += piece;
  };
  vi.spyOn(process, "stderr", "get").mockReturnValue({ isTTY, hasColors: () => false, write } as never);
  vi.spyOn(process, "stdout", "get").mockReturnValue({ isTTY: isTTY && !isPiped } as never);
  const end = showBusy(() => "Undoing");
  vi.advanceTimersByTime(waitMs);
  end();
  vi.advanceTimersByTime(60_000);
  return text;
}

test("a terminal is told at once and by the second, and the line is taken away", () => {
  const shown = written(true, 2000).split("\x1b8\x1b[J");
  expect(shown).toEqual(["\x1b7", "Undoing…", "Undoing… 1 s", "Undoing… 2 s", ""]);
});

test("a log, or a terminal that a pipe shares, is told only of long work", () => {
  expect([written(false, 9000), written(true, 9000, true)]).toEqual(["", ""]);
  expect(written(false, 25_000)).toBe("Undoing…\nUndoing…\n");
});

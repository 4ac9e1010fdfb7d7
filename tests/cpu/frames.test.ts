import { describe, expect, test } from "vitest";
import { lacksLinux, runScript, sharedMachine, workspaceOf } from "../sandbox/linux.ts";

// Each page is read while it is the newest frame, so some are the last before the core's memory has to grow.
const READ_PAGE_ENDS = `
import mmap
m = mmap.mmap(-1, 100 << 20, mmap.MAP_PRIVATE)
print(sum(m[at] + m[at] for at in range(4095, len(m), 4096)))`;

describe.skipIf(lacksLinux())("the interpreter", () => {
  const machine = sharedMachine({ jit: false });

  test("reads the last byte of any frame", async () => {
    const result = await runScript(machine(), (await workspaceOf()).view, `python3 -c '${READ_PAGE_ENDS}'`);
    expect(result).toMatchObject({ stdout: "0\n", exitCode: 0, notices: [] });
  });
});

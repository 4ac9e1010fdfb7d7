import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { instantiateCore } from "../../worker/core/instance.ts";

test("bytes survive the trip into a core whose memory must grow", async () => {
  const core = await instantiateCore(await compileCore());
  const bytes = new Uint8Array(3_000_000).map((_, index) => index);
  expect(Buffer.compare(core.view(core.copyIn(bytes), bytes.length), bytes)).toBe(0);
});

test("a broken invariant in the core is thrown with its message", async () => {
  const core = await instantiateCore(await compileCore());
  expect(() => core.exports.allocate(2 ** 31)).toThrow(/Allocation too large/);
});

import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { Core } from "../../worker/core/core.ts";
import { seeded } from "../support/random.ts";

// Without the host's hashing, so that the core does it all.
const core = await Core.start(await compileCore());
const random = seeded(1);
const data = new Uint8Array(300_000).map(random.word);
const expected = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

test("it agrees with OpenSSL at every length around the block size, and on long input", () => {
  for (const length of [...Array(260).keys(), 65_535, 65_536, 65_537, data.length]) {
    expect(core.sha256(data.subarray(0, length))).toBe(expected(data.subarray(0, length)));
  }
});

test("streams may be fed in any pieces, in turn with each other and with other calls", () => {
  const streams = [0, 1, 2].map(() => ({ hasher: core.createSha256(), fed: 0 }));
  for (let turn = 0; turn < 600; turn++) {
    const stream = random.pick(streams);
    const length = random.below(150);
    stream.hasher.update(data.subarray(stream.fed, stream.fed + length));
    stream.fed += length;
    core.sha256("something else");
  }
  for (const { hasher, fed } of streams) expect(hasher.digest()).toBe(expected(data.subarray(0, fed)));
});

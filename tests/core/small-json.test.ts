import fc from "fast-check";
import { expect, test } from "vitest";
import { SMALL_JSON_BYTES, writeSmallJson } from "../../worker/core/small-json.ts";

function written(value: unknown) {
  const out = new Uint8Array(2 * SMALL_JSON_BYTES);
  const size = writeSmallJson(value, out);
  expect(out.subarray(SMALL_JSON_BYTES).some(Boolean)).toBe(false);
  return size === undefined ? size : Buffer.from(out.subarray(0, size)).toString();
}

test("it writes what JSON.stringify does, or gives up, and stays within its room", () => {
  const values = fc.oneof(
    fc.jsonValue(),
    fc.anything({ withDate: true, withBoxedValues: true, withSparseArray: true }),
  );
  const agrees = fc.property(values, fc.nat(1100), (value, padding) => {
    for (const each of [value, ["x".repeat(padding), value]])
      expect([undefined, JSON.stringify(each)]).toContain(written(each));
  });
  fc.assert(agrees, { seed: 1, numRuns: 3000 });
  const plain = { a: [0, -0, 10, -1, 2 ** 31, 0.5, Number.NaN, true, null, [], {}], gone: undefined, "": "text" };
  expect(written(plain)).toBe(JSON.stringify(plain));
});

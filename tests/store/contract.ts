// What every store must do. `open` gives another connection to the same, initially empty, store.

import type { Row, Store } from "../../worker/ports/store.ts";
import { equal } from "../support/portable-checks.ts";

const bytes = (...values: number[]) => new Uint8Array(values);
const rowsFor = (...keys: string[]) => keys.map((key, index): Row => [key, bytes(index)]);

export const storeContract: Record<string, (open: () => Promise<Store>) => Promise<void>> = {
  "gives back each value, an empty one too, in the order asked": async (open) => {
    const store = await open();
    const window = bytes(9, 0, 255, 9).subarray(1, 3);
    await store.write([
      ["a", window],
      ["empty", bytes()],
      ['名/"😀\n', bytes(7)],
    ]);
    equal(await store.get(['名/"😀\n', "missing", "a", "empty", "a"]), [[7], undefined, [0, 255], [], [0, 255]]);
    equal([await store.get(["empty"]), await store.get(["missing"]), await store.get([])], [[[]], [undefined], []]);
    equal(await store.has(["empty", "missing", "a"]), [true, false, true]);
  },

  "finds many keys at once, whether they lie together or far apart": async (open) => {
    const store = await open();
    const all = Array.from({ length: 1200 }, (_, index) => index);
    const isStored = (index: number) => index % 7 !== 0;
    const keyOf = (index: number) => `row/${String(index).padStart(4, "0")}`;
    const valueAt = (index: number) => [index >> 8, index & 255];
    await store.write(all.filter(isStored).map((index): Row => [keyOf(index), bytes(...valueAt(index))]));
    const asked = [1, 2, 40].map((gap) => all.filter((index) => index % gap === 0).toReversed());
    const expected = asked.map((some) => some.map((index) => (isStored(index) ? valueAt(index) : undefined)));
    for (const [turn, some] of asked.entries()) {
      equal(await store.get(some.map(keyOf)), expected[turn]);
      equal(await store.has(some.map(keyOf)), some.map(isStored));
    }
    equal(await Promise.all(asked.map((some) => store.get(some.map(keyOf)))), expected);
  },

  "applies a write's rows in order": async (open) => {
    const store = await open();
    await store.write(rowsFor("kept", "gone"));
    await store.write([
      ["gone", bytes(1)],
      ["gone", undefined],
      ["kept", undefined],
      ["kept", bytes(2)],
      ["never", undefined],
    ]);
    equal(await store.scan({ prefix: "" }), [["kept", [2]]]);
  },

  "scans only the prefix, either way, from a cursor, up to a limit": async (open) => {
    const store = await open();
    await store.write(rowsFor("a/2", "a", "a/1", "a/😀", "a0", "a/10", "a/", "a.", "A/1"));
    equal(await store.keys({ prefix: "a/" }), ["a/", "a/1", "a/10", "a/2", "a/😀"]);
    equal(await store.scan({ prefix: "a/", after: "a/1", limit: 2 }), [
      ["a/10", [5]],
      ["a/2", [0]],
    ]);
    equal(await store.scan({ prefix: "a/", after: "a/2", reverse: true, limit: 2 }), [
      ["a/10", [5]],
      ["a/1", [2]],
    ]);
    equal(await store.keys({ prefix: "a/", reverse: true, limit: 1 }), ["a/😀"]);
    equal(await store.keys({ prefix: "a/", after: "a/", reverse: true }), []);
    equal(await store.scan({ prefix: "b/" }), []);
  },

  "writes nothing when a condition fails": async (open) => {
    const store = await open();
    await store.write([["head", bytes(1)]]);
    for (const condition of [
      ["head", bytes(2)],
      ["head", undefined],
      ["other", bytes()],
    ] as Row[]) {
      equal(await store.write(rowsFor("x", "head"), { expected: [["x", undefined], condition] }), false);
    }
    equal(await store.scan({ prefix: "" }), [["head", [1]]]);
    equal(
      await store.write(rowsFor("x"), {
        expected: [
          ["x", undefined],
          ["head", bytes(1)],
        ],
      }),
      true,
    );
  },

  "writes nothing when a row fails part of the way through": async (open) => {
    const store = await open();
    const many = rowsFor(...Array.from({ length: 300 }, (_, index) => `row/${index}`));
    const failed = await store.write([...many, ["bad", (() => {}) as never]]).then(
      () => false,
      () => true,
    );
    equal([failed, await store.keys({ prefix: "" })], [true, []]);
    equal(await store.write(many), true);
    equal((await store.keys({ prefix: "row/" })).length, 300);
  },

  "lets exactly one of several racing connections win": async (open) => {
    const stores = [await open(), await open(), await open()];
    const won = await Promise.all(
      stores.map((store, index) => store.write([["head", bytes(index)]], { expected: [["head", undefined]] })),
    );
    equal(won.filter(Boolean).length, 1);
    for (const store of stores) equal(await store.get(["head"]), [[won.indexOf(true)]]);
  },

  "keeps large values across closing, compacting and opening": async (open) => {
    const large = new Uint8Array(3_000_000).map((_, index) => index % 251);
    const first = await open();
    await first.write([["large", large]], { relaxed: true });
    await first.compact();
    await first.close();
    const [found] = await (await open()).get(["large"]);
    equal([found?.length, found?.every((byte, index) => byte === large[index])], [large.length, true]);
  },
};

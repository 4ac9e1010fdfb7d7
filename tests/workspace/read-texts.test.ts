import { expect, test } from "vitest";
import { BothyError } from "../../worker/errors.ts";
import { readTexts } from "../../worker/workspace/read-texts.ts";

const MIB = 2 ** 20;

test("a search reads only the start of a photo, holds few long texts at once, and keeps the order", async () => {
  const files = new Map<string, Uint8Array>();
  const [photo, log] = [new Uint8Array(8 * MIB), new Uint8Array(3 * MIB).fill(65)];
  for (let index = 0; index < 300; index++)
    files.set(`${index}.jpg`, photo).set(`${index}.txt`, log.subarray(0, index));
  for (let index = 0; index < 9; index++) files.set(`${index}.log`, log);
  let readBytes = 0;
  const read = (path: string, offset: number, length: number) => {
    const bytes = files.get(path)?.subarray(offset, offset + length);
    if (!bytes) throw new BothyError("file-refused", "It has gone.");
    readBytes += bytes.length;
    return bytes;
  };

  const sizes = [];
  for await (const texts of readTexts({ read }, ["gone", ...files.keys()], 2 * MIB)) {
    expect([...texts.values()].filter(({ length }) => length > MIB).length).toBeLessThanOrEqual(2);
    sizes.push(...Array.from(texts, ([path, { length }]) => [path, length]));
  }
  const texts = [...files].filter(([path]) => !path.endsWith(".jpg"));
  expect(sizes).toEqual(texts.map(([path, { length }]) => [path, Math.min(length, 2 * MIB)]));
  expect(readBytes).toBeLessThan(40 * MIB);
});

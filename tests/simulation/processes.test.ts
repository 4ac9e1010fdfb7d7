import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { seeded } from "../support/random.ts";

const PATHS = [..."abcdefghijkl"];

function counting() {
  const { folder, home, run } = bothyIn(Object.fromEntries(PATHS.map((path) => [path, "0"])));
  const script = fileURLToPath(new URL("./counting-process.mjs", import.meta.url));
  const acknowledged: number[] = [];
  return {
    acknowledged,
    start: (times: number) => {
      const child = spawn(process.execPath, [script, folder, home, `${times}`, ...PATHS], {
        env: {},
        stdio: ["ignore", "pipe", "inherit"],
      });
      child.stdout.on("data", (lines) => acknowledged.push(...`${lines}`.trim().split("\n").map(Number)));
      return child;
    },
    /** After the next command, which must find the history sound, the folder whole and no stray file. */
    count: async () => {
      expect((await run(["verify"])).status).toBe(0);
      expect(readdirSync(folder)).toEqual(PATHS);
      const texts = new Set(PATHS.map((path) => readFileSync(join(folder, path), "utf8")));
      expect(texts.size).toBe(1);
      return Number.parseInt([...texts][0], 10);
    },
  };
}

test("processes that race on one folder, from its very first use, lose no update", async () => {
  const { start, count, acknowledged } = counting();
  const endings = await Promise.all([1, 2, 3, 4].map(() => once(start(8), "close")));
  expect(endings.map(([status]) => status)).toEqual([0, 0, 0, 0]);
  expect([await count(), new Set(acknowledged).size]).toEqual([32, 32]);
});

test("a process that is killed in mid-commit loses nothing acknowledged, and its lock dies with it", async () => {
  const { start, count, acknowledged } = counting();
  const random = seeded(1);
  for (let round = 0; round < 10; round++) {
    const child = start(Infinity);
    await once(child.stdout, "data");
    await sleep(random.below(40));
    child.kill("SIGKILL");
    await once(child, "close");
    expect([0, 1]).toContain((await count()) - acknowledged.at(-1));
  }
});

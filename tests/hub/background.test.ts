import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { scratchFolder } from "../support/scratch.ts";
import { clientOf } from "./hub.ts";

test("one background hub serves several folders, and serves them again after a stop", async () => {
  const bothy = bothyIn({ "a.txt": "A" });
  const other = scratchFolder({ "b.txt": "B" });
  onTestFinished(async () => void (await bothy.run(["hub", "stop"])));
  const json = async (...args: string[]) => JSON.parse((await bothy.run([...args, "--json"])).stdout);
  expect(await json("hub", "status")).toMatchObject({ running: false });

  const [first, second] = await Promise.all([json("hub", "start"), json("-C", other, "hub", "start")]);
  expect(second.address).toBe(first.address);
  expect(await clientOf(first.address, first.token, first.workspace).read("a.txt")).toBe("A");
  expect(await clientOf(first.address, first.token, second.workspace).read("b.txt")).toBe("B");
  expect(statSync(join(bothy.home, "hub.json")).mode & 0o077).toBe(0);

  await bothy.run(["hub", "stop"]);
  expect(await json("hub", "status")).toMatchObject({ running: false });
  await json("hub", "start");
  const { workspaces } = await json("hub", "status");
  expect(workspaces.map(({ path }) => path).sort()).toEqual([bothy.folder, other].sort());
});

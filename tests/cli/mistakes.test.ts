// What a newcomer types first, and wrongly. Each answer must say what to do next.

import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";

const environments = await preparedEnvironments();

test.each([
  ["init", 2, "Any folder is a workspace"],
  ["status", 2, "bothy review"],
  ["frobnicate", 2, "bothy --help"],
  ["run --modle x", 2, "bothy run --help"],
  ["review approve", 2, "bothy review approve --help"],
  ["run x --yes --read-only", 2, "bothy run --help"],
  ["run x --attach nope.png", 1, "Check the path"],
  ["sheet edit nope.xlsx trim A:A", 1, "Check the path"],
  ["sheet set a.xlsx A1 =SUM(1;2)", 1, "separated by commas"],
])("bothy %s", async (line, status, advice) => {
  expect(await bothyIn().run(line.split(" "))).toMatchObject({ status, stderr: expect.stringContaining(advice) });
});

test("it tells its version, and its help puts every command under a heading", async () => {
  const { run } = bothyIn();
  expect((await run(["--version"])).stdout).toBe(`${manifest.version}\n`);
  expect((await run(["--help"])).stdout).not.toContain("Commands:");
});

test.skipIf(environments.isLacking).each([
  ["npm", "bothy exec --with node -- npm"],
  ["ffmpeg", "give --with its Debian package"],
])("a program that is not in the sandbox, such as %s", async (program, advice) => {
  const result = await bothyIn().run(["exec", program], { env: environments.variables });
  expect(result).toMatchObject({ status: 127, stderr: expect.stringContaining(advice) });
});

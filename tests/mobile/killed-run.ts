// One task, with its page killed twice. Each WebView and each native host is put through it.

import { expect } from "vitest";
import { withResolvers } from "./phone.ts";
import { eventually, KEY, type startPhone } from "./running.ts";

const PRIMES = `import time
with open("count.txt", "a") as out:
    print(sum(all(n % d for d in range(2, n)) for n in range(2, 1000)), file=out)
print("counted", flush=True)
time.sleep(3)
`;

export async function killedRun(phone: Awaited<ReturnType<typeof startPhone>>) {
  const { engine, view, bridge, native } = phone;
  let isKeySeen = false;
  phone.taps.add((frame) => {
    isKeySeen ||= frame.includes(KEY);
  });
  const asked = withResolvers();
  const mock = await phone.useModel([
    { calls: [["write_file", { path: "primes.py", content: PRIMES }]] },
    { calls: [["run_command", { command: "python3 primes.py && cat count.txt" }]] },
    () => new Promise(() => asked.resolve()),
    ({ result }) => ({ text: `There are ${result.match(/^\d+$/m)}.` }),
  ]);
  let starts = 0;
  bridge.watch(() => bridge.status.state === "ready" && starts++);
  const counted = withResolvers();
  bridge.listen((event) => event.type === "run" && event.live?.output?.includes("counted") && counted.resolve());

  await engine.runs.send("r1", { id: "m1", text: "Count the primes under 1000" });
  await counted.promise;
  view.kill();
  await asked.promise;
  view.kill();
  await eventually(() => starts).toBe(2);
  await phone.ended("r1");

  // On resuming, the run notes that the workspace has come to need Python.
  const journal = (await phone.journal("r1")).filter(({ type }) => type !== "settings");
  expect(journal.map(({ type }) => type)).toEqual(["task", "reply", "result", "reply", "result", "reply", "end"]);
  expect(journal.slice(-2)).toMatchObject([{ text: "There are 168." }, { outcome: "done" }]);
  expect(await engine.files.open("count.txt")).toEqual({ kind: "text", text: "168\n" });
  expect(await engine.history.log(10)).toHaveLength(2);
  expect(await engine.machine.verify()).toMatchObject({ problems: [] });
  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill(`Bearer ${KEY}`));
  expect(isKeySeen).toBe(false);
  expect(native.shown).toContainEqual(
    expect.objectContaining({
      runs: [expect.objectContaining({ text: expect.stringContaining("python3 primes.py") })],
    }),
  );
  await eventually(() => native.shown.at(-1)).toMatchObject({ method: "work.show", runs: [] });
}

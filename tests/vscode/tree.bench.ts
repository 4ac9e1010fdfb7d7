// Times the extension in code-server with 200 real builders. Vitest runs it, as it shares the editor's test set-up.

import { test } from "vitest";
import { median, rounded } from "../../benches/core/measure.ts";
import { crewModel, eventually, repositoryWith, write } from "../crew/crew.ts";
import { openEditor } from "./editor.ts";

const BUILDERS = 200;
const REGROUPINGS = 9;
const CHANGES = 20;
const GROUPINGS = ["area", "architect", "stage"];

const report = (work, valueMs) => process.stdout.write(`${work.padEnd(66)} ${rounded(valueMs).padStart(6)} ms\n`);

async function reportFrames(page, work, act) {
  await page.evaluate(() => {
    const times = [];
    globalThis.frameTimes = times;
    const note = (timeMs) => {
      times.push(timeMs);
      if (globalThis.frameTimes === times) requestAnimationFrame(note);
    };
    requestAnimationFrame(note);
  });
  await act();
  const times = await page.evaluate("frameTimes");
  const gaps = times.slice(1).map((timeMs, index) => timeMs - times[index]);
  gaps.sort((a, b) => a - b);
  report(`Frame ${work}, 95th percentile`, gaps[Math.floor(0.95 * gaps.length)]);
  report("  and the longest", gaps.at(-1));
}

/** From the press of the title's button until the first row shows the next grouping. */
async function regroupMs(agents, by) {
  await agents.hover();
  await agents.getByRole("button", { name: new RegExp(`Group by ${by}`, "i") }).waitFor();
  return agents.evaluate(async (pane) => {
    const firstRow = () => pane.querySelector('[role=treeitem][data-index="0"]')?.textContent;
    const [before, startMs] = [firstRow(), performance.now()];
    pane.querySelector('[aria-label*="Group by"]').click();
    while ([before, undefined].includes(firstRow())) await new Promise(requestAnimationFrame);
    return performance.now() - startMs;
  });
}

test(`the tree with ${BUILDERS} builders`, async () => {
  const { model } = await crewModel(({ phase }) => (phase === "implement" ? write("b.txt", "b\n") : undefined));
  const repository = repositoryWith();
  const { crew, settings, start } = repository;
  settings({ builder: { model } });
  await start();
  for (let count = 0; count < BUILDERS; count++) await crew.spawn({ task: `Task ${count}` });
  const settled = () =>
    eventually(async () => (await crew.status()).builders.every(({ state }) => state === "waiting")).toBe(true);
  await settled();

  const { page, view, command, shoot } = await openEditor(repository);
  const agents = view("Agents");
  await page.getByRole("tab", { name: "Bothy" }).click();
  await agents.getByRole("treeitem").nth(3).waitFor();
  const laps = [];
  while (laps.length < REGROUPINGS) laps.push(await regroupMs(agents, GROUPINGS[laps.length % GROUPINGS.length]));
  report(`Regrouping ${BUILDERS} builders (median of ${REGROUPINGS})`, median(laps));
  await shoot("many");

  await reportFrames(page, "scrolling them", async () => {
    for (let turn = 0; turn < 120; turn++) await page.mouse.wheel(0, turn < 60 ? 70 : -70);
  });
  await reportFrames(page, `while ${CHANGES} of them take a message in turn`, async () => {
    for (let count = 0; count < CHANGES; count++) await crew.send({ to: `task-${count}`, text: "Go on" });
    await settled();
  });
  await command("Developer: Show Running Extensions");
  const activation = await page.locator(".extension", { hasText: "Bothy" }).locator(".activation-time").innerText();
  report("Activation, as the editor gives it", Number(/\d+/.exec(activation)));
});

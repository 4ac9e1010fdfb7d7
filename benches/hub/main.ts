// Measures a hub beside Hocuspocus on the same edits. Names narrow it: delay, screens, commits, memory.

import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { rounded } from "../core/measure.ts";
import { bothySide, type Edit, hocuspocusSide, type Side } from "./members.ts";
import { screenToScreen } from "./screens.ts";

const MEMBERS = 100;
const EDITS = 500;
const WARM_UP = 50;
const SECONDS = 5;

const isWanted = (name: string): boolean => process.argv.length === 2 || process.argv.includes(name);
const percentile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] as number;
const delays = (times: readonly number[]): string =>
  `${rounded(percentile(times, 0.5))} / ${rounded(percentile(times, 0.99))} ms`;

let texts = 0;
const nextText = (): string => `The value of edit ${++texts}`;

function print(work: string, ours: string, peer: string, target: string): void {
  console.log(`${work.padEnd(68)} ${ours.padStart(24)} ${peer.padStart(24)}  ${target}`);
}

async function compare(work: string, target: string, measure: (side: Side) => Promise<string>): Promise<void> {
  const figures: string[] = [];
  for (const start of [bothySide, hocuspocusSide]) {
    const side = await start();
    figures.push(await measure(side).finally(side.stop));
  }
  print(work, figures[0] ?? "", figures[1] ?? "", target);
}

async function delay(side: Side): Promise<string> {
  let [left, onAll] = [0, (): void => {}];
  const members = await side.room(MEMBERS, () => --left === 0 && onAll());
  const times: number[] = [];
  for (let edit = 0; edit < WARM_UP + EDITS; edit++) {
    left = MEMBERS - 1;
    const arrived = new Promise<number>((resolve) => {
      onAll = () => resolve(performance.now());
    });
    const startMs = performance.now();
    await (members[edit % MEMBERS] as Edit)([nextText()]);
    times.push((await arrived) - startMs);
    await sleep(5);
  }
  return delays(times.slice(WARM_UP));
}

/** Each member waits for its acknowledgement before it sends more. */
function commits(memberCount: number, atOnce: number): (side: Side) => Promise<string> {
  return async (side) => {
    const members = await side.room(memberCount);
    let [count, isOver] = [0, false];
    const working = members.map(async (edit) => {
      while (!isOver) {
        await edit(Array.from({ length: atOnce }, nextText));
        count += atOnce;
      }
    });
    await sleep(2000);
    const [before, counted, startMs] = [await side.usage(), count, performance.now()];
    await sleep(SECONDS * 1000);
    const [after, made, seconds] = [await side.usage(), count - counted, (performance.now() - startMs) / 1000];
    isOver = true;
    await Promise.all(working);
    return `${rounded(made / seconds)}/s, ${rounded(((after.cpuSeconds - before.cpuSeconds) * 1e6) / made)} µs each`;
  };
}

async function memory(side: Side): Promise<string> {
  for (let rooms = 0; rooms < 1000 / MEMBERS; rooms++)
    for (const edit of await side.room(MEMBERS)) await edit([nextText()]);
  return `${rounded((await side.usage()).memoryBytes / 1e6)} MB`;
}

print(`Load ${rounded(loadavg()[0] ?? 0)}`, "Bothy", "Hocuspocus", "Target");
if (isWanted("delay"))
  await compare("An edit reaches the last of 100 members: median / 99th percentile", "50 ms", delay);
for (const rows of isWanted("screens") ? [50, 5000] : []) {
  const times = (await screenToScreen(MEMBERS, rows > 50 ? 40 : 120, rows)).slice(20);
  print(`Enter in one grid to the value in another, ${rows} rows, 100 members`, delays(times), "", "50 ms");
}
for (const [members, atOnce] of isWanted("commits")
  ? ([
      [MEMBERS, 1],
      [10, 1],
      [10, 32],
    ] as const)
  : []) {
  await compare(
    `Acknowledged edits, and the server's CPU: ${members} members, ${atOnce} at a time`,
    "5,000/s",
    commits(members, atOnce),
  );
}
if (isWanted("memory")) await compare("Memory with 1,000 members connected, after an edit by each", "500 MB", memory);

// Times each feature through each interface, on a project of the usual size and on one ten times as large.

import { prepareEnvironments } from "../../hosts/node/environments/index.ts";
import { rounded } from "../core/measure.ts";
import { Project } from "./project.ts";
import { SESSIONS, STEPS } from "./sessions.ts";

const SCALES = [1, 10];

const wanted = process.argv.slice(2);
const names = Object.keys(SESSIONS).filter((name) => wanted.length === 0 || wanted.includes(name));
const times = new Map<string, number[]>();

await prepareEnvironments([]);
for (const name of names) {
  for (const scale of SCALES) {
    const project = new Project(scale);
    await SESSIONS[name]?.(project, async (step, work) => {
      const startMs = performance.now();
      const result = await work();
      const [key, tookMs] = [`${name}: ${step}`, performance.now() - startMs];
      times.set(key, [...(times.get(key) ?? []), tookMs]);
      console.error(`${key}, at ${scale} times the size: ${rounded(tookMs)} ms`);
      return result;
    }).finally(() => project.remove());
  }
}

const rows = STEPS.map((step) => [
  step,
  ...names.map((name) => times.get(`${name}: ${step}`)?.map(rounded).join(" / ")),
]);
const head = ["Usual / ten times, ms", ...names];
for (const row of [head, head.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);

// Times each feature through each interface, on a project of the usual size and on one ten times as large.
// Name columns to run only those, as in `Browser Hub`. `--scale 1` takes one size.

import { parseArgs } from "node:util";
import { prepareEnvironments } from "../../hosts/node/environments/index.ts";
import { rounded } from "../core/measure.ts";
import { Project } from "./project.ts";
import { SESSIONS } from "./sessions.ts";
import { STEPS } from "./steps.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: { type: "string", multiple: true, default: ["1", "10"] } },
});
const scales = values.scale.map(Number);
const names = positionals.length > 0 ? positionals : Object.keys(SESSIONS);
const unknown = names.find((name) => !Object.hasOwn(SESSIONS, name));
if (unknown) throw new Error(`There is no column ${unknown}. Choose among: ${Object.keys(SESSIONS).join(", ")}.`);
const times = new Map<string, number[]>();

await prepareEnvironments([]);
for (const name of names) {
  for (const scale of scales) {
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
const head = [`At ${scales.join(" / ")} times the usual size, ms`, ...names];
for (const row of [head, head.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);

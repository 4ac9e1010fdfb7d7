// What the benchmark loads in Chromium.

import { Sandbox } from "../../hosts/browser/sandbox.ts";
import { type Laps, timeLaps } from "./laps.ts";
import { inputs } from "./workloads.ts";

const files = inputs();

export function laps(argv: readonly string[]): Promise<Laps> {
  return timeLaps(() => Sandbox.create({ with: ["python"], environments: "/environments/", files }), argv);
}

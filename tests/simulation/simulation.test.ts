import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { FAULTS } from "./machine.ts";
import { MISHAPS, simulateNetwork } from "./network.ts";
import { simulate } from "./simulate.ts";

// SEEDS is a count, or a range such as 4711-4711 to replay a failure.
const range = (process.env.SEEDS ?? (import.meta.env.MODE === "long" ? "10000" : "120")).split("-").map(Number);
const [first, last] = range.length === 2 ? range : [1, range[0]];

test(`nothing is lost, repeated, torn or overwritten unseen, in seeds ${first} to ${last}`, {
  timeout: 0,
}, async () => {
  const core = await compileCore();
  const struck = new Set<string>();
  for (let seed = first; seed <= last; seed++) {
    const faults = await simulate(core, seed).catch((error) => {
      error.message = `Seed ${seed}: ${error.message}`;
      throw error;
    });
    for (const fault of Object.keys(faults)) struck.add(fault);
  }
  if (last - first > 20) expect(struck).toEqual(new Set(FAULTS));
});

test(`replicas converge and lose nothing on a bad network, in seeds ${first} to ${last}`, { timeout: 0 }, async () => {
  const core = await compileCore();
  const seen = new Set<string>();
  for (let seed = first; seed <= last; seed++) {
    const mishaps = await simulateNetwork(core, seed).catch((error) => {
      error.message = `Seed ${seed}: ${error.message}`;
      throw error;
    });
    for (const mishap of mishaps) seen.add(mishap);
  }
  if (last - first > 20) expect(seen).toEqual(new Set([...MISHAPS, "proposal"]));
});

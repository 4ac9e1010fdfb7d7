// Prints the report of `bothy exec --profile`.

import type { Profile, Tally } from "../../worker/sandbox/profile.ts";
import { notice, paint } from "./output.ts";

const ROW_LIMIT = 10;

function printTable(title: string, tallies: Record<string, Tally>): void {
  const rows = Object.entries(tallies).sort(([, a], [, b]) => b.timeMs - a.timeMs || b.count - a.count);
  if (rows.length > 0) notice(paint("bold", title, process.stderr));
  for (const [name, { count, timeMs }] of rows.slice(0, ROW_LIMIT)) {
    const figures = [count > 0 && count.toLocaleString("en"), timeMs > 0 && `${timeMs.toFixed(1)} ms`];
    notice(`  ${name.padEnd(36)}${figures.map((figure) => (figure ? figure.padStart(14) : "")).join("")}`);
  }
}

export function printProfile(profile: Profile): void {
  printTable("Time", profile.activities);
  printTable("Events", profile.events);
  printTable("Routines", profile.routines);
  printTable("System calls", profile.systemCalls);
}

// Where a sandbox's time went. The other side is wasm-core/guest/profile/.

const TABLES = ["activities", "events", "routines", "systemCalls"] as const;

export interface Tally {
  readonly count: number;
  readonly timeMs: number;
}

/** Tallies by name. Activities have only times, events and routines only counts. */
export type Profile = Record<(typeof TABLES)[number], Record<string, Tally>>;

export function emptyProfile(): Profile {
  return { activities: {}, events: {}, routines: {}, systemCalls: {} };
}

export function addToProfile(profile: Profile, table: number, name: string, count: number, timeMs: number): void {
  const tallies = profile[TABLES[table] ?? "events"];
  tallies[name] = { count: count + (tallies[name]?.count ?? 0), timeMs: timeMs + (tallies[name]?.timeMs ?? 0) };
}

// Builders in groups, as the app and the editor both list them.

import type { BuilderView } from "./api.ts";

export const GROUPINGS = ["stage", "area", "architect"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Group {
  /** Empty for the builders that have no area. */
  readonly name: string;
  /** Each with what the grouping does not already say. */
  readonly rows: readonly { readonly builder: BuilderView; readonly aside: string }[];
}

const STAGES = ["queued", "specify", "plan", "investigate", "implement", "fix", "review", "verify"];
const ENDS = ["merged", "done"];

const stageOf = ({ state, phase }: BuilderView): string => (state === "queued" || ENDS.includes(state) ? state : phase);

export const nextGrouping = (now: Grouping): Grouping =>
  GROUPINGS[(GROUPINGS.indexOf(now) + 1) % GROUPINGS.length] as Grouping;

/** Only groups that have builders. */
export function grouped(builders: readonly BuilderView[], by: Grouping): Group[] {
  const groups = new Map<string, Group["rows"][number][]>();
  for (const builder of builders) {
    const name = by === "stage" ? stageOf(builder) : (builder[by] ?? "");
    const row = { builder, aside: by === "stage" ? (builder.area ?? builder.architect) : stageOf(builder) };
    if (!groups.get(name)?.push(row)) groups.set(name, [row]);
  }
  const rank = (name: string): number => {
    if (by === "architect" && name === "main") return -1;
    if (by !== "stage") return name === "" ? 1 : 0;
    return STAGES.includes(name) ? STAGES.indexOf(name) : STAGES.length + ENDS.indexOf(name) + 1;
  };
  return Array.from(groups, ([name, rows]) => ({ name, rows })).sort(
    (a, b) => rank(a.name) - rank(b.name) || a.name.localeCompare(b.name),
  );
}

export const needsPerson = ({ state }: Pick<BuilderView, "state">): boolean =>
  ["waiting", "approved", "failed"].includes(state);

/** What to send `main`, which then makes and briefs the architect. */
export const architectRequest = (name: string, purpose: string): string =>
  `Add an architect called ${name}, and give it a full brief from what you know of this project. It is for: ${purpose}`;

/** What a person's remark on some lines of a builder's work says. */
export function remarkOn(path: string, lines: string | undefined, quoted: string, remark: string): string {
  const quote = quoted.trimEnd().replace(/^/gm, "> ");
  return [`About ${path}${lines ? `:${lines}` : ""}`, quoted && quote, remark].filter(Boolean).join("\n\n");
}

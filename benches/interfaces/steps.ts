// The day's work that is taken through each interface.

import type { Project } from "./project.ts";

/** Times the work, and gives its result. */
export type Step = <T>(name: (typeof STEPS)[number], work: () => Promise<T>) => Promise<T>;
export type Session = (project: Project, step: Step) => Promise<void>;

export const STEPS = [
  "Start",
  "Import it as a zip",
  "Search every file",
  "Change a line of a long file",
  "A command rewrites a tenth of the files",
  "Its diff",
  "Why a file is as it is",
  "Undo it",
  "The history",
  "An agent proposes the same",
  "Approve that",
  "Read a page of a CSV file",
  "Set a cell in it",
  "Sort it",
  "Save it as a workbook",
  "Fill a column of that with a formula",
  "Audit it",
  "Git: commit every file",
  "Git: status",
  "Verify",
  "Free old versions",
  "Export",
  "Export the files as a zip",
  "Share as a room",
  "Join that room",
] as const;

export const REWRITE = "find vendor -type f -exec sed -i s/const/let/ {} +";
export const REWRITTEN = "vendor/part-0/harbour-0.js";
export const [OLD_LINE, NEW_LINE] = ["Note 2500:", "Note 2500, checked:"];
export const SORTING = (rows: number) => ({ op: "sort", range: `A2:D${rows + 1}`, by: [{ column: "D" }] }) as const;

// Git's answers as plain text, for the command line and for a model.

import type { Branches } from "./branches.ts";
import type { Change } from "./changes.ts";
import { subjectOf } from "./commit.ts";
import type { GitCommit } from "./graph.ts";
import type { Merged } from "./merge.ts";
import type { Fetched, Pushed } from "./remotes.ts";
import { listed, shortId } from "./repository.ts";
import type { GitStatus } from "./status.ts";

export const files = ({ length }: readonly string[]): string =>
  `${length.toLocaleString("en")} file${length === 1 ? "" : "s"}`;

export function statusLines({ branch, head, upstream, merging, conflicts, staged, unstaged }: GitStatus): string[] {
  const section = (title: string, lines: readonly string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
  const rows = (changes: readonly Change[]): string[] =>
    changes.map(({ change, path }) => `  ${change.padEnd(10)}${path}`);
  const apart = upstream && `, ${upstream.ahead} ahead of ${upstream.name} and ${upstream.behind} behind`;
  const changes = [
    ...section(
      "In conflict:",
      conflicts.map((path) => `  ${path}`),
    ),
    ...section("Staged:", rows(staged)),
    ...section("Not staged:", rows(unstaged)),
  ];
  return [
    `On ${branch ?? `no branch, at ${shortId(head ?? "")}`}${head ? (apart ?? "") : ", with no commit yet"}.`,
    ...(merging === undefined ? [] : [`A merge is under way: ${subjectOf(merging)}`]),
    ...(changes.length > 0 ? changes : ["Nothing has changed."]),
  ];
}

export const logLines = (commits: readonly GitCommit[]): string[] =>
  commits.map(
    ({ id, time, author, message }) => `${shortId(id)}  ${time.slice(0, 10)}  ${author}  ${subjectOf(message)}`,
  );

export const branchLines = ({ current, local, remote }: Branches): string[] => [
  ...local.map((name) => `${name === current ? "*" : " "} ${name}`),
  ...remote.map((name) => `  ${name}`),
];

export const leftLines = (left: readonly string[]): string[] =>
  left.length > 0 ? [`Secret files are staged only by name, so these were left out: ${listed(left)}.`] : [];

export const commitLines = (made: { commit: string; paths: readonly string[]; left: readonly string[] }): string[] => [
  `Committed ${files(made.paths)} as ${shortId(made.commit)}.`,
  ...leftLines(made.left),
];

export function mergeLines({ merge, paths, conflicts }: Merged): string[] {
  if (merge === "up-to-date") return ["Already up to date."];
  if (merge !== "conflicts") return [`${merge === "merged" ? "Merged" : "Fast-forwarded"}, changing ${files(paths)}.`];
  return [
    "Settle these conflicts, stage the files and commit, or abort the merge:",
    ...conflicts.map((path) => `  ${path}`),
  ];
}

export const fetchLines = ({ remote, updated }: Fetched): string[] => [
  updated.length > 0 ? `Fetched ${listed(updated)}.` : `Nothing is new on ${remote}.`,
];

export const pushLines = ({ remote, branch, commit, wasThere, remarks }: Pushed): string[] => [
  wasThere
    ? `${remote}/${branch} is already at ${shortId(commit)}.`
    : `Pushed ${shortId(commit)} to ${remote}/${branch}.`,
  ...(remarks ? remarks.split(/[\r\n]+/).map((line) => `${remote}: ${line}`) : []),
];

// Chooses the packages to install, following Depends and Pre-Depends. Recommends are left out.

import { BothyError } from "../../../../worker/errors.ts";
import { SUITE } from "./archive-keys.ts";
import { type Package, type PackageIndex, parseRelations, type Relation } from "./package-index.ts";
import { compareVersions } from "./version.ts";

const PRIORITIES = ["optional", "standard", "important", "required"];

interface Need {
  readonly alternatives: readonly Relation[];
  readonly by?: string;
}

function allows({ operator, version: wanted }: Relation, version: string | undefined): boolean {
  if (!operator || !wanted) return true;
  if (!version) return false;
  const order = compareVersions(version, wanted);
  if (order === 0) return operator.includes("=");
  return operator.includes(order < 0 ? "<" : ">");
}

function satisfies(candidate: Package, relation: Relation): boolean {
  const offers = [candidate, ...parseRelations(candidate.fields.get("provides")).flat()];
  return offers.some(({ name, version }) => name === relation.name && allows(relation, version));
}

const rank = (candidate: Package, relation: Relation): number =>
  candidate.name === relation.name ? PRIORITIES.length : PRIORITIES.indexOf(candidate.fields.get("priority") ?? "");

/**
 * Whether the first says that it cannot be installed beside the second.
 * One may conflict with a name that it provides.
 */
const excludes = (one: Package, other: Package): boolean =>
  one.name !== other.name &&
  ["conflicts", "breaks"].some((field) =>
    parseRelations(one.fields.get(field))
      .flat()
      .some((relation) => satisfies(other, relation)),
  );

/** An installed package is chosen again only when another needs a newer version of it. */
export function resolvePackages(wanted: readonly string[], index: PackageIndex, installed: PackageIndex): Package[] {
  const chosen = new Map<string, Package>();
  const fitting = (relation: Relation, from: PackageIndex): Package[] =>
    from.candidates(relation.name).filter((candidate) => satisfies(candidate, relation));
  const isMet = (relation: Relation): boolean =>
    fitting(relation, index).some(({ name }) => chosen.has(name)) ||
    fitting(relation, installed).some(({ name }) => !chosen.has(name));

  const present = installed.all();
  const agrees = (candidate: Package): boolean =>
    [...present.filter(({ name }) => !chosen.has(name)), ...chosen.values()].every(
      (other) => !excludes(candidate, other) && !excludes(other, candidate),
    );

  // Needs that leave a choice wait for the others, which often settle them.
  const certain: Need[] = wanted.map((name) => ({ alternatives: [{ name }] }));
  const open: Need[] = [];
  for (let need = certain.shift(); need; need = certain.shift() ?? open.shift()) {
    if (need.alternatives.some(isMet)) continue;
    const choices = need.alternatives.flatMap((relation) =>
      fitting(relation, index).sort((left, right) => rank(right, relation) - rank(left, relation)),
    );
    const choice = (choices.length > 1 && choices.find(agrees)) || choices[0];
    if (!choice) throw unmet(need);
    chosen.set(choice.name, choice);
    const groups = ["pre-depends", "depends"].flatMap((field) => parseRelations(choice.fields.get(field)));
    for (const alternatives of groups) {
      const isCertain = alternatives.length === 1 && alternatives.every(({ name }) => index.get(name));
      (isCertain ? certain : open).push({ alternatives, by: choice.name });
    }
  }
  return [...chosen.values()];
}

function unmet({ alternatives, by }: Need): BothyError {
  const names = alternatives.map(({ name }) => name).join(" or ");
  const message = by
    ? `The package ${by} needs ${names}, which Debian ${SUITE} does not have in a version that fits.`
    : `There is no environment named ${names}, and Debian ${SUITE} has no such package.`;
  return new BothyError("environment-unknown", message);
}

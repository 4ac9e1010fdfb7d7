// Chooses the packages to install, following Depends and Pre-Depends. Recommends are left out.

import { BothyError } from "../../../../worker/errors.ts";
import { SUITE } from "./archive-keys.ts";
import type { Package, PackageIndex } from "./package-index.ts";
import { ARCHITECTURE, excludes, isForeign, needsOf, type Relation, satisfies } from "./relations.ts";

const PRIORITIES = ["optional", "standard", "important", "required"];

interface Need {
  readonly alternatives: readonly Relation[];
  readonly by?: string;
}

const rank = (candidate: Package, relation: Relation): number =>
  candidate.name === relation.name ? PRIORITIES.length : PRIORITIES.indexOf(candidate.fields.get("priority") ?? "");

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
    for (const alternatives of needsOf(choice)) {
      const isCertain = alternatives.length === 1 && alternatives.every(({ name }) => index.get(name));
      (isCertain ? certain : open).push({ alternatives, by: choice.name });
    }
  }
  return [...chosen.values()];
}

function unmet({ alternatives, by }: Need): BothyError {
  const written = ({ name, architecture }: Relation): string => (architecture ? `${name}:${architecture}` : name);
  const names = alternatives.map(written).join(" or ");
  const why = alternatives.every(isForeign)
    ? `but an environment holds packages for ${ARCHITECTURE} only`
    : `which Debian ${SUITE} does not have in a version that fits`;
  const message = by
    ? `The package ${by} needs ${names}, ${why}.`
    : `There is no environment named ${names}, and Debian ${SUITE} has no such package.`;
  return new BothyError("environment-unknown", message);
}

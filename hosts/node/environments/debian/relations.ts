// What packages say of one another in fields such as Depends and Conflicts, after deb-control(5).

import type { Package } from "./package-index.ts";
import { compareVersions } from "./version.ts";

export const ARCHITECTURE = "amd64";
/** Qualifiers that a package of this architecture can meet. */
const OWN_QUALIFIERS = [undefined, "any", "native", ARCHITECTURE];

/** One name in such a field, as in `libc6 (>= 2.38)` or `python3:any`. */
export interface Relation {
  readonly name: string;
  readonly architecture?: string;
  readonly operator?: string;
  readonly version?: string;
}

/** Each inner list holds alternatives. */
export function parseRelations(field = ""): Relation[][] {
  const parse = (text: string): Relation[] => {
    const [, name, architecture, operator, version] =
      text.match(/([^\s:(]+)(?::([^\s(]+))?\s*(?:\(\s*([<=>]+)\s*([^\s)]+))?/) ?? [];
    return name ? [{ name, architecture, operator, version }] : [];
  };
  return field
    .split(",")
    .map((group) => group.split("|").flatMap(parse))
    .filter((alternatives) => alternatives.length > 0);
}

export const relationsOf = ({ fields }: Package, ...names: string[]): Relation[][] =>
  names.flatMap((name) => parseRelations(fields.get(name)));

export const needsOf = (needy: Package): Relation[][] => relationsOf(needy, "pre-depends", "depends");

export const isForeign = ({ architecture }: Relation): boolean => !OWN_QUALIFIERS.includes(architecture);

function allows({ operator, version: wanted }: Relation, version: string | undefined): boolean {
  if (!operator || !wanted) return true;
  if (!version) return false;
  const order = compareVersions(version, wanted);
  if (order === 0) return operator.includes("=");
  return operator.includes(order < 0 ? "<" : ">");
}

/** Whether the relation speaks of this package, by its own name or by one that it provides. */
function matches(candidate: Package, relation: Relation): boolean {
  const offers: Relation[] = [candidate, ...relationsOf(candidate, "provides").flat()];
  const isOfArchitecture = (offer: Relation): boolean =>
    isForeign(relation) ? offer.architecture === relation.architecture : !isForeign(offer);
  return offers.some(
    (offer) => offer.name === relation.name && isOfArchitecture(offer) && allows(relation, offer.version),
  );
}

/** A need that ends in `:any` is met only by a package that allows it. */
export function satisfies(candidate: Package, need: Relation): boolean {
  if (need.architecture === "any" && candidate.fields.get("multi-arch") !== "allowed") return false;
  return matches(candidate, need);
}

/**
 * Whether the first says that it cannot be installed beside the second.
 * One may conflict with a name that it provides.
 */
export function excludes(one: Package, other: Package): boolean {
  const unwelcome = relationsOf(one, "conflicts", "breaks").flat();
  return one.name !== other.name && unwelcome.some((relation) => matches(other, relation));
}

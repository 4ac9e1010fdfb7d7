// Orders the set-up of unpacked packages, so that a preinst finds its Pre-Depends configured (Debian's policy, 7.2).

import type { Package } from "./package-index.ts";
import { needsOf, type Relation, relationsOf, satisfies } from "./relations.ts";

/** The first makes the users that the next two give their files to, and the second is the only awk. */
const FOUNDATION = ["base-passwd", "mawk", "base-files"];

export type Step =
  | { readonly preinst: Package }
  /** dpkg orders these among themselves. When it is forced, it does not ask whether their needs are configured. */
  | { readonly configure: readonly Package[]; readonly isForced?: boolean };

export interface Unpacked extends Package {
  readonly hasPreinst: boolean;
}

class Plan {
  readonly steps: Step[] = [];
  readonly #packages: readonly Unpacked[];
  readonly #prepared = new Set<Unpacked>();
  readonly #configured = new Set<Unpacked>();

  constructor(packages: readonly Unpacked[]) {
    this.#packages = packages;
  }

  /** Essential packages use one another without declaring it, and must work before they are configured. */
  bootstrap(): void {
    const foundation = FOUNDATION.flatMap((name) => this.#packages.filter((each) => each.name === name));
    const essential = this.#packages.filter(({ fields }) => fields.get("essential") === "yes");
    const core = this.#withNeeds([...foundation, ...essential]);
    for (const each of core) {
      this.#prepared.add(each);
      if (each.hasPreinst) this.steps.push({ preinst: each });
    }
    this.#configure(foundation, true);
    this.#configure(core);
  }

  /** Runs its preinst, after all that must come before that. */
  prepare(unpacked: Unpacked): void {
    if (!unpacked.hasPreinst || this.#prepared.has(unpacked)) return;
    this.#prepared.add(unpacked);
    const earlier = this.#withNeeds(this.#meeting(relationsOf(unpacked, "pre-depends")));
    for (const each of earlier) this.prepare(each);
    this.#configure(earlier);
    this.steps.push({ preinst: unpacked });
  }

  #configure(packages: readonly Unpacked[], isForced = false): void {
    const waiting = packages.filter((each) => !this.#configured.has(each));
    for (const each of waiting) this.#configured.add(each);
    if (waiting.length > 0) this.steps.push({ configure: waiting, isForced });
  }

  /** One package for each need. A need that none of them meets is met by what is already installed. */
  #meeting(needs: readonly Relation[][]): Unpacked[] {
    const meeting = (need: Relation): Unpacked[] => this.#packages.filter((each) => satisfies(each, need));
    return needs.flatMap((alternatives) => alternatives.flatMap(meeting).slice(0, 1));
  }

  /** These, and all that they need in turn. */
  #withNeeds(packages: readonly Unpacked[]): Unpacked[] {
    const found = new Set(packages);
    for (const each of found) {
      if (this.#configured.has(each)) continue;
      for (const needed of this.#meeting(needsOf(each))) found.add(needed);
    }
    return [...found];
  }
}

/** After these steps every preinst has run, and dpkg can configure the rest in its own order. */
export function stepsFor(packages: readonly Unpacked[], { isBase }: { readonly isBase: boolean }): Step[] {
  const plan = new Plan(packages);
  if (isBase) plan.bootstrap();
  for (const each of packages) plan.prepare(each);
  return plan.steps;
}

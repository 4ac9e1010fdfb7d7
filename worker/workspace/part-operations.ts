// The ledger's operations on the parts of a file that has changed.

import type { Operation } from "../ledger/change-set.ts";
import { type Edit, partElement } from "./file-state.ts";
import type { PartChange } from "./format.ts";
import type { Workings } from "./operations.ts";
import { Versions } from "./versions.ts";

/** A commit that changes more parts than this records them as one. */
export const MAX_RECORDED_PARTS = 5000;
export const MANY_PARTS = "*";

/** A file that is removed, or replaced by something else, loses every part, the protected ones too. */
export async function partOperations(
  workings: Workings,
  { path, before, after, evidence }: Edit,
  fileId: string,
): Promise<Operation[]> {
  const { engine } = workings;
  const versions = await Versions.of(workings, path, fileId);
  const [old, fresh] = await versions.openAll(before, after);
  if (before ? !old : !fresh) return [];
  const locked = new Set((await engine.locks.list()).flatMap(({ elements }) => elements));
  const isLocked = ({ part }: PartChange): boolean => locked.size > 0 && locked.has(partElement(fileId, part));
  let changes: PartChange[] = [];
  let count = 0;
  let isProtected = false;
  for (const change of versions.format.changes(old, fresh)) {
    if (++count <= MAX_RECORDED_PARTS || isLocked(change)) changes.push(change);
    isProtected ||= change.protected === true;
  }
  if (count > MAX_RECORDED_PARTS || (!fresh && count > 0)) {
    const label = `${count.toLocaleString("en")} cell${count === 1 ? "" : "s"}`;
    changes = [
      { part: MANY_PARTS, label, after: fresh ? "changed" : "removed", protected: isProtected || undefined },
      ...changes.filter(isLocked),
    ];
  }
  const names = changes.map(({ part }) => partElement(fileId, part));
  const elements = await engine.ledger.elements(names);
  return changes.map(({ part, ...change }, index) => ({
    element: names[index] as string,
    base: elements[index]?.version ?? 0,
    ...change,
    evidence: evidence?.[part] ?? evidence?.[MANY_PARTS],
  }));
}

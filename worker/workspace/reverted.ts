// Notices when a program saves a copy that it opened before Bothy's latest changes, and offers to put those back.

import type { Commit } from "../ledger/change-set.ts";
import type { Row } from "../ports/store.ts";
import { type Edit, type FileState, fileElement, partOfElement } from "./file-state.ts";
import type { PartChange, PartValue, Version } from "./format.ts";
import type { Rebased, Workings } from "./operations.ts";
import { MANY_PARTS } from "./part-operations.ts";
import { relativeTo } from "./paths.ts";
import { newProposalId, proposalRows } from "./proposals.ts";
import { Versions } from "./versions.ts";

const MAX_COMMITS = 500;
/** A change that a later save from outside has kept is taken to have been seen there, once it is this old. */
const DOUBT_MS = 86_400_000;
const MAX_NAMED = 3;

interface Step {
  readonly commit: Commit;
  readonly before: FileState;
  /** By part, what it held until then. */
  readonly replaced: ReadonlyMap<string, PartValue | undefined>;
}

/** Bothy's own recent commits to the file, newest first. */
async function recentSteps({ engine }: Workings, versions: Versions, { path, version }: Rebased): Promise<Step[]> {
  const steps: Step[] = [];
  let seen = 0;
  let oldestMs = -Infinity;
  for await (const { commit, operation } of engine.ledger.history(fileElement(path), version)) {
    const [before, after] = [operation.before, operation.after] as (FileState | undefined)[];
    if (!before || ++seen > MAX_COMMITS || commit.timeMs < oldestMs) break;
    if (commit.author.kind === "outside") {
      oldestMs = engine.host.clock.nowMs() - DOUBT_MS;
      continue;
    }
    let changes: Iterable<Pick<PartChange, "part" | "before">> = commit.operations.flatMap(
      ({ element, before: value }) => {
        const { fileId, part = "" } = partOfElement(element) ?? {};
        return fileId === versions.fileId ? [{ part, before: value as PartValue | undefined }] : [];
      },
    );
    if ([...changes].some(({ part }) => part === MANY_PARTS)) {
      const [old, fresh] = await versions.openAll(before, after);
      changes = old && fresh ? versions.format.changes(old, fresh) : [];
    }
    steps.push({ commit, before, replaced: new Map(Array.from(changes, (change) => [change.part, change.before])) });
  }
  return steps;
}

/** The rows of a proposal that puts them back, if the edit from outside has taken any of Bothy's changes away. */
export async function rowsToRestore(workings: Workings, edit: Rebased): Promise<Row[]> {
  const { engine, contents } = workings;
  const versions = await Versions.of(workings, edit.path);
  const { format } = versions;
  const steps = await recentSteps(workings, versions, edit);
  const [latest, saved] = steps.length > 0 ? await versions.openAll(edit.before, edit.after) : [];
  if (!latest || !saved || !edit.after) return [];

  const changes = [...format.changes(latest, saved)];
  const reverts = ({ replaced }: Step, { part, after }: PartChange): boolean =>
    replaced.has(part) && replaced.get(part) === after;
  const seenFrom = (base: Version): Version => ({ ...saved, identities: format.identify(saved.document, base) });
  // A row that comes back has a new identity, so a change of layout is known only by how near the save is to what was
  // before it.
  const moved = steps.find(({ replaced }) =>
    changes.some(({ part }) => replaced.has(part) && !format.partIn(latest, part)),
  );
  let step = steps.findLast((each) => changes.some((change) => reverts(each, change)));
  const [base] = await versions.openAll((step ?? moved)?.before, edit.before);
  if (!step && base && [...format.changes(base, seenFrom(base))].length < changes.length) step = moved;
  if (!step) return [];

  const restored = base && format.merge(base, latest, seenFrom(base)).version;
  const after = restored ? await versions.hold(restored, edit.after) : edit.before;
  const proposed: Edit = { path: edit.path, before: edit.after, after };
  await contents.keep([after]);
  const labels = Array.from(
    restored ? format.changes(saved, (await versions.openAll(after))[0]) : changes,
    ({ label }) => label,
  );
  const named =
    labels.slice(0, MAX_NAMED).join(", ") + (labels.length > MAX_NAMED ? ` and ${labels.length - MAX_NAMED} more` : "");
  const { kind, name } = step.commit.author;
  if (labels.length === 0) return [];
  return proposalRows({
    id: newProposalId(),
    timeMs: engine.host.clock.nowMs(),
    author: { kind, name },
    reason: `Put back what a save from outside took away: ${step.commit.reason}`,
    why: "conflict",
    message: `${relativeTo(engine.scope, edit.path)} seems to have been saved from an older copy, without the changes to ${named}.`,
    edits: [proposed],
  });
}

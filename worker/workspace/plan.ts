// Works out what a view's changes would do to the files as they are now.

import { BothyError } from "../errors.ts";
import type { OnProgress } from "../ports/progress.ts";
import { draftEdits, pathsOf, rooted } from "./draft.ts";
import type { FileChange } from "./file-change.ts";
import type { Edit } from "./file-state.ts";
import { fitToTree } from "./fit.ts";
import type { Rebased } from "./operations.ts";
import { isSecret } from "./path-kinds.ts";
import { isWithin, relativeTo } from "./paths.ts";
import { rebase } from "./rebase.ts";
import type { Session, Survey } from "./session.ts";
import type { Transaction } from "./transaction.ts";

export interface Plan {
  /** As the author meant them, and as they apply now. */
  readonly drafted: readonly Edit[];
  readonly edits: readonly Rebased[];
  readonly survey: Survey;
}

export async function planEdits(
  transaction: Transaction,
  session: Session,
  given: readonly FileChange[],
  onProgress?: OnProgress,
): Promise<Plan> {
  const { engine, author } = session;
  const { otherSecrets, hostCode, isGit } = session.options;
  const changes = rooted(engine.scope, given);
  const isLinkedSecret = (path: string): boolean => otherSecrets?.paths.has(relativeTo(engine.scope, path)) ?? false;
  const code = (changes.length > 0 && (await hostCode?.())) || [];
  const guard = <E extends Edit>(edit: E): E => {
    const path = relativeTo(engine.scope, edit.path);
    if (isLinkedSecret(edit.path) || code.some((each) => isWithin(each, path))) return { ...edit, guarded: true };
    return isGit && isWithin(".git/refs/remotes", path) ? { ...edit, fetched: true } : edit;
  };
  for (const change of changes) {
    if (engine.privacy && change.op !== "folder" && isSecret(change.path))
      throw new BothyError("bad-path", `${change.path} is a secret file's name, and a room holds none.`);
    if (change.op === "rename" && author.kind === "agent" && (isSecret(change.from) || isLinkedSecret(change.from))) {
      throw new BothyError(
        "secret-file",
        `${relativeTo(engine.scope, change.from)} is secret, so an agent cannot move it.`,
      );
    }
  }
  await session.refresh();
  const survey = await session.survey(transaction, [...new Set(changes.flatMap(pathsOf))]);
  const drafted = await draftEdits(
    transaction,
    changes,
    survey.baseOf,
    (path) => survey.currentOf(path).state,
    onProgress,
  );
  const rebased: Rebased[] = [];
  for (const edit of drafted) {
    const result = await rebase(transaction, edit, survey.currentOf(edit.path), author);
    if (result) rebased.push(result);
  }
  const { edits, obstacles } = await fitToTree(transaction, session.overlay.files, rebased);
  for (const { code, message } of obstacles.values()) throw new BothyError(code, message);
  return { drafted: drafted.map(guard), edits: edits.map(guard), survey };
}

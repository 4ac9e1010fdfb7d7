// Reads the files that `--attach` names.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, resolve, sep } from "node:path";
import { type AttachedFile, MAX_ATTACHED_BYTES } from "../../worker/agent/attachments.ts";
import { BothyError } from "../../worker/errors.ts";
import { isSecret } from "../../worker/workspace/path-kinds.ts";

/** A model is told each file's name, and not where it lies on this computer. */
export function readAttached(folder: string, typedPaths: readonly string[]): AttachedFile[] {
  return typedPaths.map((typed) => {
    const refusal = (why: string): Error => new BothyError("bad-attachment", `${typed} cannot be attached: ${why}.`);
    const path = resolve(folder, typed);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new BothyError("no-file", `${typed} cannot be attached: there is no such file.`);
    if (stats.size > MAX_ATTACHED_BYTES) throw refusal("it is over 32 MiB");
    if (isSecret(realpathSync(path).replaceAll(sep, "/"))) throw refusal("it is a secret file");
    return { name: basename(path), bytes: readFileSync(path) };
  });
}

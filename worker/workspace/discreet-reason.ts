// A command's own text may spell out what a secret file held or comes to hold, and must not carry that into the log.

import { toText } from "../core/bytes.ts";
import type { Engine } from "./engine.ts";
import type { FileChange } from "./file-change.ts";
import { unlessRefused } from "./files.ts";
import { isSecret } from "./path-kinds.ts";
import { joinPath, leavesTree } from "./paths.ts";

const MAX_SECRET_BYTES = 64 * 1024;
/** Shorter values, such as a port or `true`, would only garble the reason. */
const MIN_SECRET_LENGTH = 5;
const QUOTED = /"([^"]*)"(?!\s*:)|"[^"]*"|'([^']*)'/g;

/** Each line's value as .env, YAML and INI files have it, and each quoted value, as JSON has. */
function valuesIn(bytes: Uint8Array): string[] {
  return toText(bytes.subarray(0, MAX_SECRET_BYTES))
    .split("\n")
    .flatMap((line) => [
      line.replace(/^[^=]*=(?!=*\s*$)/, ""),
      /^[^:=]*:\s(.*)/.exec(line)?.[1] ?? "",
      ...Array.from(line.matchAll(QUOTED), ([, double, single]) => double ?? single ?? ""),
    ])
    .map((value) => value.replace(/^[\s"']+|[\s"',]+$/g, ""))
    .filter((value) => value.length >= MIN_SECRET_LENGTH);
}

/** `readsOld` is for a person only: an agent could test its guesses at a secret by what gets blanked. */
export async function discreetReason(
  { files, scope }: Engine,
  reason: string,
  changes: readonly FileChange[],
  readsOld: boolean,
): Promise<string> {
  const values: string[] = [];
  for (const change of changes.filter(({ path }) => isSecret(joinPath(scope, path)) && !leavesTree(path))) {
    if (change.op === "write") values.push(...valuesIn(change.content));
    const path = joinPath(scope, change.path);
    const old = await unlessRefused(async () =>
      readsOld && (await files.stat(path))?.kind === "file" ? files.read(path, 0, MAX_SECRET_BYTES) : undefined,
    );
    if (old) values.push(...valuesIn(old));
  }
  // A value that holds another goes first, or its remainder would show.
  return values.sort((a, b) => b.length - a.length).reduce((text, value) => text.replaceAll(value, "[secret]"), reason);
}

// `bothy export` and `bothy import`

import {
  closeSync,
  createReadStream,
  existsSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { BothyError } from "../../../worker/errors.ts";
import { STAGING_PREFIX } from "../../../worker/workspace/paths.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { counted, listed, notice, oneLine, print, printJson } from "../output.ts";
import { busyIn } from "../workspace.ts";

function create(path: string, shown: string): number {
  try {
    return openSync(path, "wx", 0o600);
  } catch (cause) {
    throw new BothyError("bad-path", `${shown} cannot be written in that folder.`, { cause });
  }
}

export async function exportArchive({ folder, args: [typed = ""], options }: Invocation): Promise<number> {
  const archive = resolve(typed);
  if (existsSync(archive)) throw new BothyError("bad-path", `${typed} already exists.`);
  if (!existsSync(dirname(archive))) throw new BothyError("bad-path", `There is no folder to hold ${typed}.`);
  // Under this name a workspace does not see it, so an archive written inside one does not hold itself.
  const partial = join(dirname(archive), `${STAGING_PREFIX}export-${process.pid}`);
  const file = create(partial, typed);
  try {
    const exported = await busyIn(folder, "Exporting", ({ upkeep }) =>
      upkeep.export((chunk) => writeFileSync(file, chunk)),
    );
    fsyncSync(file);
    renameSync(partial, archive);
    const { files, commits, leftOut } = exported;
    if (options.json) printJson(exported);
    else print(`Wrote ${counted(files, "file")} and ${counted(commits, "commit")} to ${oneLine(typed)}.`);
    if (leftOut.length > 0) notice(`Left out: ${listed(leftOut)}.`);
    return EXIT.done;
  } finally {
    closeSync(file);
    rmSync(partial, { force: true });
  }
}

export async function importArchive({ folder, args: [typed = ""], options }: Invocation): Promise<number> {
  if (!statSync(typed, { throwIfNoEntry: false })?.isFile())
    throw new BothyError("bad-archive", `${typed} is not a file.`);
  const imported = await busyIn(folder, "Importing", ({ upkeep }) => upkeep.import(createReadStream(typed)));
  if (options.json) printJson(imported);
  else print(`Imported ${counted(imported.files, "file")} and ${counted(imported.commits, "commit")}.`);
  return EXIT.done;
}

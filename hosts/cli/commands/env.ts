// `bothy env`: lists, builds, removes and exports environments.

import { resolve } from "node:path";
import { checkName, layersFor, PRESETS } from "../../../worker/environments/catalog.ts";
import { encodeIndex, INDEX_FILE, type Summary } from "../../../worker/environments/format.ts";
import { copyEnvironment, listShelf, removeEnvironment } from "../../../worker/environments/shelf.ts";
import { BothyError } from "../../../worker/errors.ts";
import { folderShelf } from "../../node/environments/folder-shelf.ts";
import { homeShelf, prepareEnvironments } from "../../node/environments/index.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { paint, print, printJson } from "../output.ts";
import { withProgress } from "../progress.ts";

const megabytes = (sizeBytes: number): string => `${(sizeBytes / 1e6).toFixed(1)} MB`;

function report(summaries: readonly Summary[], json: boolean | undefined, state: string): number {
  if (json) printJson(summaries);
  else {
    for (const { name, packages, compressedBytes } of summaries) {
      print(`${name} ${state}: ${packages} ${packages === 1 ? "package" : "packages"}, ${megabytes(compressedBytes)}.`);
    }
  }
  return EXIT.done;
}

export async function list({ options }: Invocation): Promise<number> {
  const built = new Map((await listShelf(homeShelf())).map((summary) => [summary.name, summary]));
  const rows = [...new Set([...PRESETS.keys(), ...built.keys()])].map((name) => ({
    name,
    description: PRESETS.get(name)?.description ?? `Debian's package ${name}`,
    built: built.has(name),
    ...built.get(name),
  }));
  if (options.json) printJson(rows);
  else {
    const width = Math.max(...rows.map(({ name }) => name.length));
    for (const { name, description, compressedBytes } of rows) {
      const size = compressedBytes === undefined ? paint("dim", "not built") : megabytes(compressedBytes).padStart(9);
      print(`${paint("bold", name.padEnd(width))}  ${size}  ${description}`);
    }
  }
  return EXIT.done;
}

export async function add({ args: names, options }: Invocation): Promise<number> {
  const shelf = await withProgress((onProgress) => prepareEnvironments(names, { onProgress }));
  const added = (await listShelf(shelf)).filter(({ name }) => names.includes(name));
  return report(added, options.json, "is ready");
}

export async function remove({ args: names, options }: Invocation): Promise<number> {
  for (const name of names.map(checkName)) {
    if (!(await removeEnvironment(homeShelf(), name))) {
      throw new BothyError("environment-unknown", `The environment ${name} is not built, so there is none to remove.`);
    }
    if (!options.json) print(`Removed ${name}.`);
  }
  if (options.json) printJson(names.map((name) => ({ name })));
  return EXIT.done;
}

/** Gives all that the folder then holds. */
export async function exportEnvironments(folder: string, names: readonly string[]): Promise<Summary[]> {
  const destination = folderShelf(folder);
  await withProgress(async (onProgress) => {
    const shelf = await prepareEnvironments(names, { onProgress });
    for (const name of layersFor(names)) await copyEnvironment(shelf, destination, name, { onProgress });
  });
  const exported = await listShelf(destination);
  await destination.put(INDEX_FILE, encodeIndex(exported));
  return exported;
}

export async function exportTo({ folder, args: [target = "", ...names], options }: Invocation): Promise<number> {
  const destination = resolve(folder, target);
  return report(await exportEnvironments(destination, names), options.json, `is in ${destination}`);
}

// Takes files from the person's device, and hands files to it.

import type { Imported } from "../../worker/app/import.ts";
import type { ImportOptions, IncomingFile } from "../../worker/app/transfers.ts";
import type { OnProgress } from "../../worker/ports/progress.ts";
import { gitFolderOf } from "../../worker/workspace/path-kinds.ts";
import { nameOf } from "../../worker/workspace/paths.ts";
import { embedder, engine } from "../engine.ts";
import { IS_IOS, isInstalled, keepEnvironments } from "../offline/device.ts";
import { choose, confirm } from "../parts/dialogs.tsx";
import { toast, underWay } from "../parts/toasts.tsx";
import { engineUnderWay } from "../parts/under-way.ts";
import { recall, remember } from "../store.ts";
import { workspaceName } from "../workspaces/switcher.tsx";
import { MAX_NAMED, someOf } from "./some-of.ts";
import { t } from "./strings.ts";

const MAX_IMPORTED_BYTES = 2 ** 30;
const READS_AT_ONCE = 256;
const DOWNLOAD_MS = 60_000;

interface Picked {
  readonly path: string;
  readonly file: Blob;
}

/** Resolves to none when the person cancels. */
export function pickFiles(attributes: Readonly<Record<string, string>> = {}): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
  // Safari forgets an input that is not in the page.
  document.body.append(input);
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => {
      resolve([...(input.files ?? [])]);
      input.remove();
    };
    input.click();
  });
}

/** On iOS, what is imported into a tab is not in the app that is installed later. */
async function mayImportHere(): Promise<boolean> {
  if (!IS_IOS || isInstalled() || recall("imports-into-tab")) return true;
  const isWanted = await confirm(t.installFirst, t.installFirstAbout, t.importHere, "primary");
  if (isWanted) remember("imports-into-tab", "yes");
  return isWanted;
}

async function readAll(picked: readonly Picked[], onProgress: OnProgress): Promise<IncomingFile[]> {
  const read = async ({ path, file }: Picked): Promise<IncomingFile> => ({
    path,
    bytes: new Uint8Array(await file.arrayBuffer()),
  });
  const files: IncomingFile[] = [];
  for (let start = 0; start < picked.length; start += READS_AT_ONCE) {
    files.push(...(await Promise.all(picked.slice(start, start + READS_AT_ONCE).map(read))));
    onProgress(files.length / picked.length);
  }
  return files;
}

function reportLeftOut(paths: readonly string[], why: (count: number) => string): void {
  if (paths.length > 0) toast(why(paths.length), { detail: someOf(paths), isFailure: true });
}

async function bringIn(all: readonly Picked[], folder: string, unzips = false): Promise<void> {
  const picked = all.filter(({ path }) => gitFolderOf(path) === undefined);
  if (all.length === 0) return;
  if (picked.reduce((sum, { file }) => sum + file.size, 0) > MAX_IMPORTED_BYTES)
    return toast(t.tooMuch, { isFailure: true });
  const files = await underWay(t.reading(picked.length), (onProgress) => readAll(picked, onProgress));
  const tops = new Set(picked.map(({ path }) => path.split("/")[0] as string));
  const options: ImportOptions = {
    folder,
    unzips,
    reason: t.importReason(tops.size > MAX_NAMED ? t.fileCount(files.length) : [...tops].join(", ")),
  };
  const send = (existing?: ImportOptions["existing"]): Promise<Imported> =>
    engineUnderWay(t.importing, "import", () => engine.transfers.import(files, { ...options, existing }));
  let result = await send();
  if ("existing" in result) {
    const existing = await choose<ImportOptions["existing"]>(
      t.alreadyThere(result.existing.length),
      someOf(result.existing),
      [
        { value: "keep", label: t.keepMine },
        { value: "replace", label: t.replace, tone: "primary" },
      ],
    );
    if (existing) result = await send(existing);
  }
  if ("added" in result) {
    // Else the sidebar would go on saying "Ready offline" of a project whose tools are not here.
    if (!embedder) keepEnvironments();
    toast(t.imported(result.added), {
      detail: result.leftOut > 0 || picked.length < all.length ? t.metadataLeftOut : undefined,
    });
    reportLeftOut(result.linksLeftOut, t.linksLeftOut);
    reportLeftOut(result.secretsLeftOut, t.secretsLeftOut);
  }
}

const PICKERS = { files: {}, folder: { webkitdirectory: "" }, zip: { accept: ".zip" } } as const;

export async function importPicked(folder: string, what: keyof typeof PICKERS): Promise<void> {
  if (!(await mayImportHere())) return;
  const files = await pickFiles(PICKERS[what]);
  await bringIn(
    files.map((file) => ({ path: file.webkitRelativePath || file.name, file })),
    folder,
    what === "zip",
  );
}

async function* filesUnder(entry: FileSystemEntry): AsyncGenerator<Picked> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile)
    return yield { path, file: await new Promise<File>((...done) => (entry as FileSystemFileEntry).file(...done)) };
  yield { path: `${path}/`, file: new Blob() };
  if (gitFolderOf(path) !== undefined) return;
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = (): Promise<FileSystemEntry[]> => new Promise((...done) => reader.readEntries(...done));
  for (let batch = await next(); batch.length > 0; batch = await next())
    for (const inner of batch) yield* filesUnder(inner);
}

async function filesAmong(dropped: readonly (FileSystemEntry | File | null)[]): Promise<Picked[]> {
  const picked: Picked[] = [];
  for (const each of dropped) {
    if (each instanceof File) picked.push({ path: each.name, file: each });
    else if (each) for await (const file of filesUnder(each)) picked.push(file);
  }
  return picked;
}

export async function importDropped(folder: string, { items }: DataTransfer): Promise<void> {
  // The items are gone once the event is over.
  const dropped = [...items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  if (!(await mayImportHere())) return;
  await bringIn(await underWay(t.listing, () => filesAmong(dropped)), folder);
}

export async function handOver(
  name: string,
  content: Uint8Array | string,
  type = "application/octet-stream",
): Promise<void> {
  const file = new File([content as BlobPart], name, { type });
  if (embedder) return void (await embedder.save(name, new Uint8Array(await file.arrayBuffer())));
  if (IS_IOS && navigator.canShare?.({ files: [file] })) {
    // The share sheet opens only just after a tap, and packing the file may have taken longer than that.
    if (!navigator.userActivation?.isActive && !(await confirm(t.readyToShare(name), t.shareAbout, t.share, "primary")))
      return;
    return navigator
      .share({ files: [file] })
      .catch((error: Error) => (error.name === "AbortError" ? undefined : Promise.reject(error)));
  }
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export async function exportEntry(path: string, kind: "file" | "folder"): Promise<void> {
  if (kind === "file") {
    const bytes = await engine.files.bytes(path);
    if (!bytes) throw new Error(`${path} is no longer there.`);
    return handOver(nameOf(path), bytes);
  }
  const { bytes, leftOut } = await engineUnderWay(t.packing, "zip", () => engine.transfers.zip(path));
  if (leftOut.length > 0) toast(t.notExported, { detail: someOf(leftOut) });
  await handOver(`${nameOf(path) || workspaceName.get()}.zip`, bytes, "application/zip");
}

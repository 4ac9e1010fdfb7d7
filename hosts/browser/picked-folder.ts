// A folder of the person's, through the File System Access API. It has no modes or links, and its times cannot be set.

import { BothyError } from "../../worker/errors.ts";
import type { Folder, FolderEntry } from "../../worker/ports/folder.ts";
import type { ListedEntry } from "../../worker/ports/tree.ts";
import { FILE_MODE, folderState } from "../../worker/workspace/file-state.ts";
import { nameOf, parentOf } from "../../worker/workspace/paths.ts";

interface MovableFile extends FileSystemFileHandle {
  move(folder: FileSystemDirectoryHandle, name: string): Promise<void>;
}

const FOLDER: FolderEntry = { ...folderState(), inode: 0, changedMs: 0 };
/** What the API throws for a name that is absent, or is the other of file and folder. */
const ABSENT = ["NotFoundError", "TypeMismatchError"];

async function guard<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const { name, message } = cause as DOMException;
    if (cause instanceof BothyError) throw cause;
    if (name === "NotAllowedError")
      throw new BothyError("folder-lapsed", "Access to the folder has lapsed.", { cause });
    if (name === "QuotaExceededError") throw new BothyError("disk-full", "The disk is full.", { cause });
    throw new BothyError("file-refused", `The browser refused ${path || "the folder"}: ${message}`, { cause });
  }
}

function orAbsent(error: DOMException): undefined {
  if (ABSENT.includes(error.name)) return undefined;
  throw error;
}

function refuseLink(path: string): never {
  throw new BothyError("no-links", `A browser cannot make the link ${path} in a folder.`);
}

export function pickedFolder(root: FileSystemDirectoryHandle): Folder {
  const folderAt = async (path: string): Promise<FileSystemDirectoryHandle> =>
    path === "" ? root : (await folderAt(parentOf(path))).getDirectoryHandle(nameOf(path));
  const fileAt = async (path: string, create = false): Promise<MovableFile> =>
    (await folderAt(parentOf(path))).getFileHandle(nameOf(path), { create }) as Promise<MovableFile>;
  const stat = (path: string): Promise<FolderEntry | undefined> =>
    guard(path, async () => {
      const file = path === "" ? undefined : await (await fileAt(path).catch(orAbsent))?.getFile().catch(orAbsent);
      if (!file) return (await folderAt(path).catch(orAbsent)) && FOLDER;
      const { size: sizeBytes, lastModified: mtimeMs } = file;
      return { kind: "file", mode: FILE_MODE, sizeBytes, mtimeMs, inode: 0, changedMs: mtimeMs };
    });
  const move = async (from: string, to: string): Promise<true> => {
    await (await fileAt(from)).move(await folderAt(parentOf(to)), nameOf(to));
    return true;
  };

  return {
    stat,
    lacksModes: true,
    list: (path) =>
      guard(path, async () => {
        const entries: ListedEntry[] = [];
        for await (const { name, kind } of (await folderAt(path).catch(orAbsent))?.values() ?? []) {
          entries.push({ name, kind: kind === "file" ? "file" : "folder" });
        }
        return entries;
      }),
    read: (path, offsetBytes, lengthBytes) =>
      guard(path, async () => {
        const file = await (await fileAt(path)).getFile();
        const end = Math.min(file.size, offsetBytes + lengthBytes);
        return new Uint8Array(await file.slice(offsetBytes, end).arrayBuffer());
      }),
    // The API does not say. Refusing names that differ only in case is safe on every disk.
    foldsNames: () => true,
    checkWritable: async (path, _folderAbove, linkTarget) => {
      if (linkTarget !== undefined) refuseLink(path);
      // A name that the browser forbids fails even to be looked up.
      await stat(path);
    },
    createFile: (path, chunks) =>
      guard(path, async () => {
        const stream = await (await fileAt(path, true)).createWritable();
        for await (const chunk of chunks) await stream.write(chunk as Uint8Array<ArrayBuffer>);
        await stream.close();
      }),
    createFolder: (path) =>
      guard(path, async () => {
        if (await stat(path)) return false;
        await (await folderAt(parentOf(path))).getDirectoryHandle(nameOf(path), { create: true });
        return true;
      }),
    createLink: refuseLink,
    place: (from, path) => guard(path, async () => !(await stat(path)) && move(from, path)),
    displace: (path, to) => guard(path, async () => (await move(path, to).catch(orAbsent)) ?? false),
    remove: (path) =>
      guard(path, async () => {
        const folder = await folderAt(parentOf(path)).catch(orAbsent);
        const unlessFull = (error: DOMException): undefined =>
          error.name === "InvalidModificationError" ? undefined : orAbsent(error);
        await folder?.removeEntry(nameOf(path)).catch(unlessFull);
      }),
    setAttributes: () => {},
  };
}

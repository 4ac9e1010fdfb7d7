// A draft as isomorphic-git's file system, whose Git folder is `/.git`. It reaches nothing outside that.

import { zlibSync } from "fflate";
import type { PromiseFsClient } from "isomorphic-git";
import { toText } from "../core/bytes.ts";
import { isWithin } from "../workspace/paths.ts";
import type { Draft } from "./draft.ts";
import { withHeader } from "./oids.ts";
import type { PackedObjects } from "./packed.ts";

const LOOSE_OBJECT = /^objects\/([\da-f]{2})\/([\da-f]{38})$/;

const missing = (): Error => Object.assign(new Error("No such file"), { code: "ENOENT" });

function nameOf(path: string): string {
  if (!isWithin("/.git", String(path))) throw missing();
  return path.slice("/.git/".length).replace(/\/$/, "");
}

export function fileSystemOf(draft: Draft, packed: PackedObjects): PromiseFsClient {
  /** A packed object is shown as a loose one, which isomorphic-git looks for first. So it never loads a pack. */
  const read = async (name: string): Promise<Uint8Array | undefined> => {
    const oid = LOOSE_OBJECT.exec(name)?.slice(1).join("");
    const object = oid && (await packed.read(oid));
    return object ? zlibSync(withHeader(object.type, object.content), { level: 0 }) : draft.read(name);
  };
  const stat = async (path: string): Promise<object> => {
    const kind = await draft.kindOf(nameOf(path));
    if (!kind) throw missing();
    return { isFile: () => kind === "file", isDirectory: () => kind === "folder", isSymbolicLink: () => false };
  };
  const nothing = async (): Promise<void> => {};
  return {
    promises: {
      readFile: async (path: string, options?: string | { encoding?: string }) => {
        const bytes = await read(nameOf(path));
        if (!bytes) throw missing();
        return (typeof options === "string" ? options : options?.encoding) === "utf8" ? toText(bytes) : bytes;
      },
      writeFile: async (path: string, content: Uint8Array | string) => {
        await draft.write(nameOf(path), content);
        if (path.endsWith(".idx")) packed.refresh();
      },
      unlink: async (path: string) => (await draft.read(nameOf(path))) && draft.write(nameOf(path), undefined),
      readdir: async (path: string) => draft.list(nameOf(path)),
      stat,
      lstat: stat,
      mkdir: nothing,
      rmdir: nothing,
      readlink: nothing,
      symlink: nothing,
    },
  };
}

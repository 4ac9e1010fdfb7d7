// A draft as isomorphic-git's file system, whose Git folder is `/.git`. It reaches nothing outside that.
// Packed objects and refs are shown as loose ones. It would read a whole pack for an object, and all refs for each ref.

import { zlibSync } from "fflate";
import type { PromiseFsClient } from "isomorphic-git";
import { sameBytes, toBytes, toText } from "../core/bytes.ts";
import { isWithin } from "../workspace/paths.ts";
import type { Draft } from "./draft.ts";
import { withHeader } from "./oids.ts";
import type { PackedObjects } from "./packed-objects.ts";
import { PACKED_REFS, type PackedRefs } from "./packed-refs.ts";

const LOOSE_OBJECT = /^objects\/([\da-f]{2})\/([\da-f]{38})$/;

const missing = (): Error => Object.assign(new Error("No such file"), { code: "ENOENT" });
const isRef = (name: string): boolean => isWithin("refs", name);

function nameOf(path: string): string {
  if (!isWithin("/.git", String(path)) || path === `/.git/${PACKED_REFS}`) throw missing();
  return path.slice("/.git/".length).replace(/\/$/, "");
}

export function fileSystemOf(draft: Draft, objects: PackedObjects, refs: PackedRefs): PromiseFsClient {
  const read = async (name: string): Promise<Uint8Array | undefined> => {
    const oid = LOOSE_OBJECT.exec(name)?.slice(1).join("");
    const object = oid && (await objects.read(oid));
    if (object) return zlibSync(withHeader(object.type, object.content), { level: 0 });
    const loose = await draft.read(name);
    const packed = !loose && isRef(name) && (await refs.oidOf(name));
    return packed ? toBytes(`${packed}\n`) : loose;
  };
  const write = async (name: string, content: Uint8Array): Promise<void> => {
    // A fetch writes every ref, though few have moved.
    if (isRef(name) && sameBytes(await read(name), content)) return;
    await draft.write(name, content);
    if (name.endsWith(".idx")) objects.refresh();
  };
  const remove = async (name: string): Promise<void> => {
    if (await draft.read(name)) await draft.write(name, undefined);
    await refs.remove(name);
  };
  const list = async (name: string): Promise<string[]> => [
    ...new Set([...(await draft.list(name)), ...(isRef(name) ? await refs.namesIn(name) : [])]),
  ];
  const kindOf = async (name: string): ReturnType<Draft["kindOf"]> => {
    const loose = await draft.kindOf(name);
    if (loose === "file" || !isRef(name)) return loose;
    if (await refs.oidOf(name)) return "file";
    return (await refs.namesIn(name)).size > 0 ? "folder" : loose;
  };
  const stat = async (path: string): Promise<object> => {
    const kind = await kindOf(nameOf(path));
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
      writeFile: async (path: string, content: Uint8Array | string) =>
        write(nameOf(path), typeof content === "string" ? toBytes(content) : content),
      unlink: async (path: string) => remove(nameOf(path)),
      readdir: async (path: string) => list(nameOf(path)),
      stat,
      lstat: stat,
      mkdir: nothing,
      rmdir: nothing,
      readlink: nothing,
      symlink: nothing,
    },
  };
}

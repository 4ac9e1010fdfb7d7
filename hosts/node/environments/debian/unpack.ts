// Unpacks packages into a layer and records them in dpkg's database, as `dpkg --unpack` would.

import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import picomatch from "picomatch";
import { toBytes } from "../../../../worker/core/bytes.ts";
import type { LayerWriter } from "../../../../worker/environments/layer-writer.ts";
import type { LayeredTree } from "../../../../worker/environments/layered-tree.ts";
import { type Fields, parseFields } from "./control.ts";
import { type ControlFile, openDeb, treePath } from "./deb.ts";

const DATABASE = "var/lib/dpkg";

/** Files that no program needs. The last stops `pip install`, to guard a system that a sandbox need not guard. */
const DROPPED = [
  ..."doc doc-base info lintian locale man".split(" ").map((folder) => `usr/share/${folder}/*`),
  "usr/lib/python3*/EXTERNALLY-MANAGED",
];
/** Licences ask that their text stay with each copy. */
const KEPT = "usr/share/doc/*/copyright";

/** With `bash`, a star also matches a slash, as in dpkg's patterns. */
const isDropped = picomatch(DROPPED, { bash: true, dot: true, ignore: KEPT });

/** Makes dpkg in a guest drop the same files. */
export const DPKG_SETTINGS = `force-unsafe-io\n${DROPPED.map((path) => `path-exclude=/${path}\n`).join("")}path-include=/${KEPT}\n`;

const lines = (file?: ControlFile): string[][] =>
  new TextDecoder()
    .decode(file?.content)
    .split("\n")
    .map((line) => line.replace(/#.*/, "").trim().split(/\s+/));

/** What dpkg calls a package in the names of its files. */
const databaseName = (fields: Fields): string =>
  `${fields.get("package")}${fields.get("multi-arch") === "same" ? `:${fields.get("architecture")}` : ""}`;

export class Unpacker {
  /** The packages that have a script to run before they are configured. */
  readonly withPreinst: string[] = [];
  readonly #writer: LayerWriter;
  /** Records to add to the files of the database that all packages share. */
  readonly #shared = new Map<string, string>();

  constructor(writer: LayerWriter) {
    this.#writer = writer;
  }

  async unpack(archive: Uint8Array): Promise<void> {
    const { control, files } = await openDeb(archive);
    const description = new TextDecoder().decode(control.get("control")?.content).trimEnd();
    const name = databaseName(parseFields(description));
    const conffiles = new Set(lines(control.get("conffiles")).map(([path]) => path));
    let list = "";
    let digests = "";

    for await (const { header, body } of files) {
      const listed = treePath(header.name);
      const path = this.#writer.resolve(listed);
      const attributes = { mode: header.mode, mtimeMs: header.mtime?.getTime() };
      const content = await buffer(body);
      list += `/${listed || "."}\n`;
      if (conffiles.has(`/${listed}`)) digests += `\n /${listed} ${createHash("md5").update(content).digest("hex")}`;

      // Scripts expect the folders for manuals to be there, and a link in place of a folder of docs leads to a licence.
      if (header.type === "directory") {
        if (!/^usr\/share\/(locale|man\/(?!man))./.test(listed)) this.#writer.folder(path, attributes);
      } else if (isDropped(listed) && !/^usr\/share\/doc\/[^/]+$/.test(listed)) continue;
      else if (header.type === "file") await this.#writer.file(path, content, attributes);
      else if (header.type === "symlink") this.#writer.link(path, header.linkname ?? "", attributes.mtimeMs);
      else if (header.type === "link")
        await this.#writer.copy(this.#writer.resolve(treePath(header.linkname ?? "")), path);
    }

    await this.#writer.file(`${DATABASE}/info/${name}.list`, toBytes(list));
    for (const [kind, { content, mode }] of control) {
      if (kind !== "control") await this.#writer.file(`${DATABASE}/info/${name}.${kind}`, content, { mode });
    }
    this.#writer.endChunk();

    if (control.has("preinst")) this.withPreinst.push(name);
    this.#add("status", `${description}\nStatus: install ok unpacked${digests && `\nConffiles:${digests}`}\n\n`);
    for (const [directive = "", trigger = ""] of lines(control.get("triggers"))) {
      if (!directive.startsWith("interest")) continue;
      const interested = `${name}${directive.endsWith("-noawait") ? "/noawait" : ""}\n`;
      if (trigger.startsWith("/")) this.#add("triggers/File", `${trigger} ${interested}`);
      else this.#add(`triggers/${trigger}`, interested);
    }
  }

  /** Writes the shared files. Only this layer's records go in: the tree merges them with those below. */
  async finish(below: LayeredTree): Promise<void> {
    for (const [file, records] of this.#shared) await this.#writer.file(`${DATABASE}/${file}`, toBytes(records));
    if (below.stat(DATABASE)) return;
    await this.#writer.file(`${DATABASE}/info/format`, toBytes("1\n"));
    await this.#writer.file(`${DATABASE}/triggers/Unincorp`, toBytes(""));
    this.#writer.folder(`${DATABASE}/updates`);
  }

  #add(file: string, record: string): void {
    this.#shared.set(file, (this.#shared.get(file) ?? "") + record);
  }
}

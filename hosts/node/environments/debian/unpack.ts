// Unpacks packages into a layer and records them in dpkg's database, as `dpkg --unpack` would.

import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import picomatch from "picomatch";
import { toBytes } from "../../../../worker/core/bytes.ts";
import type { LayerWriter } from "../../../../worker/environments/layer-writer.ts";
import type { LayeredTree } from "../../../../worker/environments/layered-tree.ts";
import { type ControlFile, openDeb, treePath } from "./deb.ts";
import type { Unpacked } from "./order.ts";
import { databaseName, toPackage } from "./package-index.ts";
import { activationsBy, interestsOf } from "./triggers.ts";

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

export class Unpacker {
  readonly packages: Unpacked[] = [];
  readonly #writer: LayerWriter;
  readonly #watched: readonly string[];
  /** Records to add to the files of the database that all packages share. */
  readonly #shared = new Map<string, string>();

  /** `watched` holds the file triggers of the layer below, as dpkg has recorded them. */
  constructor(writer: LayerWriter, watched: readonly string[]) {
    this.#watched = watched;
    this.#writer = writer;
  }

  async unpack(archive: Uint8Array): Promise<void> {
    const { control, files } = await openDeb(archive);
    const description = new TextDecoder().decode(control.get("control")?.content).trimEnd();
    const unpacked = { ...toPackage(description), hasPreinst: control.has("preinst") };
    const name = databaseName(unpacked);
    const conffiles = new Set(lines(control.get("conffiles")).map(([path]) => path));
    const paths: string[] = [];
    let digests = "";

    for await (const { header, body } of files) {
      const listed = treePath(header.name);
      const path = this.#writer.resolve(listed);
      const attributes = { mode: header.mode, mtimeMs: header.mtime?.getTime() };
      const content = await buffer(body);
      paths.push(`/${listed || "."}`);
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

    await this.#writer.file(`${DATABASE}/info/${name}.list`, toBytes(paths.map((path) => `${path}\n`).join("")));
    for (const [kind, { content, mode }] of control) {
      if (kind !== "control") await this.#writer.file(`${DATABASE}/info/${name}.${kind}`, content, { mode });
    }
    this.#writer.endChunk();

    this.packages.push(unpacked);
    this.#add("status", `${description}\nStatus: install ok unpacked${digests && `\nConffiles:${digests}`}\n\n`);
    const triggers = [
      ...interestsOf(name, lines(control.get("triggers"))),
      ...activationsBy(name, paths, this.#watched),
    ];
    for (const [file, line] of triggers) this.#add(`triggers/${file}`, line);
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

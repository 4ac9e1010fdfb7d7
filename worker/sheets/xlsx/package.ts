// The parts of a workbook file, and the relationships that lead from one to another.

import { BothyError } from "../../errors.ts";
import { entryOf, pieceOf, unpacked, type ZipEntry } from "../../zip/zip.ts";
import { appended, attribute, elements, replaced, withAttributes, written } from "./xml.ts";

/** Of one part, unpacked. */
const MAX_PART_BYTES = 400 * 2 ** 20;
const CONTENT_TYPES = "[Content_Types].xml";
export const PROLOGUE = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const MAIN_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
export const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

export interface Relationship {
  readonly id: string;
  /** The last word of its type, such as `worksheet`. */
  readonly kind: string;
  readonly part: string;
}

const relationshipsPart = (part: string): string => part.replace(/[^/]*$/, "_rels/$&.rels");

/** Some writers put a prefix on every element. Without it the part means the same. */
function unprefixed(xml: string): string {
  const root = /<(\w+):\w+[^>]*>/.exec(xml.slice(0, xml.search(/<\w[^>]*>/) + 4096));
  const namespace = root && xml.search(/<\w/) === root.index ? attribute(root[0], `xmlns:${root[1]}`) : undefined;
  if (!root || !namespace || !/spreadsheetml\/(2006\/)?main$/.test(namespace)) return xml;
  const opening = attribute(root[0], "xmlns") ? root[0] : root[0].replace(/\s/, ` xmlns="${namespace}" `);
  return xml.replace(root[0], () => opening).replace(new RegExp(`<(/?)${root[1]}:`, "g"), "<$1");
}

export class Package {
  readonly entries: Map<string, ZipEntry>;

  constructor(entries: ReadonlyMap<string, ZipEntry> = new Map()) {
    this.entries = new Map(entries);
  }

  text(part: string | undefined): string | undefined {
    const entry = this.entries.get(part ?? "");
    if (!entry) return undefined;
    if (entry.sizeBytes > MAX_PART_BYTES)
      throw new BothyError("too-large", "A part of the workbook is over 400 MiB unpacked.");
    return unprefixed(new TextDecoder().decode(unpacked(entry)));
  }

  set(part: string, text: string): void {
    this.entries.set(part, entryOf([pieceOf(text)]));
  }

  /** A part that is missing, or comes out the same, is left. */
  change(part: string | undefined, change: (text: string) => string): void {
    const text = this.text(part);
    const changed = text && change(text);
    if (part !== undefined && changed && changed !== text) this.set(part, changed);
  }

  /** Those that lead to another part. The package's own are those of "". */
  related(from: string, kind?: string): Relationship[] {
    return [...elements(this.text(relationshipsPart(from)), "Relationship")].flatMap(({ attributes }) => {
      const found = attribute(attributes, "Type")?.split("/").at(-1) ?? "";
      if (attribute(attributes, "TargetMode") === "External" || (kind && found !== kind)) return [];
      const target = decodeURI(new URL(attribute(attributes, "Target") ?? "", `part:/${from}`).pathname.slice(1));
      const part = this.entries.has(target)
        ? target
        : [...this.entries.keys()].find((name) => name.toLowerCase() === target.toLowerCase());
      return [{ id: attribute(attributes, "Id") ?? "", kind: found, part: part ?? target }];
    });
  }

  /** Declares a part, and gives the id of the relationship to it. */
  relate(from: string, part: string, kind: string, contentType: string): string {
    const listing = relationshipsPart(from);
    const text =
      this.text(listing) ??
      `${PROLOGUE}<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>`;
    let number = 1;
    while (text.includes(`rId${number}`)) number++;
    const folder = from.slice(0, from.lastIndexOf("/") + 1);
    const Target = part.startsWith(folder) ? part.slice(folder.length) : `/${part}`;
    const link = withAttributes("", { Id: `rId${number}`, Type: `${RELATIONSHIPS}/${kind}`, Target });
    this.set(listing, appended(text, "Relationships", written("Relationship", link)));
    const ContentType = `application/vnd.openxmlformats-officedocument.spreadsheetml.${contentType}+xml`;
    const override = written("Override", withAttributes("", { PartName: `/${part}`, ContentType }));
    this.change(CONTENT_TYPES, (types) => appended(types, "Types", override));
    return `rId${number}`;
  }

  /** Takes away a relationship, and every part that only it led to. */
  unrelate(from: string, id: string): void {
    const before = this.#reachable();
    this.change(relationshipsPart(from), (text) => {
      return replaced(text, "Relationship", ({ attributes }) => (attribute(attributes, "Id") === id ? "" : undefined));
    });
    const after = this.#reachable();
    const gone = [...before].filter((part) => !after.has(part));
    for (const part of gone.flatMap((each) => [each, relationshipsPart(each)])) this.entries.delete(part);
    this.change(CONTENT_TYPES, (text) => {
      return replaced(text, "Override", ({ attributes }) =>
        gone.includes(attribute(attributes, "PartName")?.slice(1) ?? "") ? "" : undefined,
      );
    });
  }

  #reachable(): Set<string> {
    const parts = new Set([""]);
    for (const from of parts) for (const { part } of this.related(from)) parts.add(part);
    return parts;
  }
}

/** A workbook with no sheets. It is given one when it is saved. */
export function blankPackage(): Package {
  const blank = new Package();
  const defaults = [
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
  ];
  blank.set(
    CONTENT_TYPES,
    `${PROLOGUE}<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">${defaults.join("")}</Types>`,
  );
  blank.relate("", "xl/workbook.xml", "officeDocument", "sheet.main");
  blank.set(
    "xl/workbook.xml",
    `${PROLOGUE}<workbook xmlns="${MAIN_NAMESPACE}" xmlns:r="${RELATIONSHIPS}"><sheets/></workbook>`,
  );
  return blank;
}

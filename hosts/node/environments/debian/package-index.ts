// A list of packages, from a mirror or from dpkg's database. Of its 70,000 paragraphs only those asked for are parsed.

import { type Fields, paragraphs, parseFields } from "./control.ts";
import { compareVersions } from "./version.ts";

export interface Package {
  readonly name: string;
  readonly version: string;
  readonly fields: Fields;
}

/** One name in a field such as Depends or Provides, as in `libc6 (>= 2.38)`. */
export interface Relation {
  readonly name: string;
  readonly operator?: string;
  readonly version?: string;
}

/** Each inner list holds alternatives. */
export function parseRelations(field = ""): Relation[][] {
  const parse = (text: string): Relation[] => {
    const [, name, operator, version] = text.match(/([^\s:(]+)[^(]*(?:\(\s*([<=>]+)\s*([^\s)]+))?/) ?? [];
    return name ? [{ name, operator, version }] : [];
  };
  return field
    .split(",")
    .map((group) => group.split("|").flatMap(parse))
    .filter((alternatives) => alternatives.length > 0);
}

function toPackage(paragraph: string): Package {
  const fields = parseFields(paragraph);
  return { name: fields.get("package") ?? "", version: fields.get("version") ?? "", fields };
}

export class PackageIndex {
  readonly essential: string[] = [];
  readonly #paragraphs = new Map<string, string>();
  readonly #providers = new Map<string, string[]>();

  constructor(text: string) {
    for (const paragraph of paragraphs(text)) {
      const name = paragraph.match(/^Package: (\S+)/m)?.[1];
      if (!name) continue;
      const known = this.get(name);
      if (known && compareVersions(known.version, toPackage(paragraph).version) > 0) continue;
      this.#paragraphs.set(name, paragraph);
      if (paragraph.includes("\nEssential: yes")) this.essential.push(name);
      for (const provided of parseRelations(paragraph.match(/\nProvides: (.*)/)?.[1]).flat()) {
        this.#providers.set(provided.name, [...(this.#providers.get(provided.name) ?? []), name]);
      }
    }
  }

  get(name: string): Package | undefined {
    const paragraph = this.#paragraphs.get(name);
    return paragraph === undefined ? undefined : toPackage(paragraph);
  }

  all(): Package[] {
    return Array.from(this.#paragraphs.values(), toPackage);
  }

  /** The package of this name, if there is one, and then those that provide the name. */
  candidates(name: string): Package[] {
    return [name, ...(this.#providers.get(name) ?? [])].flatMap((candidate) => this.get(candidate) ?? []);
  }
}

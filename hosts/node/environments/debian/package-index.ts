// A list of packages, from a mirror or from dpkg's database. Of its 70,000 paragraphs only those asked for are parsed.

import { type Fields, paragraphs, parseFields } from "./control.ts";
import { parseRelations } from "./relations.ts";
import { compareVersions } from "./version.ts";

export interface Package {
  readonly name: string;
  readonly version: string;
  readonly fields: Fields;
}

export function toPackage(paragraph: string): Package {
  const fields = parseFields(paragraph);
  return { name: fields.get("package") ?? "", version: fields.get("version") ?? "", fields };
}

/** What dpkg calls a package in its commands and in the names of its files. */
export function databaseName({ name, fields }: Package): string {
  return fields.get("multi-arch") === "same" ? `${name}:${fields.get("architecture")}` : name;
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

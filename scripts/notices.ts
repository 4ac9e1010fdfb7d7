// Writes NOTICES.txt: the licence of each package whose code is inside what Bothy builds.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PRODUCT = ["worker", "hosts", "web", "mobile-bridge/page"];

/** The build's own tools put code of these into the core, the app and its service worker. */
const ADDED_BY_TOOLS = [
  "assemblyscript",
  "@assemblyscript/wasi-shim",
  "workbox-core",
  "workbox-precaching",
  "workbox-routing",
  "workbox-strategies",
  "workbox-window",
];

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license: string;
  readonly dependencies?: object;
  readonly devDependencies?: object;
}

function manifestOf(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function importedPackages(): string[] {
  const source = PRODUCT.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter(({ name }) => /(?<!\.config)\.tsx?$/.test(name))
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"))
    .join("\n");
  const { dependencies, devDependencies } = manifestOf(".");
  const names = Object.keys({ ...dependencies, ...devDependencies });
  return names.filter((name) => RegExp(`(from |import |import\\()"${name}["/]`).test(source));
}

export function writeNotices(into: string): void {
  // The set grows as it is read.
  const folders = new Set(importedPackages().map((name) => join("node_modules", name)));
  for (const folder of folders) {
    for (const name of Object.keys(manifestOf(folder).dependencies ?? {})) {
      const found = [join(folder, "node_modules", name), join("node_modules", name)].find(existsSync);
      if (found) folders.add(found);
    }
  }
  for (const name of ADDED_BY_TOOLS) folders.add(join("node_modules", name));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = manifestOf(folder);
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name),
    );
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(join(folder, file.name), "utf8").trim()),
    ].join("\n\n");
  });
  const text = notices.join(`\n\n${"-".repeat(80)}\n\n`);
  writeFileSync(join(into, "NOTICES.txt"), text);
}

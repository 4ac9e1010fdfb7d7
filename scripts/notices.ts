// Writes NOTICES.txt: the licence of each package whose code is inside what Bothy builds.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Besides the dependencies, these and all that they need are built into the app, the extension or the core. */
const BUILT_IN =
  /^(@codemirror\/|@lezer\/|@xterm\/|@tanstack\/|@assemblyscript\/|react|remark-|codemirror$|katex$|lucide-react$|workbox-window$)/;

/** The build's own tools put code of these into the core and the service worker. */
const ADDED_BY_TOOLS = ["assemblyscript", "workbox-precaching", "workbox-routing", "workbox-strategies"];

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

export function writeNotices(into: string): void {
  const { dependencies = {}, devDependencies = {} } = manifestOf(".");
  const roots = [...Object.keys(dependencies), ...Object.keys(devDependencies).filter((name) => BUILT_IN.test(name))];
  // The set grows as it is read.
  const folders = new Set(roots.map((name) => join("node_modules", name)));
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

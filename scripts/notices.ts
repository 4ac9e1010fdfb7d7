// Writes dist/web/NOTICES.txt: the licence of each package whose code is inside what Bothy builds.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Besides the dependencies, these and all that they need are built into the app, the extension or the core. */
const BUILT_IN =
  /^(@codemirror\/|@lezer\/|@xterm\/|@tanstack\/|@assemblyscript\/|react|remark-|codemirror$|katex$|lucide-react$|workbox-window$)/;

function manifestOf(folder: string): {
  dependencies?: object;
  devDependencies?: object;
  name: string;
  version: string;
  license: string;
} {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

export function writeNotices(): void {
  const { dependencies = {}, devDependencies = {} } = manifestOf(".");
  const roots = [...Object.keys(dependencies), ...Object.keys(devDependencies).filter((name) => BUILT_IN.test(name))];
  // The set grows as it is read.
  const folders = new Set(roots.map((name) => join("node_modules", name)));
  for (const folder of folders) {
    for (const name of Object.keys(manifestOf(folder).dependencies ?? {}))
      for (const found of [join(folder, "node_modules", name), join("node_modules", name)]
        .filter(existsSync)
        .slice(0, 1))
        folders.add(found);
  }
  const notices = [...folders, "node_modules/assemblyscript"].sort().map((folder) => {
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
  writeFileSync("dist/web/NOTICES.txt", text);
}

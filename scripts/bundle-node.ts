// Bundles the command line, the library and their threads for Node.

import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { build } from "rolldown";
import manifest from "../package.json" with { type: "json" };

const FOLDER = "dist/node";
/** Every other package is built in. So is zod, which is installed only because Bothy's types name it. */
const INSTALLED = Object.keys(manifest.dependencies).filter((name) => name !== "zod");
/** `pg` and `ws` would use these if they were there. */
const OPTIONAL = ["pg-native", "bufferutil", "utf-8-validate"];

/**
 * Node takes half a millisecond over each file, however small, so what is nearly always loaded together is one file.
 * Each has what its modules import, unless one above it has that.
 */
const TOGETHER = {
  base: /worker.(errors|core.bytes)\.ts$|hosts.node.home\.ts$/,
  workspace: /hosts.node.workspace.open\.ts$/,
  sandbox: /worker.sandbox.(machine|run-command)\.ts$|hosts.node.(system|network)\.ts$/,
};

export async function bundleNode(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true });
  const groups = Object.entries(TOGETHER).map(([name, test], index, all) => ({
    name,
    test,
    priority: all.length - index,
  }));
  await build({
    platform: "node",
    // unpdf looks for a package with `import.meta`, and does without it.
    checks: { emptyImportMeta: false },
    external: [...INSTALLED, ...OPTIONAL],
    input: {
      bothy: "hosts/cli/main.ts",
      index: "hosts/node/index.ts",
      "crew-guard": "hosts/node/crew/guard.ts",
      "crew-keeper": "hosts/node/crew/keeper.ts",
      "sandbox-worker": "hosts/node/sandbox-worker.ts",
      "search-worker": "hosts/node/search-worker.ts",
    },
    // Node loads CommonJS sooner than modules, and either kind of program can import it.
    output: { dir: FOLDER, format: "cjs", strict: true, comments: false, codeSplitting: { groups } },
  });
  writeFileSync(`${FOLDER}/package.json`, JSON.stringify({ type: "commonjs" }));
  chmodSync(`${FOLDER}/bothy.js`, 0o755);
}

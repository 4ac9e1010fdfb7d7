// Bundles the command line, the library and their threads for Node.

import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { build } from "rolldown";
import manifest from "../package.json" with { type: "json" };
import { precompile } from "./precompile.ts";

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
  usage: /hosts.cli.(frame|progress|\w+-usage)\.ts$/,
  workspace: /hosts.node.workspace.open\.ts$/,
  sandbox: /worker.sandbox.(machine|run-command)\.ts$|hosts.node.(system|network)\.ts$/,
  guest: /hosts.cli.guest\.ts$/,
};

/** Of those, the large ones. A small file compiles sooner than its bytecode is found. */
const PRECOMPILED = /^(usage|workspace|sandbox)-/;
const MIN_PRECOMPILED_CHARACTERS = 50_000;

export async function bundleNode(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true });
  const groups = Object.entries(TOGETHER).map(([name, test], index, all) => ({
    name,
    test,
    priority: all.length - index,
  }));
  const { output } = await build({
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
    output: {
      dir: FOLDER,
      format: "cjs",
      strict: true,
      dynamicImportInCjs: false,
      comments: false,
      codeSplitting: { groups },
    },
  });
  for (const { fileName, code } of output.filter((file) => file.type === "chunk")) {
    if (PRECOMPILED.test(fileName) && code.length > MIN_PRECOMPILED_CHARACTERS) precompile(`${FOLDER}/${fileName}`);
  }
  writeFileSync(`${FOLDER}/package.json`, JSON.stringify({ type: "commonjs" }));
  chmodSync(`${FOLDER}/bothy.js`, 0o755);
}

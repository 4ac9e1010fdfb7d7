// Real environments for tests, built once by the `bothy` command and kept until the builder changes.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { lacks } from "./programs.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

function cacheFolder() {
  const hash = createHash("sha256");
  for (const folder of ["worker/environments", "hosts/node/environments", "hosts/node/environments/debian"]) {
    const names = readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(".ts"));
    for (const name of names.sort()) hash.update(readFileSync(join(ROOT, folder, name)));
  }
  return join(ROOT, "node_modules/.cache/bothy-environments", hash.digest("hex").slice(0, 16));
}

/**
 * Await it at the top of a file, since a first build outlasts any hook. `variables` points `bothy` at the folder, and
 * `isLacking` is for `describe.skipIf`.
 */
export async function preparedEnvironments(...names: string[]) {
  const {
    BOTHY_MIRROR = "",
    BOTHY_TEST_ENVIRONMENTS,
    BOTHY_NPM_REGISTRY,
    HOME,
    NODE_EXTRA_CA_CERTS,
    PATH,
  } = process.env;
  const folder = BOTHY_TEST_ENVIRONMENTS ?? cacheFolder();
  const variables = { BOTHY_ENVIRONMENTS: folder, BOTHY_MIRROR };
  const command = [join(ROOT, "dist/node/bothy.js"), "env", "add", "base", ...names];
  // For Bun, npm is asked where its registry is.
  const npm = names.includes("bun") && { BOTHY_NPM_REGISTRY, HOME, PATH };
  const env = { ...variables, ...npm, NODE_EXTRA_CA_CERTS, BOTHY_DEBUG: "1" };
  const isBuilt = await promisify(execFile)(process.execPath, command, { env }).catch((error) => {
    if (!error.stderr.includes("could not be reached")) throw error;
  });
  return { folder, variables, isLacking: lacks(isBuilt, "a connection to a Debian mirror (see BOTHY_MIRROR)") };
}

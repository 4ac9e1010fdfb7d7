// Succeeds when node_modules is newer than the lockfile. It runs before any tool is installed, so it is JavaScript.

import { statSync } from "node:fs";

const installed = statSync("node_modules/.package-lock.json", { throwIfNoEntry: false });
process.exitCode = installed && installed.mtimeMs >= statSync("package-lock.json").mtimeMs ? 0 : 1;

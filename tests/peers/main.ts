// Runs the tests that need other makers' programs, in a network namespace where they can reach nothing but loopback.

import { spawnSync } from "node:child_process";
import { preparedEnvironments } from "../support/environments.ts";

const CUT_OFF = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const VITEST = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "tests/peers/vitest.config.ts"];

const run = ([program, ...args]: string[]) => spawnSync(program, args, { stdio: "inherit" }).status;

// This may need a mirror, which cannot be reached from inside.
await preparedEnvironments();
const canCutOff = run([...CUT_OFF, "true"]) === 0;
if (canCutOff) process.env.BOTHY_TEST_CUT_OFF = "1";
process.exitCode = run([...(canCutOff ? CUT_OFF : []), ...VITEST, ...process.argv.slice(2)]) ?? 1;

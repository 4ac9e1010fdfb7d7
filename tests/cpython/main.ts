// `npm run test:cpython [-- --eager-jit] [MODULE...]`: CPython's regression suite, natively and in the sandbox, test by test.
// Results are kept, so a run that was cut short resumes. Modules that are named run again in the sandbox.

import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { homeShelf } from "../../hosts/node/environments/index.ts";
import { openNodeSystem } from "../../hosts/node/system.ts";
import { MODULES } from "./modules.ts";
import { nativeCommand, unpackOnce } from "./native.ts";

const ENVIRONMENTS = ["python", "libpython3.13-testsuite"];
const REQUIRED_SHARE = 0.99;
const TIMEOUT_S = 1800;
const BOTHY = fileURLToPath(new URL("../../dist/node/bothy.js", import.meta.url));
const RESULTS = resolve(process.env.CPYTHON_RESULTS ?? "node_modules/.cache/bothy-cpython");
const ROOT = join(RESULTS, "root");

/** The suite's own runner, noting each test as it passes. One that is skipped or never reached did not pass. */
const RUNNER = `
from test.libregrtest.main import main
from test.libregrtest.testresult import RegressionTestResult as Result
def add_success(self, test, original=Result.addSuccess):
    with open("/workspace/passed", "a") as passed: print(test.id(), file=passed)
    original(self, test)
Result.addSuccess = add_success
main()
`;

type Side = "native" | "sandbox" | "eager";

function commandFor(side: Side, workspace: string, argv: readonly string[]): string[] {
  if (side === "native") return nativeCommand(ROOT, workspace, argv);
  const flags = ["--throwaway", "--with", ENVIRONMENTS.join(","), "--timeout", `${TIMEOUT_S + 60}`];
  if (side === "eager") flags.push("--eager-jit");
  return [process.execPath, BOTHY, "-C", workspace, "exec", ...flags, "--", ...argv];
}

function passedOn(side: Side, module: string, isFresh: boolean): string[] {
  const kept = join(RESULTS, `${module}.${side}.json`);
  if (!isFresh && existsSync(kept)) return JSON.parse(readFileSync(kept, "utf8"));
  const scratch = mkdtempSync(join(tmpdir(), "bothy-cpython-"));
  const workspace = join(scratch, "workspace");
  mkdirSync(workspace);
  const options = ["-v", "--randseed=1", `--timeout=${TIMEOUT_S}`];
  // All of its tests wait, so none runs without this.
  if (module === "eintr") options.push("--use=walltime");
  const [program = "", ...args] = commandFor(side, workspace, ["python3", "-c", RUNNER, ...options, `test_${module}`]);
  const log = openSync(join(RESULTS, `${module}.${side}.log`), "w");
  const env = {
    PATH: "/usr/sbin:/usr/bin",
    BOTHY_HOME: join(scratch, "home"),
    BOTHY_ENVIRONMENTS: homeShelf().location,
  };
  spawnSync(program, args, { stdio: ["ignore", log, log], env });
  closeSync(log);
  const report = join(workspace, "passed");
  const passed = existsSync(report) ? [...new Set(readFileSync(report, "utf8").match(/.+/g))] : [];
  rmSync(scratch, { recursive: true });
  if (passed.length > 0) writeFileSync(kept, JSON.stringify(passed));
  return passed;
}

mkdirSync(RESULTS, { recursive: true });
await unpackOnce((await openNodeSystem({ with: ENVIRONMENTS })).tree, ROOT);
const { values, positionals } = parseArgs({ options: { "eager-jit": { type: "boolean" } }, allowPositionals: true });
const named = positionals.map((name) => name.replace(/^test_/, ""));
const modules = named.length > 0 ? named : MODULES;
let [expected, missed] = [0, 0];
for (const module of modules) {
  const native = passedOn("native", module, false);
  if (native.length === 0) {
    console.log(`${module}: nothing passed natively, so it cannot be compared. See its log.`);
    process.exitCode = 1;
  }
  const inSandbox = new Set(passedOn(values["eager-jit"] ? "eager" : "sandbox", module, named.length > 0));
  const failed = native.filter((name) => !inSandbox.has(name));
  console.log(`${module}: ${native.length - failed.length} of ${native.length}`);
  for (const name of failed) console.log(`  ${name}`);
  expected += native.length;
  missed += failed.length;
}
const share = 1 - missed / expected;
console.log(`\nOf the ${expected} tests that pass natively in ${modules.length} modules, ${expected - missed} pass`);
console.log(`in the sandbox: ${(share * 100).toFixed(2)}%. The logs are in ${RESULTS}.`);
if (!(share >= REQUIRED_SHARE)) process.exitCode = 1;

// Builds the package that the tests use, unless BOTHY_MOBILE_BUILT says that it is fresh.

import { execFileSync } from "node:child_process";
import { preparedEnvironments } from "../support/environments.ts";

export default async function setUp() {
  if (process.env.BOTHY_MOBILE_BUILT) return;
  const { variables } = await preparedEnvironments("python");
  const env = { ...variables, PATH: process.env.PATH };
  execFileSync(process.execPath, ["--import", "tsx", "mobile-bridge/scripts/build.ts"], { env, stdio: "inherit" });
}

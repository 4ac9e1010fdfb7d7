// A real Gitea on loopback, with one user and one repository, for as long as a test lasts.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { deadAddress } from "./listen.ts";
import { findProgram, lacks } from "./programs.ts";

const NOBODY = 65_534;

export const lacksGitea = () => lacks(findProgram("gitea"), "Gitea, with gitea on PATH,");

export async function startGitea() {
  const [folder, url] = [mkdtempSync(join(tmpdir(), "bothy-gitea-")), await deadAddress()];
  const config = join(folder, "app.ini");
  writeFileSync(
    config,
    `[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT=${new URL(url).port}\nROOT_URL=${url}/\nDISABLE_SSH=true\nOFFLINE_MODE=true
[database]\nDB_TYPE=sqlite3\n[security]\nINSTALL_LOCK=true\n[log]\nLEVEL=Error\n[cron.update_checker]\nENABLED=false\n[actions]\nENABLED=false\n`,
  );
  // It will not run as root. In a user namespace, root has only to be given another name.
  const canChange = process.getuid() === 0 && !process.env.BOTHY_TEST_CUT_OFF;
  if (canChange) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  chmodSync(folder, 0o700);
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, USER: "gitea" },
    ...(canChange && { uid: NOBODY, gid: NOBODY }),
  };
  const [program, ...before] = [
    ...(process.env.BOTHY_TEST_CUT_OFF ? ["unshare", "--map-user=1000", "--map-group=1000"] : []),
    findProgram("gitea"),
    "-w",
    folder,
    "-c",
    config,
  ];
  const run = (...args: string[]) => execFileSync(program, [...before, ...args], { ...options, encoding: "utf8" });
  run("migrate");
  run(
    "admin",
    "user",
    "create",
    "--username",
    "ann",
    "--password",
    "dummy-password",
    "--email",
    "ann@example.com",
    "--must-change-password=false",
  );
  const token = run("admin", "user", "generate-access-token", "-u", "ann", "--scopes", "all", "--raw").trim();
  const server = spawn(program, [...before, "web"], { ...options, stdio: "ignore" });
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await once(server, "exit");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  const api = async (path: string, body?: object) => {
    const headers = { authorization: `token ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
  await expect.poll(() => api("user").catch(() => undefined), { timeout: 60_000 }).toBeDefined();
  await api("user/repos", { name: "project", private: true, default_branch: "main" });
  return { url, token, api, remote: `${url}/ann/project.git` };
}

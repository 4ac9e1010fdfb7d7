// Real Git to check against, and real servers on loopback: git-http-backend and sshd.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { httpExchange } from "../../worker/git/http.ts";
import { personsGit } from "../../worker/git/persons.ts";
import { deadAddress, listen } from "../support/listen.ts";
import { lacks } from "../support/programs.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";

export const TOKEN = "dummy-token-1234";
export const SLOWLY = { timeout: 120_000 };
const SSHD = "/usr/sbin/sshd";
const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

export const lacksSshd = () => lacks(existsSync(SSHD) ? SSHD : undefined, "openssh-server");

export function realGit(folder: string) {
  const git = (...args: string[]) =>
    execFileSync(
      "git",
      ["-c", "user.name=Bob", "-c", "user.email=bob@example.com", "-c", "core.quotepath=off", ...args],
      {
        cwd: folder,
        env: ENV,
        encoding: "utf8",
        stdio: "pipe",
      },
    ).trimEnd();
  return {
    folder,
    git,
    write: (files: Record<string, string | Uint8Array>) => writeFiles(folder, files),
    read: (path: string) => readFileSync(join(folder, path), "utf8"),
    has: (path: string) => existsSync(join(folder, path)),
    commit: (files: Record<string, string | Uint8Array>, message = "Change") => {
      writeFiles(folder, files);
      git("add", "-A");
      git("commit", "--allow-empty", "-m", message);
      return git("rev-parse", "HEAD");
    },
    /** Throws on any fault, and prints any warning. */
    expectSound: () => expect(git("fsck", "--strict", "--full", "--no-dangling")).toBe(""),
  };
}

/** A bare repository with one commit, and someone else's clone of it. */
export function upstream(files: Record<string, string | Uint8Array> = { "a.txt": "one\n" }) {
  const root = scratchFolder();
  realGit(root).git("init", "--bare", "-b", "main", "project.git");
  const [bare, other] = [realGit(join(root, "project.git")), realGit(scratchFolder())];
  bare.git("config", "receive.fsckObjects", "true");
  other.git("init", "-b", "main");
  other.git("remote", "add", "origin", bare.folder);
  const publish = (changed: typeof files, message?: string) => {
    const id = other.commit(changed, message);
    other.git("push", "-u", "origin", "HEAD");
    return id;
  };
  publish(files, "First");
  return { root, bare, other, publish };
}

/** A folder that both Bothy's Git and the real one work on. */
export async function project(files: Record<string, string | Uint8Array> = {}) {
  const real = realGit(scratchFolder(files));
  const workspace = await openWorkspace(real.folder, { home: scratchFolder() });
  onTestFinished(() => workspace.close());
  return { ...real, workspace, ours: await personsGit(workspace, HOST) };
}

export const HOST = {
  exchange: httpExchange(async () => ({ username: "ann", password: TOKEN })),
  signIn: async () => {},
  settings: async () => ({ config: { "user.name": "Ann", "user.email": "ann@example.com" } }),
};

export async function httpBackend(root: string, { isPrivate = false, answersPages = false, tls = false } = {}) {
  const requests: { url: string; password?: string }[] = [];
  const listener: RequestListener = async (request, response) => {
    const { url = "", method, headers } = request;
    const password = headers.authorization && atob(headers.authorization.slice(6)).split(":")[1];
    requests.push({ url, password });
    if (answersPages)
      response
        .setHeader("access-control-allow-origin", "*")
        .setHeader("access-control-allow-headers", "authorization, content-type");
    if (method === "OPTIONS") return void response.end();
    if (url.startsWith("/old/"))
      return void response.writeHead(301, { location: url.replace("/old", "/project.git") }).end();
    if (isPrivate && password !== TOKEN) return void response.writeHead(401).end();
    const [path, query = ""] = url.split("?");
    const cgi = { PATH_INFO: path, QUERY_STRING: query, REQUEST_METHOD: method, CONTENT_TYPE: headers["content-type"] };
    const env = { ...ENV, ...cgi, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "ann" };
    const child = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(child.stdin.on("error", () => {}));
    const output = await buffer(child.stdout);
    const end = output.indexOf("\r\n\r\n");
    const { Status = "200", ...rest } = Object.fromEntries(
      String(output.subarray(0, end))
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    response.writeHead(Number.parseInt(Status, 10), rest).end(output.subarray(end + 4));
  };
  if (!tls) {
    const { url } = await listen(listener);
    return { url, address: `${url}/project.git`, requests };
  }
  const [key, certificate] = ["key", "certificate"].map((name) => join(root, name));
  const flags =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...flags.split(" "), "-keyout", key, "-out", certificate], { stdio: "ignore" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, address: `${url}/project.git`, requests, certificate };
}

/** Both ends use keys and settings from a scratch folder, and none of this computer's. */
export async function sshd() {
  const folder = scratchFolder();
  const at = (name: string) => join(folder, name);
  const { port } = new URL(await deadAddress());
  for (const name of ["host", "user", "stranger"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(name)]);
  writeFiles(folder, {
    server: `ListenAddress 127.0.0.1:${port}\nHostKey ${at("host")}\nAuthorizedKeysFile ${at("user.pub")}\nPidFile none
StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nSetEnv HOME=${folder}\n`,
    // It asks for no checking, which must not be obeyed.
    client: `IdentityFile ${at("user")}\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile ${at("known")}
GlobalKnownHostsFile /dev/null\nStrictHostKeyChecking no\n`,
  });
  // As root it will not start without the empty folder that its service would have made.
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
  const server = spawn(SSHD, ["-D", "-e", "-f", at("server")], { env: {} });
  onTestFinished(() => void server.kill());
  expect(String((await once(server.stderr, "data"))[0])).toMatch(/listening/);
  server.stderr.resume();
  return {
    origin: `ssh://${userInfo().username}@127.0.0.1:${port}`,
    env: { BOTHY_SSH_CONFIG: at("client") },
    know: (key: string) => writeFileSync(at("known"), `[127.0.0.1]:${port} ${readFileSync(at(`${key}.pub`))}`),
  };
}

import { createHash, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type CreateOptions, Sandbox } from "../../hosts/node/index.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacksLinux } from "./linux.ts";

const SERVER = String.raw`
import http.server
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.wfile.write(b"HTTP/1.1 201 Made\r\nX-Host: %s\r\n" % self.headers["host"].encode() + {
            "/length": b"Content-Length: %d\r\n\r\n%smore" % (len(body), body),
            "/chunked": b"Transfer-Encoding: chunked\r\n\r\n1\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:1], len(body) - 1, body[1:]),
            "/closed": b"\r\n" + body,
            "/short": b"Content-Length: 9\r\n\r\n1",
        }[self.path])
server = http.server.HTTPServer(("127.0.0.1", 8000), Handler)
print("ready")
server.serve_forever()
`;

async function create(options: CreateOptions = {}) {
  vi.stubEnv("BOTHY_HOME", scratchFolder());
  const sandbox = await Sandbox.create({ root: "/", ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

describe.skipIf(lacksLinux())("Sandbox", () => {
  test("runs commands over files that persist, and tells each one's changes", async () => {
    const sandbox = await create({ files: { "src/a.txt": "é\n" } });
    const first = await sandbox.exec('cat a.txt - > "$OUT"; echo no >&2; exit 4', {
      cwd: "src",
      env: { OUT: "b" },
      stdin: "in",
    });
    expect(first).toMatchObject({
      exitCode: 4,
      stderr: "no\n",
      timedOut: false,
      changes: [{ op: "write", path: "src/b" }],
    });
    expect(await sandbox.exec(["cat", "src/b"])).toMatchObject({ stdout: "é\nin", changes: [] });
    await sandbox.writeFile("/workspace/src/b", "by the host");
    await sandbox.exec("mv src lib");
    expect(await sandbox.readFile("lib/b")).toBe("by the host");
    expect(await sandbox.listFiles()).toEqual([{ name: "lib", kind: "folder" }]);
    await expect(sandbox.writeFile("../out", "")).rejects.toMatchObject({ code: "outside-workspace" });
  });

  test("keeps raw bytes, and cuts long output between characters", async () => {
    const sandbox = await create();
    expect([...(await sandbox.exec("printf '\\377\\0'")).stdoutBytes]).toEqual([255, 0]);
    let streamed = "";
    const onStdout = (text: string) => {
      streamed += text;
    };
    expect(await sandbox.exec("printf ééé", { maxOutputBytes: 3, onStdout })).toMatchObject({
      stdout: "é",
      truncated: true,
    });
    expect(streamed).toBe("ééé");
  });

  test("stops a command at its time limit or its signal", async () => {
    const sandbox = await create();
    expect(await sandbox.exec("sleep 60", { timeoutMs: 100 })).toMatchObject({ exitCode: 124, timedOut: true });
    expect(await sandbox.exec("sleep 60", { signal: AbortSignal.timeout(100) })).toMatchObject({ exitCode: 130 });
  });

  test("runs other commands beside a background process", async () => {
    const sandbox = await create();
    const [reader, sleeper] = [sandbox.spawn("read -r name; cat $name -"), sandbox.spawn(["sleep", "60"])];
    await sandbox.exec("echo made > later");
    reader.write("later\nrest");
    reader.closeStdin();
    sleeper.kill();
    expect((await reader.wait()).stdout).toBe("made\nrest");
    expect((await sleeper.wait()).exitCode).toBe(143);
  });

  test("gives a command a terminal, with its size and its keys", async () => {
    const sandbox = await create();
    let screen = "";
    const onStdout = (text: string) => {
      screen += text;
    };
    const shell = sandbox.spawn(["bash", "--norc"], { terminal: { columns: 80, rows: 24 }, onStdout });
    const type = async (keys: string, expected: string) => {
      screen = "";
      shell.write(keys);
      await vi.waitFor(() => expect(screen).toContain(expected), { timeout: 20_000 });
    };
    await type("stty size\r", "24 80");
    shell.resize({ columns: 100, rows: 30 });
    await type("sh -c 'stty size; exec tr a-z A-Z'\r", "30 100");
    await type("\x1a", "Stopped");
    await type("fg\r", "exec tr");
    await type("again\r", "AGAIN");
    await type("\x03", "^C");
    shell.write("exit\r");
    expect((await shell.wait()).exitCode).toBe(130);
  });

  test("forks into a sandbox with files of its own", async () => {
    const sandbox = await create({ files: { a: "1" } });
    const fork = await sandbox.fork();
    onTestFinished(() => fork.close());
    await fork.exec("printf 2 >> a");
    expect([await sandbox.readFile("a"), await fork.readFile("a")]).toEqual(["1", "12"]);
  });

  test("goes back to a snapshot, or forks from one", async () => {
    const sandbox = await create({ files: { a: "1" } });
    const snapshot = await sandbox.snapshot();
    await sandbox.exec("printf 2 >> a; mkdir d; touch d/b");
    const fork = await sandbox.fork(snapshot);
    onTestFinished(() => fork.close());
    await sandbox.restore(snapshot);
    for (const each of [sandbox, fork]) expect((await each.exec("ls; cat a")).stdout).toBe("a\n1");
  });

  test("reads large files whole, in turn and side by side, from a folder and from memory", async () => {
    const [a, b] = [randomBytes((19 << 20) + 5), randomBytes(8 << 20)];
    const sandbox = await create({ folder: scratchFolder({ a, twin: a }), files: { b } });
    const digests = [a, b].map((bytes) => `${createHash("md5").update(bytes).digest("hex")}  -\n`).join("");
    expect((await sandbox.exec("md5sum < a; md5sum < b")).stdout).toBe(digests);
    expect((await sandbox.exec("cmp a twin")).exitCode).toBe(0);
  });

  test("makes, moves and removes files and folders", async () => {
    const sandbox = await create({ folder: scratchFolder({ "d/a": "1", "d/e/b": "2", c: "3" }) });
    await sandbox.exec("ln -s d link");
    await sandbox.remove("link");
    await sandbox.makeFolder("x/y");
    await sandbox.rename("d", "x/z/d");
    await sandbox.rename("c", "x/z/d/a");
    expect((await sandbox.exec("grep -r . . | sort; ls . x")).stdout).toBe(
      "./x/z/d/a:3\n./x/z/d/e/b:2\n.:\nx\n\nx:\ny\nz\n",
    );
    await expect(sandbox.rename("x", "x/y/x")).rejects.toMatchObject({ code: "bad-path" });
    await sandbox.remove("x/z");
    expect([await sandbox.stat("x/z/d/a"), (await sandbox.stat("x/y"))?.kind]).toEqual([undefined, "folder"]);
    await expect(sandbox.remove("/workspace")).rejects.toMatchObject({ code: "bad-path" });
  });

  test("fetches from a server in the guest, however it ends its answer", async () => {
    const big = randomBytes(3 << 20);
    const sandbox = await create({ files: { "serve.py": SERVER } });
    await expect(sandbox.fetch("http://localhost:8000/")).rejects.toThrow("Nothing in the sandbox listens");
    await new Promise((onStdout) => sandbox.spawn("python3 -BSu serve.py", { onStdout }));
    expect(await sandbox.ports()).toEqual([8000]);
    for (const path of ["length", "chunked", "closed"]) {
      const response = await sandbox.fetch(`http://localhost:8000/${path}`, { method: "POST", body: big });
      expect([response.status, response.headers.get("x-host")]).toEqual([201, "localhost:8000"]);
      expect(big.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);
    }
    await expect(sandbox.fetch("http://localhost:8000/short", { method: "POST" })).rejects.toThrow("before the end");
  });

  test("changes its folder only when applied, and then not over a newer edit", async () => {
    const folder = scratchFolder({ a: "old\n" });
    const sandbox = await create({ folder });
    await sandbox.exec("sed -i s/old/new/ a; mkdir d; mv a d/b");
    expect(readFileSync(join(folder, "a"), "utf8")).toBe("old\n");
    expect(await sandbox.apply()).toMatchObject({ outcome: "committed" });
    await sandbox.exec("sed -i s/new/newer/ d/b");
    expect(readFileSync(join(folder, "d/b"), "utf8")).toBe("new\n");
    writeFileSync(join(folder, "d/b"), "by a person\n");
    expect(await sandbox.apply()).toMatchObject({ outcome: "proposed" });
    expect(readFileSync(join(folder, "d/b"), "utf8")).toBe("by a person\n");
  });

  test("refuses work once closed", async () => {
    const sandbox = await create();
    const running = sandbox.exec("sleep 60");
    const refused = expect(running).rejects.toMatchObject({ code: "sandbox-stopped" });
    await sandbox.close();
    await refused;
  });
});

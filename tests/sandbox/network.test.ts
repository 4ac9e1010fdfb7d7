// Real connections, only to servers that these tests start on loopback.

import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get as httpGet } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type CreateOptions, Sandbox } from "../../hosts/node/index.ts";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { listen } from "../support/listen.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacksLinux } from "./linux.ts";

const environments = await preparedEnvironments("python");
const EXEC = ["exec", "--root", "/"];

async function portOf(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

const serve = (onSocket: (socket: Socket) => void) => portOf(createServer({ allowHalfOpen: true }, onSocket));

async function create(options: CreateOptions = {}) {
  vi.stubEnv("BOTHY_HOME", scratchFolder());
  const sandbox = await Sandbox.create({ root: "/", ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

describe.skipIf(lacksLinux())("a sandbox's connections", () => {
  test("carry megabytes both ways at once, and end one way at a time", async () => {
    const port = await serve((socket) => socket.pipe(socket));
    const data = randomBytes(8 << 20);
    const sandbox = await create({ network: { local: [`localhost:${port}`] }, files: { data } });
    const { stdout } = await sandbox.exec(`python3 -BS - <<'END'
import hashlib, socket, threading
s = socket.create_connection(("localhost", ${port}))
threading.Thread(target=lambda: (s.sendall(open("data", "rb").read()), s.shutdown(socket.SHUT_WR))).start()
print(hashlib.md5(s.makefile("rb").read()).hexdigest())
END`);
    expect(stdout).toBe(`${createHash("md5").update(data).digest("hex")}\n`);
  });

  test("tell a reset from an end, and close with the process that held them", async () => {
    const resets = await serve((socket) => socket.once("data", () => socket.resetAndDestroy()));
    const ended = vi.fn();
    const waits = await serve((socket) => socket.resume().on("end", () => ended(socket.destroy())));
    const sandbox = await create({ network: { local: [`127.0.0.1:${resets}`, `127.0.0.1:${waits}`] } });
    const { stderr } = await sandbox.exec(
      `exec 3<>/dev/tcp/127.0.0.1/${resets} 4</dev/tcp/127.0.0.1/${waits}; echo >&3; cat <&3`,
    );
    expect(stderr).toContain("Connection reset by peer");
    await vi.waitFor(() => expect(ended).toHaveBeenCalled(), 5000);
  });

  test("are allowed by a flag or a setting, and deliver what the command wrote last", async () => {
    let received = 0;
    const port = await serve((socket) =>
      socket.on("data", ({ length }) => (received += length)).on("end", () => socket.end()),
    );
    const send = ["bash", "-c", `head -c 3000000 /dev/zero > /dev/tcp/127.0.0.1/${port}`];
    const { run } = bothyIn();
    expect(await run([...EXEC, "--allow-local", `localhost:${port}`, ...send])).toMatchObject({
      status: 0,
      stderr: "",
    });
    expect(await run([...EXEC, ...send], { env: { BOTHY_ALLOW_LOCAL: `localhost:${port}` } })).toMatchObject({
      status: 0,
    });
    await vi.waitFor(() => expect(received).toBe(6_000_000), 5000);
  });

  test("are allowed by a stored setting, in one workspace or in all, until it is removed", async () => {
    const port = await serve((socket) => socket.end("hello"));
    const host = `localhost:${port}`;
    const [here, elsewhere] = [bothyIn(), bothyIn()];
    const options = { env: { BOTHY_HOME: here.home } };
    const read = [...EXEC, "bash", "-c", `cat < /dev/tcp/127.0.0.1/${port}`];
    const heard = async () => [(await here.run(read)).stdout, (await elsewhere.run(read, options)).stdout];
    expect((await here.run(["network", "allow", host])).stderr).toContain("local address");
    await here.run(["network", "allow", "--local", host]);
    expect(await heard()).toEqual(["hello", ""]);
    await here.run(["network", "allow", "--local", "--everywhere", host]);
    await here.run(["network", "mirror", "pip", `http://${host}/simple`]);
    expect(await heard()).toEqual(["hello", "hello"]);
    expect((await here.run([...EXEC, "printenv", "PIP_INDEX_URL"])).stdout).toBe(`http://${host}/simple\n`);
    await here.run(["network", "remove", host]);
    expect(await heard()).toEqual(["", ""]);
  });

  test("are not offered to a dry run", async () => {
    const show = ["--allow-local", "localhost:1", "sh", "-c", 'echo "[$PIP_INDEX_URL]"'];
    const options = { env: { BOTHY_PIP_INDEX: "http://localhost:1/" } };
    const { run } = bothyIn();
    expect((await run([...EXEC, ...show], options)).stdout).toBe("[http://localhost:1/]\n");
    expect(await run([...EXEC, "--dry-run", ...show], options)).toMatchObject({
      stdout: "[]\n",
      stderr: expect.stringContaining("A dry run has no network"),
    });
  });
});

describe.skipIf(lacksLinux())("a forwarded port", () => {
  const SERVER = "python3 -BSu -m http.server 8000 --bind 127.0.0.1";

  test("leads to a server in the background, until it is closed", async () => {
    const big = randomBytes(2 << 20);
    const sandbox = await create({ files: { big } });
    const { url, close } = await sandbox.forward(8000);
    // Not `fetch`: a process's first one can hang when the connection is closed at once.
    await expect(once(httpGet(url), "response")).rejects.toThrow();
    await new Promise((onStdout) => sandbox.spawn(SERVER, { onStdout }));
    const bodies = await Promise.all([1, 2, 3].map(async () => (await fetch(`${url}big`)).arrayBuffer()));
    expect(bodies.map((body) => big.equals(Buffer.from(body)))).toEqual([true, true, true]);
    await close();
    await expect(fetch(url)).rejects.toThrow();
  });

  test("is opened by --forward", async () => {
    const child = bothyIn({ page: "hello" }).start([...EXEC, "--forward", "0:8000", ...SERVER.split(" ")]);
    onTestFinished(() => void child.kill("SIGKILL"));
    const [[said]] = await Promise.all([once(child.stderr, "data"), once(child.stdout, "data")]);
    expect(await (await fetch(`${`${said}`.match(/http\S+/)}page`)).text()).toBe("hello");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([130, null]);
  });

  test("says when it is taken, or is no port", async () => {
    const { port } = new URL((await listen(() => {})).url);
    const { run } = bothyIn();
    expect(await run([...EXEC, "--forward", port, "true"])).toMatchObject({
      status: 125,
      stderr: expect.stringContaining("is taken"),
    });
    for (const bad of ["web", "70000", "0"]) expect((await run([...EXEC, "--forward", bad, "true"])).status).toBe(2);
  });
});

describe.skipIf(environments.isLacking || lacks(findProgram("openssl"), "openssl"))("pip", () => {
  test("installs from a mirror that only the host's extra authority vouches for", async () => {
    const keys = scratchFolder();
    const request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost";
    execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=DNS:localhost"], {
      cwd: keys,
      stdio: "ignore",
    });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(keys, name), "utf8"));
    const wheel = zipSync({
      "tiny.py": strToU8("print(6 * 7)"),
      "tiny-1.dist-info/METADATA": strToU8("Metadata-Version: 2.1\nName: tiny\nVersion: 1\n"),
      "tiny-1.dist-info/WHEEL": strToU8("Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"),
      "tiny-1.dist-info/RECORD": strToU8(""),
    });
    const index = createSecureServer({ key, cert }, ({ url }, response) => {
      if (url?.endsWith(".whl")) response.end(wheel);
      else response.setHeader("content-type", "text/html").end('<a href="tiny-1-py3-none-any.whl">tiny</a>');
    });
    const host = `localhost:${await portOf(index)}`;
    const both = join(scratchFolder({ both: `${key}${cert}` }), "both");
    const env = { ...environments.variables, NODE_EXTRA_CA_CERTS: both, BOTHY_PIP_INDEX: `https://${host}/` };
    const script = "pip install -q tiny && python -m tiny; cat $NODE_EXTRA_CA_CERTS $SSL_CERT_FILE | grep -c PRIVATE";
    const { stdout } = await bothyIn().run(["exec", "--with", "python", "--allow-local", host, "sh", "-c", script], {
      env,
    });
    expect(stdout).toBe("42\n0\n");
  }, 120_000);
});

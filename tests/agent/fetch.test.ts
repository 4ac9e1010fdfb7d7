import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import type { Web } from "../../worker/agent/host.ts";
import { bothyIn } from "../support/bothy.ts";
import { listen } from "../support/listen.ts";
import { mockModel } from "../support/mock-model.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { agentIn, call } from "./agent.ts";

const ADDRESSES = { "docs.example": "203.0.113.1", "other.example": "203.0.113.2", "inner.example": "10.0.0.1" };
const fetching = (url: string, offset?: number) => call("fetch_url", { url, offset });

/** Nothing here touches a network. A page redirects to whatever its query says. */
function pretendWeb() {
  const done: string[] = [];
  const web: Web = {
    resolve: async (name) => (done.push(`resolve ${name}`) && [ADDRESSES[name]]) || [],
    dial: async (address) => done.push(`dial ${address}`) && ({ close: () => {} } as never),
    get: async ({ search, host }) =>
      search ? new Response(null, { status: 302, headers: { location: search.slice(1) } }) : new Response(`At ${host}`),
  };
  return { web, done };
}

test.each([
  ["http://other.example/", /--allow-host other\.example:80/, []],
  ["http://10.0.0.1/", /--allow-local 10\.0\.0\.1:80/, []],
  ["http://0xa000001/", /--allow-local 10\.0\.0\.1:80/, []],
  ["http://docs.example@other.example/", /--allow-host other\.example/, []],
  ["http://inner.example/", /at the local address 10\.0\.0\.1/, ["resolve inner.example"]],
  ["file:///notes.txt", /not an http or https address/, []],
])("%s is refused, also at the end of a redirect", async (url, why, allowed) => {
  const { web, done } = pretendWeb();
  const sandbox = { network: { hosts: ["docs.example", "inner.example"] } };
  const { results } = await (await agentIn()).run([fetching(url), fetching(`https://docs.example/?${url}`)], {
    web,
    sandbox,
  });
  expect(results).toEqual(Array(2).fill(expect.stringMatching(why)));
  expect(done).toEqual([...allowed, "resolve docs.example", "dial 203.0.113.1", ...allowed]);
});

test("the person is asked for each host on the way, and again for one that turns out to be local", async () => {
  const asked: string[] = [];
  const askPerson = async ({ right }) => (asked.push(`${right.kind} ${right.name}`) && "call") as "call";
  const script = [fetching("https://docs.example/?http://inner.example:81/")];
  const { results } = await (await agentIn()).run(script, { ...pretendWeb(), askPerson });
  expect(asked).toEqual(["host docs.example", "host inner.example", "local inner.example:81"]);
  expect(results[0]).toContain("At inner.example:81");
});

test("a request that a crash cut short is reported, and not made again", async () => {
  const agent = await agentIn();
  const { web, done } = pretendWeb();
  const options = { web, rights: [{ kind: "host", name: "docs.example" }] } as const;
  await agent.run([fetching("https://docs.example/")], options);
  await agent.workspace.logs.truncate("run/r1", 2);
  const { results } = await agent.run([], { ...options, task: undefined });
  expect([results[0], done.length]).toEqual([expect.stringContaining("not made again"), 2]);
});

test("a real server's pages come back as bounded text", async () => {
  const { url } = await listen(({ url: path }, response) => {
    const page = '<script>no()</script><h1>Caf\xe9 &amp; bar</h1><p>See <a href="/more">more</a>.</p>';
    if (path === "/page")
      response
        .writeHead(200, { "content-type": "text/html; charset=latin1", "content-encoding": "gzip" })
        .end(gzipSync(Buffer.from(page, "latin1")));
    else if (path === "/loop") response.writeHead(302, { location: "/loop" }).end();
    else if (path === "/image") response.writeHead(200, { "content-type": "image/png" }).end("x");
    else {
      const flood = () => response.write("x".repeat(65_536), (error) => error || setImmediate(flood));
      flood();
    }
  });
  const script = [
    ...["page", "loop", "image", "endless"].map((path) => fetching(`${url}/${path}`)),
    fetching(url, 2 ** 21 - 3),
  ];
  const { results } = await (await agentIn()).run(script, { sandbox: { network: { local: [new URL(url).host] } } });
  expect(results).toEqual([
    `Café & bar\nSee more (${url}/more).\n[Status 200 from ${url}/page.]`,
    ...[/more than 5 times/, /not text/, /^x{38000}\n.*offset 38000/, /^xxx\n.*first 2 MiB/].map((text) =>
      expect.stringMatching(text),
    ),
  ]);
});

test.skipIf(lacks(findProgram("openssl"), "openssl"))(
  "over TLS, the certificate must be trusted and for that host",
  async () => {
    const bothy = bothyIn();
    const [key, cert] = ["key", "cert"].map((name) => join(bothy.folder, name));
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost";
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
    const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
      response.end("Sealed"),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { port } = server.address();
    const turn = [fetching(`https://localhost:${port}/`), fetching(`https://127.0.0.1:${port}/`), { text: "Done." }];
    const model = await mockModel([...turn, ...turn]);
    const words = ["run", "Fetch", "--allow-local", `localhost:${port}`, ...model.flags];
    await bothy.run(words, { env: { SSL_CERT_FILE: cert } });
    await bothy.run(words);
    expect([...model.requests[2].results, model.requests[4].result]).toEqual(
      [/^Sealed/, /does not match/, /self-signed/].map((text) => expect.stringMatching(text)),
    );
  },
);

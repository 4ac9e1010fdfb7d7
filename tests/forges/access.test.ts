import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { forgeOf } from "../../hosts/node/forges.ts";
import { TOKEN_VARIABLES } from "../../hosts/node/git/tokens.ts";
import { github } from "../../worker/forges/github.ts";
import { linear } from "../../worker/forges/linear.ts";
import { httpBackend, TOKEN, upstream } from "../git/remotes.ts";
import { listen } from "../support/listen.ts";
import { lacksGit } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";

beforeEach(() => {
  for (const name of [
    ...TOKEN_VARIABLES,
    "GH_HOST",
    "GITLAB_HOST",
    "GITEA_HOST",
    "GITHUB_SERVER_URL",
    "GIT_CONFIG_COUNT",
  ])
    vi.stubEnv(name, undefined);
  vi.stubEnv("BOTHY_HOME", scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs().unstubAllGlobals());
});

async function scripted(...answers: [status: number, headers?: object, body?: string][]) {
  const [asked, waits] = [[] as string[], [] as number[]];
  const { url } = await listen((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    const [status, headers, body = "[]"] = answers.shift() ?? [200];
    response.writeHead(status, { date: "Thu, 01 Jan 2026 00:00:00 GMT", ...headers }).end(body);
  });
  const sleep = async (ms: number) => void waits.push(ms);
  return { url, asked, waits, sleep, ...github({ url, project: "ann/project", token: TOKEN, sleep }) };
}

const NOW = Date.UTC(2026, 0, 1) / 1000;

test.each([
  [429, { "retry-after": "7" }, "", 7000],
  [429, { "retry-after": "2.5" }, "", 2500],
  [
    400,
    { "x-ratelimit-endpoint-requests-remaining": "0", "x-ratelimit-endpoint-requests-reset": (NOW + 2) * 1000 },
    '{"errors":[{"extensions":{"type":"ratelimited"}}]}',
    3000,
  ],
  [403, { "retry-after": "Thu, 01 Jan 2026 00:00:09 GMT" }, "", 9000],
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": NOW + 20 }, "", 21_000],
  [429, { "ratelimit-remaining": "0", "ratelimit-reset": NOW + 3 }, "", 4000],
  [403, {}, '{"message":"You have exceeded a secondary rate limit"}', 60_000],
  [
    400,
    { "x-ratelimit-requests-remaining": "0", "x-ratelimit-requests-reset": (NOW + 5) * 1000 },
    '{"errors":[{"extensions":{"code":"RATELIMITED"}}]}',
    6000,
  ],
])("a rate limit is waited out: %i %j", async (status, headers, body, waitMs) => {
  const { issues, waits, asked } = await scripted([status, headers, body]);
  await issues.comment("1", "Hello");
  expect([waits, asked.length]).toEqual([[waitMs], 2]);
});

test("a long limit is reported at once, a write is not repeated, and a refusal does not show the token", async () => {
  const { issues, waits, asked } = await scripted(
    [429, { "retry-after": "1800" }],
    [502],
    [401, {}, `{"message":"Bad ${TOKEN}"}`],
    [200, {}, "<html>"],
    [503],
  );
  await expect(issues.list(1)).rejects.toThrow("GitHub is limiting requests for 30 min more.");
  await expect(issues.comment("1", "Hello")).rejects.toThrow(/502/);
  await expect(issues.list(1)).rejects.toThrow("GitHub refused the token: Bad [token].");
  await expect(issues.list(1)).rejects.toThrow(/not answer with JSON/);
  expect([waits, asked.length]).toEqual([[], 4]);
  expect(await issues.list(1)).toEqual([]);
});

test("Linear's queries are reads, though they are posted, and its errors are given in its words for people", async () => {
  const errors = [{ message: "Argument Validation Error", extensions: { userPresentableMessage: "It is too long" } }];
  const { url, asked, sleep } = await scripted(
    [503],
    [200, {}, JSON.stringify({ data: { issue: { id: "uuid" } } })],
    [503],
    [400, {}, JSON.stringify({ errors })],
    [200, {}, JSON.stringify({ errors })],
    [404, {}, '{"message":"Not Found"}'],
  );
  const { issues } = linear({ url, project: "ENG", token: TOKEN, sleep });
  await expect(issues.comment("1", "Hello")).rejects.toThrow(/503/);
  expect(asked).toHaveLength(3);
  for (const _ of [400, 200]) await expect(issues.list(1)).rejects.toThrow(/It is too long/);
  await expect(issues.view("1")).rejects.toMatchObject({ code: "forge-failed" });
});

test("neither a redirect nor a next page takes the token to another origin", async () => {
  const other = await scripted();
  const { issues, asked } = await scripted(
    [301, { location: "/moved" }],
    [200, { link: `<${other.url}/x?page=2>; rel="next"` }],
    [200],
    [307, { location: other.url }],
  );
  await issues.list(1);
  await expect(issues.list(1)).rejects.toThrow(/redirects to/);
  expect([asked[1], asked[2], other.asked]).toEqual(["GET /moved", "GET /api/v3/repos/ann/project/issues?page=2", []]);
});

test("a forge is found from the remote only with a token, and each token goes only to its own origin", async () => {
  const sent = async (...given: Parameters<typeof forgeOf>) => {
    let request: string | undefined;
    // Nothing leaves this process.
    vi.stubGlobal("fetch", async (url: URL, { headers }) => {
      request = `${url.origin}${url.pathname} ${headers.authorization}`;
      return Response.json(url.pathname === "/graphql" ? { data: { page: { nodes: [], pageInfo: {} } } } : []);
    });
    await (await forgeOf(...given)).issues?.list(1);
    return request;
  };
  const remote = "git@github.com:ann/project.git";
  expect(await sent(remote, {})).toBeUndefined();
  await expect(sent(remote, { tracker: { kind: "linear" } })).rejects.toThrow(/no token/);
  for (const name of ["GH_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN", "LINEAR_API_KEY"]) vi.stubEnv(name, name);
  expect(await sent(remote, {})).toBe("https://api.github.com/repos/ann/project/issues Bearer GH_TOKEN");
  expect(await sent("https://gitlab.com/a/b/c.git/", {})).toBe(
    "https://gitlab.com/api/v4/projects/a%2Fb%2Fc/issues Bearer GITLAB_TOKEN",
  );
  expect(await sent(remote, { tracker: { kind: "linear" } })).toBe("https://api.linear.app/graphql LINEAR_API_KEY");
  expect(await sent(remote, { forge: false })).toBeUndefined();
  const url = "https://git.example.com/code";
  for (const other of [undefined, "/srv/project", "https://github.com.example.com/a/b", `${url}/a/b`])
    expect(await sent(other, {})).toBeUndefined();
  for (const kind of ["github", "gitlab", "linear"] as const)
    expect(await sent(`${url}/a/b`, { forge: { kind, url } })).toBeUndefined();
  expect(await sent(`${url}/a/b`, { forge: { kind: "gitea", url } })).toBe(
    `${url}/api/v1/repos/a/b/issues token GITEA_TOKEN`,
  );
  vi.stubEnv("GITEA_HOST", "other.example.com")
    .stubEnv("GITLAB_HOST", "git.example.com")
    .stubEnv("GH_ENTERPRISE_TOKEN", "own");
  expect(await sent(`${url}/a/b`, { forge: { kind: "github", url: "https://ghe.example.com", project: "c/d" } })).toBe(
    "https://ghe.example.com/api/v3/repos/c/d/issues Bearer own",
  );
  expect(await sent(remote, { forge: { kind: "gitea", url: "https://third.example.com" } })).toBeUndefined();
  expect(await sent("https://gitlab.com/a/b", {})).toBeUndefined();
  await expect(sent(remote, { forge: { kind: "gitea", url: "http://example.com" } })).rejects.toThrow(/plain HTTP/);
  await expect(sent(remote, { forge: { kind: "github", project: "a/../../user" } })).rejects.toThrow(/OWNER\/NAME/);
});

test.skipIf(lacksGit())("the host's Git is given the token for the forge's origin alone", async () => {
  const { root } = upstream();
  const [own, other] = [await httpBackend(root, { isPrivate: true }), await httpBackend(root)];
  vi.stubEnv("GITEA_TOKEN", TOKEN);
  const { gitVariables } = await forgeOf(own.address, { forge: { kind: "gitea", url: own.url, project: "a/b" } });
  const env = { PATH: process.env.PATH, GIT_TERMINAL_PROMPT: "0", GIT_CONFIG_NOSYSTEM: "1", ...gitVariables };
  for (const { address } of [own, other]) await promisify(execFile)("git", ["ls-remote", address], { env, cwd: root });
  expect([own.requests[0].password, other.requests[0].password]).toEqual([TOKEN, undefined]);
});

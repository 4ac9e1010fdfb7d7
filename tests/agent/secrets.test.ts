import { expect, test } from "vitest";
import { valuesIn } from "../../worker/agent/secret-values.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { agentIn, call } from "./agent.ts";

const environments = await preparedEnvironments();
const VALUE = "Zq7Xw9Kv".repeat(25);
const ANY_PART = /Zq7|Xw9|9Kv/;

test.each([
  ["9f86d081884c7d659a2feaa0c55ad015\n", "9f86d081884c7d659a2feaa0c55ad015"],
  ["AWS_SECRET_ACCESS_KEY=/JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", "/JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"],
  ["PASSWORD='$up3r-s3cret'", "$up3r-s3cret"],
  ["HOOK=https://hooks.example.com/services/T01/a1b2c3d4e5f6g7h8i9j0k1l2", "a1b2c3d4e5f6g7h8i9j0k1l2"],
  ["machine example.com login me password tr0ub4dor-3\n", "tr0ub4dor-3"],
  ["db:5432:shop:me:tr0ub4dor-3\n", "tr0ub4dor-3"],
])("in %j the value to hide is found", (text, value) => {
  expect(valuesIn(text)).toContain(value);
});

test("paths, variables, plain addresses and words are not hidden", () => {
  const text = "KEY_FILE=/etc/ssl/site2024.key\nTOKEN=$OTHER_TOKEN\nAUTH_URL=https://example.com/oauth2\nPASS=postgres";
  expect(valuesIn(text)).toEqual([]);
});

test("no part of a secret is sent where a search or an excerpt cuts through it", async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${`${VALUE.slice(0, 64)}\n`.repeat(20)}-----END PRIVATE KEY-----`;
  const agent = await agentIn({
    ".env": `TOKEN=${VALUE}`,
    ".git/config": '[remote "origin"]\n\turl = https://me:Zq7-in-remote@example.com/a\n',
    log: `${"x".repeat(300)} ${VALUE} needle ${"y".repeat(100)} ${VALUE}\r\n`,
    long: `${"x".repeat(39_700)}${VALUE}${"x".repeat(500)}`,
    "config.py": `KEY = """\n${key}\n"""\n`,
  });
  const { results } = await agent.run([
    call("search", { pattern: "needle" }),
    call("search", { pattern: "^\\w{64}$" }),
    call("read_file", { path: "long" }),
    call("read_file", { path: "config.py", offset: 5, limit: 3 }),
    call("read_file", { path: ".git/config" }),
  ]);
  for (const result of results) expect(result).toContain("[hidden-secret-r1]");
  expect(results.join()).not.toMatch(ANY_PART);
  expect(results[0]).toMatch(/^log:1:…\[hidden-secret-r1] needle y+ \[hidden-secret-r1]…\n/);
});

test.skipIf(environments.isLacking)("nor where a command's long output is cut", async () => {
  const log = `${"x".repeat(15_900)}${VALUE}${"x".repeat(50_000)}${VALUE}${"x".repeat(15_900)}`;
  const agent = await agentIn({ ".env": `TOKEN=${VALUE}`, log });
  const sandbox = { environments: environments.folder };
  const { results } = await agent.run([call("run_command", { command: "cat log" })], { sandbox });
  expect(results[0]).toMatch(/^x+\[hidden-secret-r1]\n.*cut here\.]\n\[hidden-secret-r1]x+\n/);
});

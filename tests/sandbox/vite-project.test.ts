import { build, createServer, preview } from "vite";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacksChromium, launchChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { viteProject } from "../support/vite-project.ts";

const environments = await preparedEnvironments("python");
const MAIN = `
import { Sandbox } from "bothy";

async function main() {
  const files = { "a.py": "open('b', 'w').write('made'); print(6 * 7)" };
  const sandbox = await Sandbox.create({ with: ["python"], files, environments: "environments" });
  const { stdout, stderr, notices, changes } = await sandbox.exec("python3 a.py | cat");
  const { timedOut } = await sandbox.exec("while :; do :; done", { timeoutMs: 200 });
  const made = (await sandbox.exec("cat b")).stdout;
  await sandbox.close();
  const server = await Sandbox.create({ with: ["python"], files, environments: "environments", persist: "p" });
  await server.exec("echo kept > /opt/page");
  await server.close();
  const next = await Sandbox.create({ with: ["python"], environments: "environments", persist: "p" });
  await new Promise((onStdout) => next.spawn("python3 -u -m http.server -d /opt", { onStdout }));
  const page = await (await next.fetch("http://localhost:8000/page")).text();
  const refusal = await Sandbox.create({ network: ["a.example"] }).catch(({ code }) => code);
  return JSON.stringify({ refusal, page, stdout, stderr, notices, changed: changes.map(({ path }) => path), timedOut, made });
}
main().catch(String).then((text) => { document.body.innerHTML = "<output></output>"; document.body.firstChild.append(text); });
`;

const newProject = () => viteProject(MAIN, ["python"], environments.variables);

async function shownAt(address = "") {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(address);
  return page.locator("output").textContent({ timeout: 50_000 });
}

const EXPECTED = JSON.stringify({
  refusal: "no-network",
  page: "kept\n",
  stdout: "42\n",
  stderr: "",
  notices: [],
  changed: ["b"],
  timedOut: true,
  made: "made",
});
const LOOPBACK = { host: "127.0.0.1", port: 0 };

describe.skipIf(lacksChromium() || environments.isLacking)(
  "Sandbox runs Python from a Vite project with no settings",
  () => {
    test("once built", async () => {
      const project = await newProject();
      await build(project);
      const server = await preview({ ...project, preview: LOOPBACK });
      onTestFinished(() => server.close());
      expect(await shownAt(server.resolvedUrls?.local[0])).toBe(EXPECTED);
    });

    test("in development", async () => {
      const server = await (await createServer({ ...(await newProject()), server: LOOPBACK })).listen();
      onTestFinished(() => server.close());
      expect(await shownAt(server.resolvedUrls?.local[0])).toBe(EXPECTED);
    });
  },
);

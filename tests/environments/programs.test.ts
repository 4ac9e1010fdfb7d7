// The default suite runs the environments that are quick to build. `npm run test:environments` runs them all.

import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build, preview } from "vite";
import { describe, expect, onTestFinished, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { lacksChromium, launchChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { viteProject } from "../support/vite-project.ts";
import { PROJECTS } from "./projects.ts";

const QUICK = ["python", "c", "git"];
const IN_BROWSERS = [...QUICK, "node"];
const projects = Object.entries(PROJECTS).filter(([name]) => import.meta.env.MODE === "long" || QUICK.includes(name));
const environments = await preparedEnvironments(...projects.map(([name]) => name));
const SLOW = { timeout: 1_200_000 };

describe.skipIf(environments.isLacking)("a project is built and run", SLOW, () => {
  test.each(projects)("by `bothy exec --with %s`", async (name, { files, script, printed }) => {
    const words = ["exec", "--with", name, "bash", "-ec", script];
    expect(await bothyIn(files).run(words, { env: environments.variables })).toMatchObject({
      stdout: printed,
      status: 0,
    });
  });

  test.skipIf(lacksChromium())("in Chromium, from the environments that it kept, with their site gone", async () => {
    const chosen = projects.filter(([name]) => IN_BROWSERS.includes(name));
    const names = chosen.map(([name]) => name);
    const project = await viteProject(
      'import * as bothy from "bothy"; window.bothy = bothy;',
      names,
      environments.variables,
    );
    await build(project);
    const server = await preview({ ...project, preview: { host: "127.0.0.1", port: 0 } });
    onTestFinished(() => server.close());
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls?.local[0] ?? "");
    await page.evaluate(`bothy.offlineEnvironments().keep(${JSON.stringify(names)})`);
    await rm(join(project.root, "dist/environments"), { recursive: true });
    for (const [name, { files, script, printed }] of chosen) {
      const result = await page.evaluate(`bothy.Sandbox.create(${JSON.stringify({ with: [name], files })})
        .then((sandbox) => sandbox.exec(["bash", "-ec", ${JSON.stringify(script)}]).finally(() => sandbox.close()))
        .then(({ stdout, stderr, notices }) => ({ stdout, stderr, notices }))`);
      expect(result, name).toEqual({ stdout: printed, stderr: "", notices: [] });
    }
  });
});

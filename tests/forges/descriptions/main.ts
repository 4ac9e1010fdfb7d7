// Fetches the packages that describe GitHub's and Linear's APIs, and keeps the parts that the contract test needs.

import { execSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { githubExcerpt } from "./github.ts";
import { linearSchema } from "./linear.ts";

const FOLDER = "node_modules/.cache/bothy-forges";
const PACKAGES = "@octokit/openapi@24.0.0 @linear/sdk@104.2.0";
const modules = `${FOLDER}/packages/node_modules`;

mkdirSync(`${FOLDER}/packages`, { recursive: true });
execSync(`npm install --ignore-scripts --prefix ${FOLDER}/packages ${PACKAGES}`, { stdio: "inherit" });

for (const [name, file] of Object.entries({ github: "api.github.com", "github-enterprise": "ghes-3.17" })) {
  const excerpt = githubExcerpt(`${modules}/@octokit/openapi/generated/${file}.json`);
  writeFileSync(`${FOLDER}/${name}.json`, JSON.stringify(excerpt));
}
writeFileSync(`${FOLDER}/linear.graphql`, linearSchema(`${modules}/@linear/sdk/dist/index-BIx7r7sR.d.mts`));

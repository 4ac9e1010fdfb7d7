// The manual stays true: its links, the code that it cites, and the commands that it and the help show.

import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";

const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (path: string) => readFileSync(path, "utf8");
const matches = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), (match) => match[1]);
const inPages = (find: (text: string, page: string) => string[]) =>
  PAGES.flatMap((page) => find(read(page), page).map((found) => `${page}: ${found}`));

/** By command, such as `crew spawn`. */
const helps = new Map<string, string>();
const commandsIn = (help: string) =>
  help
    .split("\n\n")
    .filter((section) => /^(?!Options|Arguments|Example).+:\n/.test(section))
    .flatMap((section) => matches(section, /^ {2}([a-z][\w|-]*)/gm))
    .flatMap((names) => names.split("|"));

beforeAll(async () => {
  const learn = async (words: string[]) => {
    const { stdout } = await promisify(execFile)(process.execPath, ["dist/node/bothy.js", ...words, "--help"], {
      env: {},
    });
    helps.set(words.join(" "), stdout);
    for (const name of commandsIn(stdout)) if (name !== "help") await learn([...words, name]);
  };
  await learn([]);
});

function isWrong(line: string) {
  const words = line
    .replace(/"[^"]*"|'[^']*'/g, "TEXT")
    .split(/ (?:--|[#|>;]|&&) /)[0]
    .replace(/^-C \S+ ?/, "")
    .trim()
    .split(/\s+/);
  let command = "";
  while (commandsIn(helps.get(command)).includes(words[0])) command = `${command} ${words.shift()}`.trim();
  const help = helps.get(command);
  const flags = words.flatMap((word) => /^\[?(--?[a-z][\w-]*)/.exec(word)?.[1] ?? []);
  const isGroup = commandsIn(help).length > 0;
  if (isGroup && /^[a-z][a-z-]*$/.test(words[0] ?? "") && command !== "runs") return true;
  const offered = isGroup ? [...helps].filter(([name]) => name.startsWith(command)).join() : help;
  return flags.some((flag) => !new RegExp(`\\s${flag}[\\s,]`).test(offered));
}

test("every command's help has an example that it would take", () => {
  expect(helps.size).toBeGreaterThan(50);
  const examples = (help: string) => matches(help.split(/\nExamples?:/)[1] ?? "", /^ {2}bothy (.+)/gm);
  expect([...helps].filter(([, help]) => examples(help).length === 0).map(([name]) => name)).toEqual([]);
  expect([...helps.values()].flatMap(examples).filter(isWrong)).toEqual([]);
});

test("every command and npm script that the manual shows exists, with its flags", () => {
  expect(["crew spwan", "log --limt 1", "log -n 1"].map(isWrong)).toEqual([true, true, false]);
  expect(inPages((text) => matches(text, /(?:^|`)bothy ([^`\n]+)/gm).filter(isWrong))).toEqual([]);
  const { scripts } = JSON.parse(read("package.json"));
  expect(
    inPages((text, page) =>
      matches(text, /npm run ([\w:]+)/g).filter((name) => !scripts[name] && !page.includes("mobile")),
    ),
  ).toEqual([]);
});

test("every link leads to a page and a heading, and the README lists every page", () => {
  const anchors = (path: string) =>
    matches(read(path), /^#+ (.+)/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const isBroken = (page: string) => (link: string) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor !== undefined && !anchors(path).includes(anchor));
  };
  expect(inPages((text, page) => matches(text, /\]\((?!https?:)([^)\s]+)\)/g).filter(isBroken(page)))).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("every file that the manual cites exists, and has the symbol beside it", () => {
  const cited = /`((?:worker|hosts|web|wasm-core|tests|benches|scripts|mobile-bridge)\/[\w./-]+)`/g;
  expect(inPages((text) => matches(text, cited).filter((path) => !existsSync(path)))).toEqual([]);
  const pairs = [...read("docs/architecture.md").matchAll(/\| `([\w./-]+\.tsx?)` +\| `(\w+)` /g)];
  expect(pairs.length).toBeGreaterThan(15);
  expect(
    pairs
      .filter(([, path, symbol]) => !new RegExp(`export (\\w+ )+${symbol}\\b|^ *${symbol}\\(`, "m").test(read(path)))
      .map(([row]) => row),
  ).toEqual([]);
});

test("the notices name each package that the product imports, and each in the service worker", () => {
  const sources = ["web", "worker", "hosts"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path)))
    .filter((path) => /\.tsx?$/.test(path) && !path.endsWith("vite.config.ts"));
  const imported = sources.flatMap((path) => matches(read(path), /(?:from |import\()"((?:@[\w-]+\/)?[\w-]+)["/]/g));
  const worker = readdirSync("dist/web").find((name) => name.startsWith("workbox-"));
  const inWorker = matches(read(`dist/web/${worker}`), /workbox:(\w+)/g).map((part) => `workbox-${part}`);
  expect([imported, inWorker]).toEqual([expect.arrayContaining(["zod"]), expect.arrayContaining(["workbox-core"])]);
  const named = new Set(["vscode", ...matches(read("dist/web/NOTICES.txt"), /^(\S+) \d\S* \(/gm)]);
  expect([...new Set([...imported, ...inWorker])].filter((name) => !named.has(name))).toEqual([]);
});

// The files that make the host run code though their names do not say so: what a hook or a settings file is a link
// to, what Git's config points at, and the programs of MCP servers.

import { toText } from "../../core/bytes.ts";
import type { Tree } from "../../ports/tree.ts";
import { unlessRefused } from "../../workspace/files.ts";
import { runsCode } from "../../workspace/path-kinds.ts";
import { isWithin, joinPath, resolvePath } from "../../workspace/paths.ts";
import type { Servers } from "../servers/settings.ts";

const MAX_CONFIG_BYTES = 256 * 1024;
/** A session can last for days, in which hooks are set up. */
const FRESH_MS = 5000;
const CONFIG_SETTING = /^\s*(hooksPath|path|fsmonitor)\s*=\s*"?([^"\n#;]*[^"\s#;])/gim;

async function linksIn(tree: Tree, folder: string, isWanted: (name: string) => boolean): Promise<string[]> {
  if ((await unlessRefused(() => tree.stat(folder)))?.kind !== "folder") return [];
  const entries = (await unlessRefused(() => tree.list(folder))) ?? [];
  const links: string[] = [];
  for (const { name, kind } of entries.filter(({ name, kind }) => kind !== "file" && isWanted(name))) {
    const path = joinPath(folder, name);
    if (kind === "link") links.push(path);
    else if (folder === "") links.push(...(await linksIn(tree, path, () => true)));
  }
  return links;
}

async function namedByGit(tree: Tree): Promise<string[]> {
  const isThere = (await unlessRefused(() => tree.stat(".git/config")))?.kind === "file";
  const config = isThere ? await unlessRefused(() => tree.read(".git/config", 0, MAX_CONFIG_BYTES)) : undefined;
  // An included file is named from the config's own folder.
  return Array.from(toText(config ?? new Uint8Array()).matchAll(CONFIG_SETTING), ([, name = "", value = ""]) =>
    name.toLowerCase() === "path" && !value.startsWith("/") ? `.git/${value}` : value,
  );
}

async function find(tree: Tree, servers: Servers, location: string | undefined): Promise<string[]> {
  const resolve = async (typed: string): Promise<string[]> => {
    const inside = location !== undefined && isWithin(location, typed) ? typed.slice(location.length + 1) : typed;
    const path = await resolvePath(tree, inside).catch(() => "");
    return path === "" ? [] : [path];
  };
  const resolveAll = async (typed: readonly string[]): Promise<string[]> =>
    (await Promise.all(typed.map(resolve))).flat();
  const settings = await resolveAll([...(await linksIn(tree, "", runsCode)), ...(await namedByGit(tree))]);
  const hookFolders = [...(await resolveAll([".git/hooks"])), ...settings];
  const hooks = await Promise.all(hookFolders.map((folder) => linksIn(tree, folder, () => true)));
  const words = Object.values(servers).flatMap((server) =>
    "url" in server ? [] : [server.command, server.args ?? []],
  );
  const programs: string[] = [];
  // A folder among a server's arguments is what it works on.
  for (const path of await resolveAll(words.flat())) if ((await tree.stat(path))?.kind === "file") programs.push(path);
  return [...hookFolders, ...(await resolveAll(hooks.flat())), ...programs];
}

/** Gives those files and folders. `tree` is the person's, and `location` is where the host has it. */
export function hostCodeIn(tree: Tree, servers: Servers, location?: string): () => Promise<readonly string[]> {
  let latest: { readonly untilMs: number; readonly paths: Promise<string[]> } | undefined;
  return () => {
    if (!latest || Date.now() > latest.untilMs)
      latest = { untilMs: Date.now() + FRESH_MS, paths: find(tree, servers, location) };
    return latest.paths;
  };
}

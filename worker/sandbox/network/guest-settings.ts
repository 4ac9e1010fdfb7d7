// What a guest with a network is told: where to ask for names, whom to trust, and where its packages come from.

import { BothyError } from "../../errors.ts";
import type { Network } from "../../ports/network.ts";
import type { Tree } from "../../ports/tree.ts";
import type { FileChange } from "../../workspace/file-change.ts";
import { parentOf } from "../../workspace/paths.ts";
import { MemoryTree } from "../memory-tree.ts";
import type { NetworkOptions } from "./policy.ts";

const BUNDLE = "etc/ssl/certs/ca-certificates.crt";
/** Where `update-ca-certificates` finds them again. */
const EXTRA = "usr/local/share/ca-certificates/host.crt";
const APT_SOURCES = "etc/apt/sources.list";
const MAX_RELEASE_BYTES = 4096;

export interface GuestSettings {
  readonly system: Tree;
  readonly variables: Readonly<Record<string, string>>;
}

function mirrorAt(typed: string): URL {
  if (/^https?:/i.test(typed) && URL.canParse(typed)) return new URL(typed);
  throw new BothyError("usage", `A mirror for the sandbox must be an http or https address, not ${typed}.`);
}

async function aptSources(system: Tree, network: Network, chosen: string | undefined): Promise<string | undefined> {
  const path = "usr/lib/os-release";
  const release =
    (await system.stat(path))?.kind === "file" ? await system.read(path, 0, MAX_RELEASE_BYTES) : undefined;
  const suite = new TextDecoder().decode(release).match(/^VERSION_CODENAME="?(\w+)/m)?.[1];
  if (chosen) return suite && `deb ${mirrorAt(chosen)} ${suite} main\n`;
  const parts = `${APT_SOURCES}.d`;
  const hasOwn =
    (await system.stat(APT_SOURCES)) || ((await system.stat(parts)) && (await system.list(parts)).length > 0);
  const { protocol, host, pathname } = new URL(await network.debianMirror());
  // Without the host's password for it, if it has one.
  return suite && !hasOwn && protocol !== "file:" ? `deb ${protocol}//${host}${pathname} ${suite} main\n` : undefined;
}

async function withFiles(system: Tree, files: Readonly<Record<string, string | undefined>>): Promise<Tree> {
  const tree = new MemoryTree(system);
  for (const [path, text] of Object.entries(files)) {
    if (!text) continue;
    const changes: FileChange[] = [{ op: "write", path, content: new TextEncoder().encode(text), mode: 0o644 }];
    for (let folder = parentOf(path); folder !== "" && !(await tree.stat(folder)); folder = parentOf(folder)) {
      changes.unshift({ op: "folder", path: folder });
    }
    await tree.apply(changes);
  }
  return tree;
}

export async function guestSettings(
  system: Tree,
  network: Network,
  { mirrors = {} }: NetworkOptions,
): Promise<GuestSettings> {
  const { common, extra } = await network.authorities();
  const variables: Record<string, string> = {};
  if (extra.length > 0) {
    // These programs carry lists of their own.
    variables.NODE_EXTRA_CA_CERTS = `/${EXTRA}`;
    for (const name of ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT"]) variables[name] = `/${BUNDLE}`;
  }
  if (mirrors.pip) {
    const { href, protocol, host } = mirrorAt(mirrors.pip);
    variables.PIP_INDEX_URL = href;
    if (protocol === "http:") variables.PIP_TRUSTED_HOST = host;
  }
  if (mirrors.npm) variables.npm_config_registry = mirrorAt(mirrors.npm).href;
  const lines = (blocks: readonly string[]): string => blocks.map((block) => `${block}\n`).join("");
  const files = {
    "etc/resolv.conf": "nameserver 127.0.0.1\n",
    [BUNDLE]: lines([...extra, ...common]),
    [EXTRA]: lines(extra),
    // Translated descriptions would nearly double what `apt update` fetches.
    "etc/apt/apt.conf.d/bothy-languages": 'Acquire::Languages "none";\n',
    [APT_SOURCES]: await aptSources(system, network, mirrors.apt),
  };
  return { system: await withFiles(system, files), variables };
}

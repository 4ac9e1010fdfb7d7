// Bun, which Debian does not have: its makers' npm package for processors without AVX, by a pinned digest.

import { exec } from "node:child_process";
import { homedir } from "node:os";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { createTarDecoder } from "modern-tar";
import type { LayerWriter } from "../../../worker/environments/layer-writer.ts";
import { BothyError } from "../../../worker/errors.ts";
import { mirrorAt } from "../../../worker/sandbox/network/guest-settings.ts";
import { readNetworkSettings } from "../network-settings.ts";
import { decompress } from "./debian/deb.ts";
import type { Listed } from "./mirror.ts";

export const BUN_ARCHIVE: Listed = {
  path: "@oven/bun-linux-x64-baseline/-/bun-linux-x64-baseline-1.4.5.tgz",
  sha256: "c18ff4130882eaa8209f0b3e66a202abd1e07a137f38a254d0b7431bc6a03827",
  sizeBytes: 51_946_584,
};

/** Asked from the home folder, so that no project's `.npmrc` has a say. */
async function registryOfNpm(): Promise<string> {
  try {
    return (await promisify(exec)("npm config get registry", { cwd: homedir() })).stdout.trim();
  } catch (cause) {
    throw new BothyError("registry-failed", "Bun comes from npm's registry, and npm could not say where that is.", {
      cause,
    });
  }
}

export async function chooseRegistry(): Promise<URL> {
  const url = mirrorAt(process.env.BOTHY_NPM_REGISTRY || readNetworkSettings().mirrors.npm || (await registryOfNpm()));
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url;
}

export async function unpackBun(archive: Uint8Array, writer: LayerWriter): Promise<void> {
  for await (const { header, body } of decompress("bun.tar.gz", archive).pipeThrough(createTarDecoder())) {
    const attributes = { mode: header.mode, mtimeMs: header.mtime?.getTime() };
    await writer.file(header.name.replace(/^package/, "usr/local/lib/bun"), await buffer(body), attributes);
  }
  for (const name of ["bun", "bunx"]) writer.link(`usr/local/bin/${name}`, "../lib/bun/bin/bun");
}

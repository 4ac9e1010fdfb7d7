// Each agent's terminal: a file of all that it has shown, and the programs that write there.

import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import type { Terminals } from "../../../worker/crew/ports.ts";
import { BothyError } from "../../../worker/errors.ts";
import { isWindows } from "../windows.ts";
import { codeEnvironment } from "./environment.ts";
import { Kept, POLL_MS, readFrom } from "./kept.ts";

const SCROLLBACK_BYTES = 512 * 1024;
const WAIT_MS = 2000;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export class HostTerminals implements Terminals {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A file of one agent's own. */
  path(id: string, name: string): string {
    mkdirSync(join(this.#folder, id), { recursive: true, mode: 0o700 });
    return join(this.#folder, id, name);
  }

  program(id: string): Kept {
    return new Kept(join(this.#folder, id, "program"));
  }

  readonly read: Terminals["read"] = async (id, given) => {
    const path = this.path(id, "terminal");
    const size = (): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    for (const endMs = Date.now() + WAIT_MS; given === size() && Date.now() < endMs; ) await sleep(POLL_MS);
    const from = given === undefined || given > size() ? Math.max(0, size() - SCROLLBACK_BYTES) : given;
    const bytes = readFrom(path, from, SCROLLBACK_BYTES);
    const decoder = new StringDecoder();
    const text = decoder.write(bytes);
    // A character that was cut in two waits for its other half.
    const cutBytes = decoder.end() ? bytes.length - bytes.findLastIndex((byte) => byte >= 0xc0) : 0;
    return { text, offset: from + bytes.length - cutBytes, isRaw: await this.type(id, {}) };
  };

  /** A model's words cannot steer the terminal. */
  write(id: string, text: string): void {
    if (text) appendFileSync(this.path(id, "terminal"), text.replace(/[^\P{Cc}\t\n]/gu, "").replaceAll("\n", "\r\n"));
  }

  readonly type: Terminals["type"] = async (id, input) => {
    const program = this.program(id);
    const takesKeys = (await program.isRunning()) && JSON.parse(program.read("program") ?? "{}").terminal !== undefined;
    if (takesKeys && (input.keys || input.size)) program.send(input);
    return takesKeys;
  };

  endTurn(id: string, reply: string): void {
    if (existsSync(this.program(id).folder)) this.program(id).write("done", `${reply}\n`);
  }

  readonly startServer: Terminals["startServer"] = async (id, { worktree }, command) => {
    if (isWindows())
      throw new BothyError("crew-failed", `On Windows a crew starts no dev server. Run it yourself in ${worktree}.`);
    const port = await freePort();
    await this.program(id).start(
      { command, cwd: worktree, terminal: this.path(id, "terminal") },
      { ...codeEnvironment(), PORT: String(port) },
    );
    return `http://localhost:${port}/`;
  };

  async end(id: string, isForgotten = false): Promise<void> {
    await Promise.all([this.program(id).end(), this.program(`${id}/dev`).end()]);
    if (isForgotten) rmSync(join(this.#folder, id), { recursive: true, force: true });
  }

  /** It needs no hub. */
  async endAll(): Promise<void> {
    const ids = existsSync(this.#folder)
      ? readdirSync(this.#folder, { withFileTypes: true }).filter((entry) => entry.isDirectory())
      : [];
    await Promise.all(ids.map(({ name }) => this.end(name)));
  }
}

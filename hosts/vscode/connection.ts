// The window's one connection to its hub: finding it, its token, and the event stream that every view shares.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { AppEngine } from "../../worker/app/engine.ts";
import { randomHex } from "../../worker/core/bytes.ts";
import { crewOver } from "../../worker/crew/api.ts";
import { BothyError } from "../../worker/errors.ts";
import type { HubEvent, HubWorkspace, Me } from "../../worker/sync/api.ts";
import { type HubAddress, HubClient } from "../../worker/sync/client.ts";

const SECRET = "hub";
const PAUSE_MS = { first: 500, most: 15_000 };

/** A hub that was not pasted is the background one, whose address the command line is asked for each time. */
type Stored = HubAddress & { readonly isPasted?: boolean };

export const bothyCommand = (): string => vscode.workspace.getConfiguration("bothy").get("command", "bothy");

const noHub = (): BothyError => new BothyError("no-hub", "No hub is running for this folder.");

export class Connection implements vscode.Disposable {
  readonly folder: vscode.Uri;
  readonly window = randomHex(8);
  /** The person's name at the hub. */
  person: string | undefined;
  readonly crew = crewOver((method, request) => this.call(`crew/${method}`, request));
  readonly engine = new Proxy({} as AppEngine, { get: (_, section: string) => this.#section(section) });
  readonly #events = new vscode.EventEmitter<HubEvent>();
  /** Besides the hub's own, `lost` tells that it has gone. */
  readonly onEvent = this.#events.event;
  readonly #secrets: vscode.SecretStorage;
  #live: { readonly client: HubClient; readonly workspace: string; stop(): void } | undefined;
  #retry: NodeJS.Timeout | undefined;
  #attempt: Promise<unknown> = Promise.resolve();
  #failures = 0;
  #isDisposed = false;

  constructor(folder: vscode.Uri, secrets: vscode.SecretStorage) {
    this.folder = folder;
    this.#secrets = secrets;
  }

  get isLive(): boolean {
    return this.#live !== undefined;
  }

  /** Posts to one of the workspace's routes. */
  async call<T>(path: string, input: object): Promise<T> {
    if (!this.#live) throw noHub();
    return this.#live.client.call(`POST /api/workspaces/:workspace/${path}`, {
      ...input,
      workspace: this.#live.workspace,
    });
  }

  /** It goes on trying, less and less often. Only with `mayStart` does it start a hub. */
  connect(mayStart = false): Promise<void> {
    const attempt = this.#attempt.then(() => this.#open(mayStart));
    this.#attempt = attempt.catch(() => this.#lose());
    return attempt;
  }

  /** `link` is what `bothy serve` printed. With none, it goes back to the background hub. */
  async use(link: URL | undefined): Promise<void> {
    const token = new URLSearchParams(link?.hash.slice(1)).get("token") ?? undefined;
    if (link)
      await this.#secrets.store(
        SECRET,
        JSON.stringify({ address: link.origin + link.pathname, token, isPasted: true }),
      );
    else await this.#secrets.delete(SECRET);
    await this.connect(!link);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#close();
    this.#events.dispose();
  }

  #section(section: string): object {
    const method =
      (_: unknown, name: string) =>
      async (...args: unknown[]): Promise<unknown> =>
        (await this.call<{ result: unknown }>(`engine/${section}.${name}`, { args })).result;
    return new Proxy({}, { get: method });
  }

  async #ask<T>(...words: string[]): Promise<T> {
    // On Windows, npm installs a `.cmd` file, which only the shell can run. Its folder's name may have spaces.
    const shell = process.platform === "win32";
    const command = shell ? `"${bothyCommand()}"` : bothyCommand();
    const options = { cwd: this.folder.fsPath, shell, windowsHide: true };
    const asked = promisify(execFile)(command, [...words, "--json"], options);
    const { stdout } = await asked.catch(({ code, stderr }) => {
      throw new Error(
        code === "ENOENT" ? `${bothyCommand()} was not found. Put it on PATH, or set bothy.command.` : stderr,
      );
    });
    return JSON.parse(stdout);
  }

  async #find(mayStart: boolean): Promise<HubClient> {
    const stored: Stored | undefined = JSON.parse((await this.#secrets.get(SECRET)) ?? "null") ?? undefined;
    if (stored?.isPasted) return new HubClient(stored);
    // Whatever has since taken a stopped hub's port must not be sent its token.
    const { running } = mayStart ? { running: true } : await this.#ask<{ running: boolean }>("hub", "status");
    if (!running) throw noHub();
    const { address, token } = await this.#ask<HubAddress>("hub", "start");
    await this.#secrets.store(SECRET, JSON.stringify({ address, token }));
    return new HubClient({ address, token });
  }

  async #open(mayStart: boolean): Promise<void> {
    const client = await this.#find(mayStart);
    const [me, { id }] = await Promise.all([
      client.call<Me>("GET /api/me"),
      client.call<HubWorkspace>("POST /api/folders", { path: this.folder.fsPath }),
    ]);
    this.#close();
    if (this.#isDisposed) return;
    const onEvent = (event: HubEvent): void => {
      this.#failures = 0;
      this.#events.fire(event);
    };
    const stop = client.listen({ workspace: id, window: this.window, onEvent, onLoss: () => this.#lose() });
    [this.#live, this.person] = [{ client, workspace: id, stop }, me.name];
    vscode.commands.executeCommand("setContext", "bothy.hub", "live");
  }

  #lose(): void {
    this.#close();
    if (this.#isDisposed) return;
    vscode.commands.executeCommand("setContext", "bothy.hub", "lost");
    this.#events.fire({ type: "lost" });
    const pauseMs = Math.min(PAUSE_MS.most, PAUSE_MS.first * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    this.#retry = setTimeout(() => this.connect().catch(() => {}), pauseMs);
  }

  #close(): void {
    clearTimeout(this.#retry);
    this.#live?.stop();
    this.#live = undefined;
  }
}

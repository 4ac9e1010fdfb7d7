// Builds environments when the app first needs them, in another process, since that would hold a hub up for a minute.

import { type ChildProcess, execFile } from "node:child_process";
import { layersFor } from "../../worker/environments/catalog.ts";
import { manifestFile } from "../../worker/environments/format.ts";
import { type OfferedEnvironment, OfflineEnvironments } from "../../worker/environments/offline.ts";
import { homeShelf } from "../node/environments/index.ts";
import { COMMAND } from "./background.ts";

const RETRY_MS = 60_000;

export class EnvironmentBuilder extends OfflineEnvironments {
  /** Why the last build failed. */
  failure: { readonly message: string; readonly timeMs: number } | undefined;
  #building: Promise<void> = Promise.resolve();
  #child: ChildProcess | undefined;

  constructor() {
    super(homeShelf(), homeShelf());
  }

  override async list(): Promise<OfferedEnvironment[]> {
    await this.keep([]);
    return super.list();
  }

  /** A failure is told by `problem`. */
  override keep(names: readonly string[]): Promise<void> {
    const missing = (): string[] => layersFor(names).filter((name) => !homeShelf().has(manifestFile(name)));
    if (missing().length === 0) return Promise.resolve();
    this.#building = this.#building.then(() => this.#build(missing()));
    return this.#building;
  }

  override async problem(): Promise<string | undefined> {
    return this.failure?.message;
  }

  close(): void {
    this.#child?.kill();
  }

  async #build(names: readonly string[]): Promise<void> {
    if (names.length === 0 || Date.now() - (this.failure?.timeMs ?? 0) < RETRY_MS) return;
    await new Promise<void>((done) => {
      this.#child = execFile(
        process.execPath,
        [COMMAND, "env", "add", ...names],
        { windowsHide: true },
        (error, _output, notices) => {
          const message = notices.split("bothy: ").at(-1)?.trim().replaceAll("\n", " ") ?? "";
          this.failure = error ? { message, timeMs: Date.now() } : undefined;
          done();
        },
      );
    });
  }
}

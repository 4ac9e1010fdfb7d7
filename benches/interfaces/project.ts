// A made-up project of a given size, in a scratch folder with a home of its own.

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { strToU8, zipSync } from "fflate";
import { COMMAND } from "../../hosts/hub/background.ts";
import { bothyHome } from "../../hosts/node/home.ts";

const USUAL = { files: 2000, lines: 5000, rows: 10_000 };
const ENVIRONMENTS = resolve(process.env.BOTHY_ENVIRONMENTS || join(bothyHome(), "environments"));
const FILES_PER_FOLDER = 50;
const WORDS = "harbour ledger thistle granite copper meadow lantern ferry orchard signal quarry".split(" ");

const wordOf = (seed: number): string => WORDS[(seed * 7919) % WORDS.length] as string;
const linesOf = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

export class Project {
  readonly #scratch = mkdtempSync(join(tmpdir(), "bothy-bench-"));
  readonly folder = join(this.#scratch, "project");
  readonly home = join(this.#scratch, "home");
  readonly env = {
    PATH: process.env.PATH ?? "",
    HOME: this.#scratch,
    BOTHY_HOME: this.home,
    BOTHY_ENVIRONMENTS: ENVIRONMENTS,
  };
  readonly #texts = new Map<string, string>();
  readonly rows: number;
  readonly notes: string;

  /** A tenth of its files are under `vendor`. */
  constructor(scale: number) {
    for (let file = 0; file < USUAL.files * scale; file++) {
      const folder = `${file % 10 === 0 ? "vendor" : "src"}/part-${Math.floor(file / FILES_PER_FOLDER)}`;
      const text = linesOf(40, (line) => `const ${wordOf(file + line)}${line} = "${wordOf(line * file)} ${file}";`);
      this.#write(`${folder}/${wordOf(file)}-${file}.js`, text);
    }
    this.notes = linesOf(
      USUAL.lines * scale,
      (line) => `Note ${line}: the ${wordOf(line)} by the ${wordOf(line >> 3)}.`,
    );
    this.#write("notes.md", this.notes);
    this.rows = USUAL.rows * scale;
    const order = (row: number): string =>
      `${row};${wordOf(row)} ${row % 977};${row % 41};${(row * 31) % 900},${row % 10}5`;
    this.#write("orders.csv", `Order;Customer;Count;Price\n${linesOf(this.rows, order)}`);
  }

  /** A path beside the project. */
  beside(name: string): string {
    return join(this.#scratch, name);
  }

  /** As it was first written. */
  zipped(): Uint8Array {
    return zipSync(Object.fromEntries(Array.from(this.#texts, ([path, text]) => [path, strToU8(text)])));
  }

  async bothy(...args: string[]): Promise<string> {
    const options = { cwd: this.folder, env: this.env, maxBuffer: 2 ** 30 };
    return (await promisify(execFile)(process.execPath, [COMMAND, ...args], options)).stdout;
  }

  remove(): void {
    rmSync(this.#scratch, { recursive: true });
  }

  #write(path: string, text: string): void {
    this.#texts.set(path, text);
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }
}

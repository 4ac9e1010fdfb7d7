// Opens versions of the files that have parts, and remembers the last few, since opening a large one takes seconds.

import type { Json } from "../core/json.ts";
import { BothyError } from "../errors.ts";
import { KEY } from "../ledger/keys.ts";
import { type Records, rowOf } from "../ledger/records.ts";
import { MAX_SHEET_BYTES, sheetKindOf } from "../sheets/kinds.ts";
import type { Contents } from "./contents.ts";
import { type FileState, fileElement } from "./file-state.ts";
import type { Format, Version } from "./format.ts";
import { isSecret } from "./path-kinds.ts";

const MAX_REMEMBERED = 12;
/**
 * Of the files that they were read from.
 * Versions made by edits share nearly all their memory, and count as nothing.
 */
const MAX_REMEMBERED_BYTES = 24 * 2 ** 20;
const MIN_REMEMBERED = 3;

export function hasParts(path: string): boolean {
  return sheetKindOf(path) !== undefined && !isSecret(path);
}

export async function loadFormat(): Promise<Format> {
  return (await import("../sheets/format.ts")).sheetFormat;
}

interface Remembered {
  readonly document: unknown;
  readonly costBytes: number;
  /** By file id. */
  readonly identities: Map<string, Json>;
}

const keyOf = (path: string, { digest }: FileState): string => `${sheetKindOf(path)} ${digest}`;

/** The last few documents that a workspace has opened or made, by kind and digest, oldest first. */
export class RecentDocuments extends Map<string, Remembered> {
  versionOf(path: string, state: FileState): Version | undefined {
    const remembered = this.get(keyOf(path, state));
    const identities = remembered?.identities.get(state.id ?? path);
    if (!remembered || !identities) return undefined;
    return { document: this.remember(keyOf(path, state), remembered).document, identities };
  }

  remember(key: string, remembered: Remembered): Remembered {
    this.delete(key);
    this.set(key, remembered);
    const isOver = (): boolean =>
      this.size > MAX_REMEMBERED ||
      (this.size > MIN_REMEMBERED &&
        [...this.values()].reduce((sum, { costBytes }) => sum + costBytes, 0) > MAX_REMEMBERED_BYTES);
    while (isOver()) this.delete(this.keys().next().value as string);
    return remembered;
  }
}

interface Surroundings {
  readonly engine: {
    readonly records: Records;
    readonly documents: RecentDocuments;
    readonly ledger: { elements<T>(names: readonly string[]): Promise<{ value?: T }[]> };
  };
  readonly contents: Contents;
}

/** The versions of one file, for one transaction. */
export class Versions {
  readonly format: Format;
  readonly fileId: string;
  readonly #around: Surroundings;
  readonly #path: string;

  private constructor(around: Surroundings, path: string, format: Format, fileId: string) {
    this.#around = around;
    this.#path = path;
    this.format = format;
    this.fileId = fileId;
  }

  static async of(around: Surroundings, path: string, fileId?: string): Promise<Versions> {
    const [element] = await around.engine.ledger.elements<FileState>([fileElement(path)]);
    return new Versions(around, path, await loadFormat(), fileId ?? element?.value?.id ?? path);
  }

  /** Throws a BothyError that says why, if it cannot be opened. */
  async open(state: FileState, known?: Version): Promise<Version> {
    const remembered = await this.#document(state);
    const { document } = remembered;
    const identities = (await this.#identities(state, remembered)) ?? this.format.identify(document, known);
    return { document, identities: await this.#keep(state, remembered, identities) };
  }

  /**
   * Undefined for each that is no file, is no longer kept or is not in the format. Those that are new to the ledger are
   * matched with the first of them that is not, or else with the first.
   */
  async openAll(...states: (FileState | undefined)[]): Promise<(Version | undefined)[]> {
    const keys = states.map((state) => KEY.identities(state?.digest ?? "", this.fileId));
    const anchor = Math.max(0, (await this.#around.engine.records.store.has(keys)).indexOf(true));
    const versions: (Version | undefined)[] = [];
    for (const index of new Set([anchor, ...states.keys()])) {
      const state = states[index];
      if (state?.kind !== "file" || !(await this.#around.contents.has(state))) continue;
      versions[index] = await this.open(state, versions[0] ?? versions[anchor]).catch((error: unknown) => {
        if (error instanceof BothyError && error.code !== "busy" && error.code !== "damaged") return undefined;
        throw error;
      });
    }
    return Array.from(states, (_, index) => versions[index]);
  }

  /** Saves a version, and holds its bytes for the transaction. */
  async hold({ document, identities }: Version, attributes: Pick<FileState, "mode" | "mtimeMs">): Promise<FileState> {
    const { contents, engine } = this.#around;
    const state = await contents.hold(this.#path, this.format.save(document), attributes);
    const known = engine.documents.get(keyOf(this.#path, state))?.identities;
    const remembered = engine.documents.remember(keyOf(this.#path, state), {
      document,
      costBytes: 0,
      identities: known ?? new Map(),
    });
    await this.#keep(state, remembered, (await this.#identities(state, remembered)) ?? identities);
    return state;
  }

  async #document(state: FileState): Promise<Remembered> {
    const { contents, engine } = this.#around;
    if (state.sizeBytes > MAX_SHEET_BYTES)
      throw new BothyError("too-large", `${this.#path} is over 100 MiB, so it cannot be opened as a sheet.`);
    const remembered = engine.documents.get(keyOf(this.#path, state)) ?? {
      document: this.format.open(await contents.bytes(state), this.#path),
      costBytes: state.sizeBytes,
      identities: new Map(),
    };
    return engine.documents.remember(keyOf(this.#path, state), remembered);
  }

  async #identities({ digest = "" }: FileState, remembered: Remembered): Promise<Json | undefined> {
    const stored =
      remembered.identities.get(this.fileId) ??
      (await this.#around.engine.records.get<Json>(KEY.identities(digest, this.fileId)));
    if (stored) remembered.identities.set(this.fileId, stored);
    return stored;
  }

  /** The same content always has the same identities: the first that it was given. */
  async #keep({ digest = "" }: FileState, remembered: Remembered, identities: Json): Promise<Json> {
    if (remembered.identities.has(this.fileId)) return identities;
    await this.#around.engine.records.store.write([rowOf(KEY.identities(digest, this.fileId), identities)], {
      relaxed: true,
    });
    remembered.identities.set(this.fileId, identities);
    return identities;
  }
}

// A workbook's file as it was read, which every save starts from.

import type { BookMove } from "../moves.ts";
import type { BookFile, Workbook } from "../workbook.ts";
import { movedSource } from "./move.ts";
import type { Source } from "./source.ts";
import { writeXlsx } from "./write.ts";

/** Cells, their strings and the order of calculating them are Bothy's to merge. Properties change at every save. */
const MERGED_PARTS = /sharedStrings|calcChain|^docProps\/|workbook\.xml|\[Content_Types\]/;

export class XlsxFile implements BookFile {
  readonly kind = "xlsx";
  readonly #source: Source;

  constructor(source: Source) {
    this.#source = source;
  }

  save(book: Workbook): Uint8Array {
    return writeXlsx(this.#source, book);
  }

  moved(before: Workbook, move: BookMove): BookFile {
    return new XlsxFile(movedSource(this.#source, before, move));
  }

  rest({ names }: Workbook): string {
    const { parts, surroundings } = this.#source;
    const others = [...parts.entries].filter(([name]) => !MERGED_PARTS.test(name));
    const sums = others.map(([name, { crc }]) => `${name} ${surroundings.get(name)?.tail ?? crc}`);
    return [...sums.sort(), ...names.map(({ name, formula }) => name + formula.key)].join("\n");
  }
}

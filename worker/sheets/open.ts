// Opens a sheet file of any kind, with a result in every formula.

import { BothyError } from "../errors.ts";
import { type CsvOptions, readCsv } from "./csv/read.ts";
import { Editor } from "./edit/editor.ts";
import { sheetKindOf } from "./kinds.ts";
import type { Workbook } from "./workbook.ts";
import { blankXlsx, readXlsx } from "./xlsx/read.ts";

export interface OpenOptions extends CsvOptions {
  /** Calculates every formula, whatever the file stored. */
  readonly recalculates?: boolean;
}

const separatorFor = (path: string): string => (sheetKindOf(path) === "tsv" ? "\t" : ",");

function read(bytes: Uint8Array, path: string, options: OpenOptions): { book: Workbook; isStale: boolean } {
  const kind = sheetKindOf(path);
  const isZip = bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3;
  if (kind === "csv" || kind === "tsv") {
    if (isZip) throw new BothyError("bad-workbook", "It is a workbook or a zip file under the name of a text file.");
    return { book: readCsv(bytes, separatorFor(path), options), isStale: true };
  }
  if (kind === undefined && !/\.xls$/i.test(path))
    throw new BothyError("bad-workbook", "Bothy opens .xlsx, .xlsm, .csv and .tsv files as sheets.");
  if (kind === undefined) throw new BothyError("bad-workbook", "It is in the old .xls format.");
  return bytes.length === 0 ? { book: blankXlsx("Sheet1"), isStale: false } : readXlsx(bytes);
}

/** An empty file is a new workbook. */
export function openWorkbook(bytes: Uint8Array, path: string, options: OpenOptions = {}): Workbook {
  try {
    const { book, isStale } = read(bytes, path, options);
    return Editor.calculated(book, isStale || options.recalculates ? "all" : "missing");
  } catch (error) {
    if (!(error instanceof BothyError)) throw error;
    throw new BothyError(error.code, `${path} cannot be opened as a sheet. ${error.message}`, { cause: error.cause });
  }
}

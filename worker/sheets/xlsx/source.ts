// What is kept of a workbook's file, for saving.

import type { DefinedName, Sheet } from "../workbook.ts";
import type { Package } from "./package.ts";
import type { SharedStrings } from "./read-cells.ts";

/** A worksheet's text before and after its cells. */
export interface Surroundings {
  readonly head: string;
  readonly tail: string;
  /** The sheet that the part holds. There is none once the text around it has changed. */
  readonly read?: Sheet;
}

export interface Source {
  readonly parts: Package;
  /** The workbook's own part. */
  readonly main: string;
  readonly names: readonly DefinedName[];
  readonly strings: SharedStrings;
  readonly surroundings: ReadonlyMap<string, Surroundings>;
}

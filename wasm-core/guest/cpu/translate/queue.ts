// Decides when code is hot enough to translate.

import { Block } from "../code/block";

export class Translator {
  static hotRuns: u32 = u32.MAX_VALUE;
}

export function noteHot(block: Block): void {
  block.runs = 0;
}

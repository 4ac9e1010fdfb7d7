// The library's sheet functions, which load the formula engine when one of them is first called.

import type * as Sheets from "./sheets.ts";

export const readSheets: typeof Sheets.readSheets = async (...given) =>
  (await import("./sheets.ts")).readSheets(...given);
export const editSheet: typeof Sheets.editSheet = async (...given) => (await import("./sheets.ts")).editSheet(...given);

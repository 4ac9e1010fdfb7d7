// Which files are sheets. This is all that is loaded of spreadsheets until one is opened.

export type SheetKind = "xlsx" | "xlsm" | "csv" | "tsv";

/** A larger file is still a file in the workspace, but has no cells. */
export const MAX_SHEET_BYTES = 100 * 2 ** 20;

/** Excel keeps a file named `~$Budget.xlsx` beside one that it has open. */
export function sheetKindOf(path: string): SheetKind | undefined {
  return /(?:^|\/)(?!~\$)[^/]*\.(xlsx|xlsm|csv|tsv)$/i.exec(path)?.[1]?.toLowerCase() as SheetKind | undefined;
}

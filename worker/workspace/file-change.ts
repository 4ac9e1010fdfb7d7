// What a tool or a command did to files, before the ledger has decided on it.

import type { Edit } from "./file-state.ts";

interface Attributes {
  /** Permission bits. Left out, they stay as they are. */
  readonly mode?: number;
  readonly mtimeMs?: number;
}

interface Content extends Pick<Edit, "evidence"> {
  readonly content: Uint8Array;
  /** The bytes that the content was made from, where those are not what the view last read. */
  readonly base?: Uint8Array;
  /** The same, for a version that the workspace has stored. */
  readonly basedOn?: Pick<Edit, "before" | "asOf">;
}

/**
 * Changes apply in order, and no path has its content set twice. `remove` and `rename` name one file, link or empty
 * folder: a folder's contents are listed one by one.
 */
export type FileChange =
  | ({ readonly op: "write"; readonly path: string } & Content & Attributes)
  | ({ readonly op: "folder"; readonly path: string } & Attributes)
  | ({ readonly op: "attributes"; readonly path: string } & Attributes)
  | { readonly op: "link"; readonly path: string; readonly target: string }
  | { readonly op: "rename"; readonly path: string; readonly from: string }
  | { readonly op: "remove"; readonly path: string };

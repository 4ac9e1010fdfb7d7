// What passes between the Markdown preview and an editor that shows it in a frame.

import type { CommentChange } from "./comments.ts";

/** With no change, it asks for the text. */
export interface FromPreview {
  readonly id?: number;
  readonly change?: CommentChange;
}

/** The document as it now is, or the answer to the change with this id. */
export interface ToPreview {
  readonly text?: string;
  readonly id?: number;
  readonly failure?: { readonly message: string; readonly code?: string };
}

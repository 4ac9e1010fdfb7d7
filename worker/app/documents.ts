// A person's review comments on a Markdown document.

import { isUtf8 } from "../agent/tools/text.ts";
import { toBytes, toText } from "../core/bytes.ts";
import { type CommentChange, withComment } from "../documents/comments.ts";
import { BothyError } from "../errors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { landOrThrow, MAX_EDITED_BYTES } from "./files.ts";

export interface AppDocuments {
  comment(path: string, change: CommentChange, reason: string): Promise<void>;
}

export function appDocuments(workspace: Workspace): AppDocuments {
  return {
    comment: async (typed, change, reason) => {
      const view = await workspace.view();
      const path = await view.resolve(typed);
      const entry = await view.stat(path);
      const bytes =
        entry?.kind === "file" && entry.sizeBytes <= MAX_EDITED_BYTES && (await view.read(path, 0, MAX_EDITED_BYTES));
      if (!bytes || !isUtf8(bytes))
        throw new BothyError("no-file", `${typed} is not a text file that can take comments.`);
      const content = toBytes(withComment(toText(bytes), change, workspace.person.name));
      await landOrThrow(view, [{ op: "write", path, content }], reason);
    },
  };
}

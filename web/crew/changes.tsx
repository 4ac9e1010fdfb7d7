// A builder's changes.
// A comment on a hunk goes back to the builder, with the lines that were selected or else all of it.

import { ChevronRight, MessageSquarePlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { BuilderDiff, BuilderView, ChangedFile } from "../../worker/crew/api.ts";
import { remarkOn } from "../../worker/crew/grouping.ts";
import { hunksIn } from "../../worker/crew/patch.ts";
import { useAnswer } from "../hooks.ts";
import { attempt } from "../parts/toasts.tsx";
import { Lines } from "../review/lines.tsx";
import { crew, isCrewEvent } from "./crew.ts";
import { askMessage } from "./dialogs.tsx";
import { t } from "./strings.ts";

const UNFOLDED_CHARACTERS = 20_000;

export const useDiff = ({ id }: BuilderView): BuilderDiff | undefined =>
  useAnswer(() => crew.diff({ name: id }), id, isCrewEvent);

function File({
  name,
  file: { path, change, patch },
  startsOpen,
}: {
  readonly name: string;
  readonly file: ChangedFile;
  readonly startsOpen: boolean;
}): ReactNode {
  const [isOpen, setIsOpen] = useState(startsOpen);
  return (
    <div className="diff">
      <div className="diff-bar">
        <button type="button" className="row grow" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <ChevronRight className="muted" />
          <span className="diff-path">{path}</span>
          {change !== "changed" && <small className={change}>{change === "added" ? "+" : "−"}</small>}
        </button>
      </div>
      {isOpen && !patch && <p className="hunk-bar">{t.noLines}</p>}
      {isOpen &&
        hunksIn(patch).map(({ oldLine, newLine, lines, text }) => (
          <div key={oldLine}>
            <Lines lines={lines} oldLine={oldLine || 1} newLine={newLine} />
            <div className="hunk-bar">
              <button
                type="button"
                className="button quiet"
                aria-label={t.commentAt(path, newLine)}
                onClick={() => {
                  const quoted = String(getSelection()) || text;
                  attempt(() =>
                    askMessage(name, t.comment, (remark) => remarkOn(path, String(newLine), quoted, remark)),
                  );
                }}
              >
                <MessageSquarePlus />
                {t.comment}
              </button>
            </div>
          </div>
        ))}
    </div>
  );
}

export function Changes({ name, files }: { readonly name: string; readonly files: BuilderDiff["files"] }): ReactNode {
  let shown = 0;
  if (files.length === 0) return <p className="muted">{t.noChanges}</p>;
  return (
    <div className="diffs">
      {files.map((file) => {
        shown += file.patch.length;
        return <File key={file.path} name={name} file={file} startsOpen={shown <= UNFOLDED_CHARACTERS} />;
      })}
    </div>
  );
}

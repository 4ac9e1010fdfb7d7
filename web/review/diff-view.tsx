// A diff, file by file: hunks of lines, or cells with old beside new. In a proposal each can be accepted alone.

import { ArrowUpRight, Check, ChevronRight, WrapText } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { PartChange } from "../../worker/workspace/format.ts";
import type { PartChoice } from "../../worker/workspace/part-choice.ts";
import type { Diff, FileDiff } from "../../worker/workspace/preview.ts";
import type { ApproveOptions } from "../../worker/workspace/review.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { openFile } from "../shell/view.ts";
import { Cells } from "./cells.tsx";
import { Lines } from "./lines.tsx";
import { t } from "./strings.ts";

const PAGE_FILES = 30;
const USUAL_UNFOLDED_LINES = 400;

export type Accept = (what: Omit<ApproveOptions, "by" | "digest">) => void;

interface Deciding {
  readonly onAccept?: Accept;
  readonly onReject?: (only: PartChoice) => void;
}

interface FileProps extends Deciding {
  readonly file: FileDiff;
}

function AcceptButton({
  label,
  text = t.accept,
  onClick,
}: {
  readonly label: string;
  readonly text?: string;
  readonly onClick: () => void;
}): ReactNode {
  return (
    <button type="button" className="button quiet" aria-label={label} onClick={onClick}>
      <Check />
      {text}
    </button>
  );
}

function Hunks({ file: { path, hunks, change, conflict, omittedLines }, onAccept }: FileProps): ReactNode {
  const isDivisible = onAccept && change === "changed" && !conflict && hunks.length > 1;
  return (
    <>
      {hunks.map(({ header, lines, oldLine, newLine }, index) => (
        <div key={header}>
          {(isDivisible || index > 0) && (
            <div className="hunk-bar">
              <span className="grow">{t.fromLine(oldLine)}</span>
              {isDivisible && (
                <AcceptButton
                  label={t.acceptHunk(oldLine)}
                  onClick={() => onAccept({ hunks: { path, indexes: [index] } })}
                />
              )}
            </div>
          )}
          <Lines lines={lines} oldLine={oldLine} newLine={newLine} />
        </div>
      ))}
      {omittedLines > 0 && <p className="hunk-bar">{t.omittedLines(omittedLines)}</p>}
    </>
  );
}

function Parts({ file: { path, change, parts = [], omittedParts }, onAccept, onReject }: FileProps): ReactNode {
  const decisions =
    onAccept && onReject && change === "changed"
      ? {
          onAccept: ({ part, conflict }: PartChange) =>
            onAccept({ parts: { path, parts: [part] }, overwrite: conflict }),
          onReject: ({ part }: PartChange) => onReject({ path, parts: [part] }),
        }
      : undefined;
  return <Cells path={path} parts={parts} omitted={omittedParts} decisions={decisions} />;
}

function File({ file, onAccept, onReject, startsOpen }: FileProps & { readonly startsOpen: boolean }): ReactNode {
  const { path, from, change, addedLines, removedLines, notes, conflict, parts, omittedParts = 0 } = file;
  const [isOpen, setIsOpen] = useState(startsOpen);
  const [prefersLines, setPrefersLines] = useState(false);
  const showsCells = parts !== undefined && !prefersLines;
  const warning = conflict ?? (file.protected && t.protected);
  return (
    <div className="diff">
      <div className="diff-bar">
        <button type="button" className="row grow" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <ChevronRight className="muted" />
          <span className="diff-path">{from ? `${from} → ${path}` : path}</span>
          {change !== "changed" && <span className={`tag ${change}`}>{t[change]}</span>}
          {file.merged && <span className="tag">{t.merged}</span>}
          {showsCells && <small className="muted">{t.changeCount(parts.length + omittedParts)}</small>}
          {!showsCells && addedLines > 0 && <small className="added">+{addedLines}</small>}
          {!showsCells && removedLines > 0 && <small className="removed">−{removedLines}</small>}
        </button>
        {isOpen && parts && file.hunks.length > 0 && (
          <IconButton
            icon={WrapText}
            label={t.asLines}
            aria-pressed={prefersLines}
            onClick={() => setPrefersLines(!prefersLines)}
          />
        )}
        {onAccept && (
          <AcceptButton
            label={conflict ? t.overwriteNamed(path) : t.acceptNamed(path)}
            text={conflict ? t.overwrite : t.accept}
            onClick={() => onAccept({ paths: [path], overwrite: conflict !== undefined })}
          />
        )}
        {file.kind === "file" && change !== "removed" && !(onAccept && change !== "changed") && (
          <IconButton
            icon={ArrowUpRight}
            label={t.openFile(path)}
            onClick={() =>
              openFile(
                path,
                showsCells
                  ? { part: parts.find(({ label }) => /\d$/.test(label))?.label }
                  : { line: file.hunks[0]?.newLine },
              )
            }
          />
        )}
      </div>
      {warning && <p className="notice flush small">{warning}</p>}
      {notes.length > 0 && <p className="hunk-bar">{notes.join(" · ")}</p>}
      {isOpen &&
        (showsCells ? (
          <Parts file={file} onAccept={onAccept} onReject={onReject} />
        ) : (
          <Hunks file={file} onAccept={onAccept} />
        ))}
    </div>
  );
}

export function DiffView({
  diff: { files, groups },
  onAccept,
  onReject,
  unfoldedLines = USUAL_UNFOLDED_LINES,
}: Deciding & {
  readonly diff: Diff;
  /** A file starts folded once this many lines would be showing. */
  readonly unfoldedLines?: number;
}): ReactNode {
  const [limit, setLimit] = useState(PAGE_FILES);
  let lines = 0;
  return (
    <div className="diffs">
      {files.slice(0, limit).map((file) => {
        lines += file.parts?.length ?? file.hunks.reduce((sum, hunk) => sum + hunk.lines.length, 0);
        return (
          <File
            key={file.path}
            file={file}
            onAccept={onAccept}
            onReject={onReject}
            startsOpen={lines <= unfoldedLines}
          />
        );
      })}
      {files.length > limit && (
        <button type="button" className="button" onClick={() => setLimit(limit + 10 * PAGE_FILES)}>
          {t.showFiles(files.length - limit)}
        </button>
      )}
      {groups.map(({ folder, count }) => (
        <p key={folder} className="diff hunk-bar">
          {t.grouped(count, folder)}
        </p>
      ))}
    </div>
  );
}

// Shows a diff, file by file, and says what it leaves out.

import { Fragment, type ReactNode } from "react";
import type { Diff, DiffLine, FileDiff } from "../../worker/workspace/preview.ts";

const TAGS = { "+": "ins", "-": "del", " ": "span" } as const;

/** These would reorder or hide the text that a person is approving. */
const visible = (text: string): string =>
  text
    .replace(/\r$/, "")
    .replace(/[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

function Line({ line: { sign, text, omittedBytes } }: { readonly line: DiffLine }): ReactNode {
  const Tag = TAGS[sign];
  return <Tag>{`${sign} ${visible(text)}${omittedBytes ? ` … ${omittedBytes} more bytes` : ""}`}</Tag>;
}

function File({ file }: { readonly file: FileDiff }): ReactNode {
  const { path, from, change, notes, conflict, hunks, addedLines, removedLines, omittedLines } = file;
  const remarks = [change !== "changed" && change, ...notes, file.merged && "merged", file.protected && "protected"];
  return (
    <div className="diff">
      <header className="row">
        <strong className="grow" title={path}>
          {visible(from === undefined ? path : `${from} → ${path}`)}
        </strong>
        <span className="muted">{remarks.filter(Boolean).join(" · ")}</span>
        {addedLines > 0 && <span className="added">+{addedLines}</span>}
        {removedLines > 0 && <span className="removed">−{removedLines}</span>}
      </header>
      {conflict && <p className="notice">{conflict}</p>}
      <pre>
        {hunks.map(({ header, lines }) => (
          <Fragment key={header}>
            <span className="muted">{header}</span>
            {lines.map((line, index) => (
              <Line key={index} line={line} />
            ))}
          </Fragment>
        ))}
        {omittedLines > 0 && <span className="muted">… {omittedLines} more changed lines are not shown</span>}
      </pre>
    </div>
  );
}

export function DiffView({ diff }: { readonly diff: Diff }): ReactNode {
  return (
    <div>
      {diff.files.map((file) => (
        <File key={file.path} file={file} />
      ))}
      {diff.groups.map(({ folder, count }) => (
        <div key={folder} className="diff">
          <header>{`${count} changed in ${folder}/`}</header>
        </div>
      ))}
    </div>
  );
}

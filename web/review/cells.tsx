// The changed cells of a sheet, old beside new. In a proposal each can be accepted or rejected alone.

import { Check, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { PartChange, PartValue } from "../../worker/workspace/format.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { visible } from "./lines.tsx";
import { t } from "./strings.ts";

const PAGE_CELLS = 50;

interface Decisions {
  readonly onAccept: (change: PartChange) => void;
  readonly onReject: (change: PartChange) => void;
}

function Value({ value, side }: { readonly value?: PartValue; readonly side: "added" | "removed" }): ReactNode {
  if (value === undefined) return <span className="muted small">{t.emptyCell}</span>;
  const text = typeof value === "boolean" ? String(value).toUpperCase() : String(value);
  return <code className={`line-${side}`}>{text.split("\n").map(visible).join("\n")}</code>;
}

interface CellProps {
  readonly change: PartChange;
  /** One source is usually given for many cells, and is shown once. */
  readonly above?: PartChange;
  readonly decisions?: Decisions;
}

function Cell({ change, above, decisions }: CellProps): ReactNode {
  const { label, before, after, evidence, conflict } = change;
  return (
    <tr>
      <th scope="row">{label}</th>
      <td>
        <Value value={before} side="removed" />
      </td>
      <td>
        <Value value={after} side="added" />
        {conflict && <small className="warning">{t.cellConflict}</small>}
        {decisions && change.protected && <small className="warning">{t.losesFormula}</small>}
        {evidence && evidence !== above?.evidence && <small className="muted">{evidence}</small>}
      </td>
      {decisions && (
        <td className="cell-decisions">
          <IconButton
            icon={Check}
            label={conflict ? t.overwriteNamed(label) : t.acceptNamed(label)}
            onClick={() => decisions.onAccept(change)}
          />
          <IconButton icon={X} label={t.rejectNamed(label)} onClick={() => decisions.onReject(change)} />
        </td>
      )}
    </tr>
  );
}

interface Props {
  readonly path: string;
  readonly parts: readonly PartChange[];
  readonly omitted?: number;
  readonly decisions?: Decisions;
}

export function Cells({ path, parts, omitted = 0, decisions }: Props): ReactNode {
  const [limit, setLimit] = useState(PAGE_CELLS);
  // What needs a closer look is never behind the button.
  const shown = parts.filter((change, index) => index < limit || change.conflict || change.protected);
  return (
    <>
      <table className="changed-cells" aria-label={t.cellsOf(path)}>
        <thead>
          <tr>
            <th scope="col">{t.cell}</th>
            <th scope="col">{t.before}</th>
            <th scope="col">{t.after}</th>
            {decisions && (
              <th scope="col" className="cell-decisions">
                <span className="unseen">{t.decision}</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {shown.map((change, index) => (
            <Cell key={change.part} change={change} above={shown[index - 1]} decisions={decisions} />
          ))}
        </tbody>
      </table>
      {shown.length < parts.length ? (
        <p className="hunk-bar">
          <button type="button" className="button quiet" onClick={() => setLimit(limit + 10 * PAGE_CELLS)}>
            {t.showCells(parts.length - shown.length)}
          </button>
        </p>
      ) : (
        omitted > 0 && <p className="hunk-bar">{t.omittedParts(omitted)}</p>
      )}
    </>
  );
}

// What there is to say of the selection: a range's totals, or who set a cell and why. A screen reader hears each cell.

import { type ReactNode, useEffect, useState } from "react";
import { cellName } from "../../worker/sheets/address.ts";
import { engine } from "../engine.ts";
import { showHistory } from "../history/filter.ts";
import { language } from "../language.ts";
import { nameOfAuthor, When } from "../parts/formats.tsx";
import { words } from "../parts/strings.ts";
import type { Others } from "./activity.ts";
import type { OpenSheet } from "./open-sheet.ts";
import { areaOf, isOneCell } from "./selection.ts";
import { t } from "./strings.ts";
import type { Typing } from "./typing.ts";

/** An arrow that is held down asks nothing. */
const SETTLE_MS = 120;

async function remarkOn({ path, snapshot, selection }: OpenSheet): Promise<ReactNode> {
  if (!isOneCell(snapshot, selection)) {
    const { count, numbers, sum } = await engine.sheets.totals(snapshot.sheet.at, snapshot.shownParts(selection.area));
    const shown = (number: number): string => number.toLocaleString(language.get(), { maximumFractionDigits: 6 });
    return numbers > 0 ? t.totals(shown(sum), shown(sum / numbers), shown(count)) : count > 0 && t.count(shown(count));
  }
  const part = snapshot.label(areaOf(selection.cursor));
  const origin = await engine.sheets.origin(path, part);
  return (
    origin && (
      <button type="button" title={t.whyCell} onClick={() => showHistory({ path, part })}>
        <b>{nameOfAuthor(origin.author)}</b> · {[origin.reason, origin.evidence].filter(Boolean).join(" · ")} ·{" "}
        <When time={origin.time} />
      </button>
    )
  );
}

export function CellStatus({
  sheet,
  typing,
  others,
}: {
  readonly sheet: OpenSheet;
  readonly typing: Typing;
  readonly others: Others;
}): ReactNode {
  const { snapshot, selection } = sheet;
  const [remark, setRemark] = useState<{ about: unknown; node: ReactNode }>();
  useEffect(() => {
    let isCurrent = true;
    const ask = (): unknown =>
      remarkOn(sheet).then(
        (node) => isCurrent && setRemark({ about: selection, node }),
        () => undefined,
      );
    const timer = setTimeout(ask, SETTLE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [sheet, snapshot, selection]);

  const { cursor } = selection;
  const cell = snapshot.cell(cursor);
  const lock = others.locks.find(({ part, lease }) => part === snapshot.partAt(cursor) && !typing.leases.has(lease));
  const warning = lock
    ? t.beingEdited(nameOfAuthor(lock.holder) === words.you ? t.otherTab : lock.holder.name)
    : cell?.notCalculated && t.notCalculated(cell.notCalculated);
  const spoken = [
    cellName(cursor.row, cursor.column),
    cell?.text || t.blank,
    cell?.input?.startsWith("=") && cell.input,
    warning,
  ];
  return (
    <>
      <p className={`cell-status small ${warning ? "warning" : "muted"}`}>
        {warning || (remark?.about === selection && remark.node)}
      </p>
      <p className="unseen" aria-live="polite" aria-atomic>
        {spoken.filter(Boolean).join(", ")}
      </p>
    </>
  );
}

// The name of the selection, which also goes to any cell, and what the cell under the cursor holds.

import { type KeyboardEvent, type ReactNode, useState } from "react";
import { parseArea, sameName, splitSheet } from "../../worker/sheets/address.ts";
import { useStore } from "../hooks.ts";
import { attempt, toast } from "../parts/toasts.tsx";
import { onSheetKey } from "./cell-field.tsx";
import type { OpenSheet } from "./open-sheet.ts";
import { areaOf, isOneCell, selectionOfArea } from "./selection.ts";
import { rangeName } from "./snapshot.ts";
import { t } from "./strings.ts";
import type { Typing } from "./typing.ts";

/** Takes `B2`, `B2:D9` or `Costs!B2`. */
export async function goToRange(sheet: OpenSheet, text: string): Promise<void> {
  const [name, rest] = splitSheet(text.trim());
  const { sheets, at } = sheet.snapshot.sheet;
  const index = name === undefined ? at.sheet : sheets.findIndex((each) => sameName(each.name, name));
  const area = parseArea(rest);
  if (!area || index < 0) return toast(t.noSuchCell(text), { isFailure: true });
  if (index !== at.sheet) await sheet.showSheet(index);
  sheet.select(selectionOfArea(area));
  if (area.top < sheet.snapshot.rows.count && area.left < sheet.snapshot.columns.count) return;
  // It lay beyond the grid, which has since been made larger.
  await sheet.refresh();
  sheet.select(sheet.selection);
}

interface Props {
  readonly sheet: OpenSheet;
  readonly typing: Typing;
  readonly focusGrid: () => void;
}

export function FormulaBar({ sheet, typing, focusGrid }: Props): ReactNode {
  const { selection } = useStore(sheet.shown);
  const draft = useStore(typing.draft);
  const [name, setName] = useState<string>();
  const onNameKey = (event: KeyboardEvent<HTMLInputElement>): void => {
    const { value } = event.currentTarget;
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    if (event.key === "Enter") attempt(() => Promise.all([typing.save(), goToRange(sheet, value)]));
    focusGrid();
  };
  const onFormulaKey = (event: KeyboardEvent): void => {
    const leaves = event.key === "Enter" || event.key === "Escape";
    if (draft) onSheetKey(sheet, typing, event);
    else if (leaves) event.preventDefault();
    if ((draft || leaves) && !typing.draft.get()) focusGrid();
  };
  return (
    <div className="formula-bar">
      <input
        aria-label={t.goTo}
        autoComplete="off"
        spellCheck={false}
        value={name ?? rangeName(isOneCell(sheet.snapshot, selection) ? areaOf(selection.cursor) : selection.area)}
        onChange={({ target }) => setName(target.value)}
        onFocus={({ target }) => target.select()}
        onBlur={() => setName(undefined)}
        onKeyDown={onNameKey}
      />
      <textarea
        className="formula"
        rows={1}
        aria-label={t.formula}
        autoCapitalize="none"
        spellCheck={false}
        value={draft?.text ?? typing.inputAt(selection.cursor)}
        onChange={({ target }) => typing.type(target.value, false)}
        onKeyDown={onFormulaKey}
      />
    </div>
  );
}

// A workbook's sheets: to choose, add, rename and delete.

import { ChevronDown, Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { sameName } from "../../worker/sheets/address.ts";
import { askText } from "../parts/dialogs.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { type Action, MenuButton } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { attempt, toast } from "../parts/toasts.tsx";
import type { OpenSheet } from "./open-sheet.ts";
import { t } from "./strings.ts";

function add(sheet: OpenSheet): Promise<void> {
  const { sheets } = sheet.snapshot.sheet;
  let number = sheets.length + 1;
  while (sheets.some(({ name }) => sameName(name, `Sheet${number}`))) number++;
  return askText(
    { title: t.addSheet, label: words.name, action: words.create, initial: `Sheet${number}` },
    async (name) => {
      await sheet.edit([{ op: "add-sheet", name }], t.addedSheet(name));
      await sheet.showSheet(-1);
    },
  );
}

function rename(sheet: OpenSheet, from = sheet.snapshot.name): Promise<void> {
  return askText({ title: t.renameSheet, label: words.name, action: words.rename, initial: from }, (name) =>
    sheet.edit([{ op: "rename-sheet", sheet: from, name }], t.renamedSheet(from, name)),
  );
}

async function remove(sheet: OpenSheet): Promise<void> {
  const { name } = sheet.snapshot;
  await sheet.edit([{ op: "delete-sheet", sheet: name }], t.deleted(name));
  toast(t.sheetGone(name), { action: { label: words.undo, run: () => sheet.reverse("done") } });
}

export function sheetActions(sheet: OpenSheet): Action[] {
  return [
    { label: t.addSheet, icon: Plus, run: () => add(sheet) },
    { label: t.renameSheet, icon: Pencil, run: () => rename(sheet) },
    { label: t.deleteSheet, icon: Trash2, isDanger: true, run: () => remove(sheet) },
  ];
}

export function SheetTabs({
  sheet,
  onChoose,
}: {
  readonly sheet: OpenSheet;
  readonly onChoose: (index: number) => void;
}): ReactNode {
  const { sheets, at } = sheet.snapshot.sheet;
  return (
    <nav className="sheet-tabs" aria-label={t.sheets}>
      {sheets.map(
        ({ name, isHidden }, index) =>
          (!isHidden || index === at.sheet) && (
            <span key={name} className={`sheet-tab ${index === at.sheet ? "current" : ""}`}>
              <button
                type="button"
                aria-current={index === at.sheet}
                onClick={() => onChoose(index)}
                onDoubleClick={() => attempt(() => rename(sheet, name))}
              >
                {name}
              </button>
              {index === at.sheet && (
                <MenuButton icon={ChevronDown} label={t.sheetMenu} actions={() => [sheetActions(sheet).slice(1)]} />
              )}
            </span>
          ),
      )}
      <IconButton icon={Plus} label={t.addSheet} onClick={() => attempt(() => add(sheet))} />
    </nav>
  );
}

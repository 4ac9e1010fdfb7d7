// The actions that change how the selected cells look. Only a workbook keeps that.

import { AlignCenter, AlignLeft, AlignRight, Bold, Italic, Underline } from "lucide-react";
import type { Style } from "../../worker/sheets/styles.ts";
import { askText } from "../parts/dialogs.tsx";
import type { Action } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { type Group, hasLooks } from "./actions.ts";
import type { OpenSheet } from "./open-sheet.ts";
import { format } from "./selection-edits.ts";
import { t } from "./strings.ts";

const FORMATS = {
  general: null,
  number: "#,##0.00",
  whole: "#,##0",
  percent: "0.0%",
  pounds: "£#,##0.00",
  dollars: "$#,##0.00",
  euros: "€#,##0.00",
  yuan: "¥#,##0.00",
  date: "yyyy-mm-dd",
  time: "hh:mm",
  text: "@",
} as const;
const FILLS = {
  noFill: null,
  yellow: "#FFF2CC",
  green: "#DDEEDB",
  blue: "#DDEAF7",
  red: "#F9DCDA",
  grey: "#E9E9E9",
} as const;

const styleAt = ({ snapshot, selection }: OpenSheet): Style => snapshot.cell(selection.cursor)?.style ?? {};

export function emphasisActions(sheet: OpenSheet): Action[] {
  const toggle = (name: "bold" | "italic" | "underline", icon: Action["icon"], keys: string): Action => {
    const isChosen = styleAt(sheet)[name] ?? false;
    return { label: t[name], icon, keys, isChosen, run: () => format(sheet, { [name]: isChosen ? null : true }) };
  };
  return hasLooks(sheet)
    ? [toggle("bold", Bold, "Mod+B"), toggle("italic", Italic, "Mod+I"), toggle("underline", Underline, "Mod+U")]
    : [];
}

export function numberActions(sheet: OpenSheet): Group {
  const now = styleAt(sheet).format ?? null;
  const question = {
    title: t.customFormat,
    label: t.pattern,
    action: words.save,
    initial: now ?? "",
    hint: t.patternHint,
  };
  return [
    ...Object.entries(FORMATS).map(([name, pattern]) => ({
      label: t[name as keyof typeof FORMATS],
      isChosen: pattern === now,
      run: () => format(sheet, { format: pattern }),
    })),
    { label: t.customFormat, run: () => askText(question, (pattern) => format(sheet, { format: pattern })) },
  ];
}

export function lookActions(sheet: OpenSheet): Group[] {
  const icons = { left: AlignLeft, center: AlignCenter, right: AlignRight };
  const now = styleAt(sheet);
  return [
    (["left", "center", "right"] as const).map((align) => ({
      label: t[align],
      icon: icons[align],
      run: () => format(sheet, { align: now.align === align ? null : align }),
    })),
    Object.entries(FILLS).map(([name, colour]) => ({
      label: t[name as keyof typeof FILLS],
      isChosen: colour === (now.fill ?? null),
      run: () => format(sheet, { fill: colour }),
    })),
  ];
}

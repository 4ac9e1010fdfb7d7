// Finding and replacing on the sheet that shows.

import { CaseSensitive, ChevronDown, ChevronUp, WholeWord, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { type Area, WHOLE_SHEET } from "../../worker/sheets/address.ts";
import type { Search } from "../../worker/sheets/edit/edits.ts";
import type { Found } from "../../worker/sheets/grid/queries.ts";
import { engine } from "../engine.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import type { OpenSheet } from "./open-sheet.ts";
import { areaOf } from "./selection.ts";
import { t } from "./strings.ts";

const focus = (input: HTMLInputElement | null): void => input?.focus();

export function FindBar({ sheet, onClose }: { readonly sheet: OpenSheet; readonly onClose: () => void }): ReactNode {
  const [search, setSearch] = useState<Search>({ text: "" });
  const [replacement, setReplacement] = useState("");
  const [found, setFound] = useState<Found>();
  const find = (step: -1 | 0 | 1, wanted = search): Promise<void> =>
    attempt(async () => {
      const match = await engine.sheets.find(sheet.snapshot.sheet.at, wanted, sheet.selection.cursor, step);
      setFound(wanted.text ? match : undefined);
      if (match.cell) sheet.goTo(match.cell);
    });
  const change = (part: Partial<Search>): void => {
    setSearch({ ...search, ...part });
    find(0, { ...search, ...part });
  };
  const replace = (area: Area): Promise<void> =>
    attempt(async () => {
      const { snapshot } = sheet;
      const edits = snapshot
        .shownParts(area)
        .map((part) => ({ ...search, op: "replace", range: snapshot.label(part), with: replacement }) as const);
      await sheet.edit(edits, t.replaced(search.text, replacement));
      await find(1);
    });
  const onKey =
    (enter: (isBack: boolean) => unknown) =>
    (event: KeyboardEvent): void => {
      if (event.key === "Escape") onClose();
      if (event.key === "Enter" && !event.nativeEvent.isComposing) enter(event.shiftKey);
    };
  const replaceOne = (): unknown => replace(areaOf(sheet.selection.cursor));
  return (
    <search className="sheet-find">
      <span className="row">
        <input
          ref={focus}
          className="field"
          placeholder={t.find}
          aria-label={t.find}
          value={search.text}
          onChange={({ target }) => change({ text: target.value })}
          onKeyDown={onKey((isBack) => find(isBack ? -1 : 1))}
        />
        <IconButton
          icon={CaseSensitive}
          label={t.matchCase}
          aria-pressed={!!search.matchesCase}
          onClick={() => change({ matchesCase: !search.matchesCase })}
        />
        <IconButton
          icon={WholeWord}
          label={t.wholeCell}
          aria-pressed={!!search.isWholeCell}
          onClick={() => change({ isWholeCell: !search.isWholeCell })}
        />
        <IconButton icon={ChevronUp} label={t.previous} onClick={() => find(-1)} />
        <IconButton icon={ChevronDown} label={t.next} onClick={() => find(1)} />
        <output className="muted small">
          {found && (found.count > 0 ? t.matches(found.number, found.count) : t.noMatch)}
        </output>
      </span>
      <span className="row">
        <input
          className="field"
          placeholder={t.replaceWith}
          aria-label={t.replaceWith}
          value={replacement}
          onChange={({ target }) => setReplacement(target.value)}
          onKeyDown={onKey(replaceOne)}
        />
        <button type="button" className="button quiet" disabled={!found?.count} onClick={replaceOne}>
          {t.replace}
        </button>
        <button type="button" className="button quiet" disabled={!found?.count} onClick={() => replace(WHOLE_SHEET)}>
          {t.replaceAll}
        </button>
        <IconButton icon={X} label={words.close} onClick={onClose} />
      </span>
    </search>
  );
}

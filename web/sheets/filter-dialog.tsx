// Asks which of a column's values to show.

import { type ReactNode, useState } from "react";
import { columnName } from "../../worker/sheets/address.ts";
import type { Filter } from "../../worker/sheets/grid/plan.ts";
import { engine } from "../engine.ts";
import { Dialog, SubmitButton } from "../parts/dialogs.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import type { OpenSheet } from "./open-sheet.ts";
import { t } from "./strings.ts";

interface Props {
  readonly initial: Filter;
  readonly choices: readonly string[];
  readonly onClose: () => void;
  readonly onSubmit: (filter: Filter) => unknown;
}

function FilterDialog({ initial, choices, onClose, onSubmit }: Props): ReactNode {
  const [filter, setFilter] = useState(initial);
  const excluded = new Set(filter.excluded);
  const offered = choices.filter((choice) => choice.toLowerCase().includes(filter.text.toLowerCase()));
  const show = (some: readonly string[], isShown: boolean): void =>
    setFilter({
      ...filter,
      excluded: [...filter.excluded.filter((each) => !some.includes(each)), ...(isShown ? [] : some)],
    });
  return (
    <Dialog
      title={t.filterTitle(columnName(filter.column))}
      onClose={onClose}
      onSubmit={() => onSubmit(filter)}
      buttons={<SubmitButton label={t.apply} />}
    >
      <input
        className="field"
        placeholder={t.contains}
        aria-label={t.contains}
        value={filter.text}
        onChange={({ target }) => setFilter({ ...filter, text: target.value })}
      />
      <div className="filter-choices">
        <label className="row">
          <input
            type="checkbox"
            checked={offered.every((choice) => !excluded.has(choice))}
            onChange={({ target }) => show(offered, target.checked)}
          />
          <b>{t.all}</b>
        </label>
        {offered.map((choice) => (
          <label key={choice} className="row">
            <input
              type="checkbox"
              checked={!excluded.has(choice)}
              onChange={({ target }) => show([choice], target.checked)}
            />
            {choice || <i>{t.blank}</i>}
          </label>
        ))}
      </div>
      <p className="muted small">{t.filterHint}</p>
    </Dialog>
  );
}

export async function askFilter(sheet: OpenSheet, column: number): Promise<void> {
  const choices = await engine.sheets.choices(sheet.snapshot.sheet.at, column);
  const { filters } = sheet.shown.get();
  const initial = filters.find((filter) => filter.column === column) ?? { column, text: "", excluded: [] };
  const apply = (filter: Filter): unknown =>
    sheet.filter([
      ...filters.filter((other) => other !== initial),
      ...(filter.text || filter.excluded.length > 0 ? [filter] : []),
    ]);
  await showOverlay((close) => <FilterDialog initial={initial} choices={choices} onClose={close} onSubmit={apply} />);
}

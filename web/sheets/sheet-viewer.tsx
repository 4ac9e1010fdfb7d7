// A workbook or CSV file in the grid, with its toolbar, formula bar, proposals and sheets.

import { emphasisActions, lookActions, numberActions } from "./look-actions.ts";
import "./sheets.css";
import { ArrowDownUp, Hash, Info, type LucideIcon, PaintBucket, Search } from "lucide-react";
import { type FocusEvent, type ReactNode, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { changesFile, Unavailable, ViewerBar } from "../files/viewer-parts.tsx";
import type { ViewerProps } from "../files/viewers.ts";
import { useEvents, useStore } from "../hooks.ts";
import { Loading } from "../parts/empty.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { type Action, MenuButton } from "../parts/menus.tsx";
import { Problem } from "../parts/problem.tsx";
import { attempt } from "../parts/toasts.tsx";
import { notePlace } from "../rooms/presence.ts";
import { useCommands } from "../shell/commands.ts";
import { useUnsaved } from "../shell/unsaved.ts";
import * as actions from "./actions.ts";
import { useOthers } from "./activity.ts";
import { CellStatus } from "./cell-status.tsx";
import { forgetMoved } from "./clipboard.ts";
import { FindBar } from "./find-bar.tsx";
import { FormulaBar, goToRange } from "./formula-bar.tsx";
import { Grid } from "./grid.tsx";
import { OpenSheet } from "./open-sheet.ts";
import { ProposalBar } from "./proposal-bar.tsx";
import { SheetTabs, sheetActions } from "./sheet-tabs.tsx";
import { t } from "./strings.ts";
import { Typing } from "./typing.ts";

function Workbench({ sheet, isActive, place }: Omit<ViewerProps, "path"> & { readonly sheet: OpenSheet }): ReactNode {
  const [typing] = useState(() => new Typing(sheet));
  const [findings, setFindings] = useState(0);
  const field = useRef<HTMLTextAreaElement>(null);
  const { failure, done, undone, filters } = useStore(sheet.shown);
  const others = useOthers(sheet.path, isActive);
  const { path, snapshot } = sheet;
  const focusGrid = (): void => field.current?.focus({ preventScroll: true });
  const find: Action = { label: t.findAndReplace, icon: Search, keys: "Mod+F", run: () => setFindings(findings + 1) };
  const groups = (): (Action | false)[][] => [
    actions.lineActions(sheet),
    actions.fillActions(sheet),
    actions.viewActions(sheet),
    actions.askingActions(sheet),
    [actions.saveAsAction(sheet)],
  ];
  // These keys are the grid's only while it has the focus.
  const keyless = (action: Action | false): Action | false => action && { ...action, keys: undefined };

  // Not the whole draft, or each key would draw the toolbars and every pane again.
  const edited = useSyncExternalStore(typing.draft.subscribe, () => typing.draft.get()?.cell);
  const { row, column } = edited ?? sheet.selection.cursor;
  const isEditing = Boolean(edited);
  useEffect(
    () => notePlace(path, { cell: { sheet: snapshot.name, row, column }, isEditing }),
    [path, snapshot.name, row, column, isEditing],
  );
  useUnsaved(path, edited && typing);
  useEffect(() => () => void typing.save(), [typing]);
  useEffect(() => {
    if (place?.part) attempt(() => goToRange(sheet, place.part as string));
  }, [sheet, place]);
  useCommands(() => {
    if (!isActive) return [];
    const looks = actions.hasLooks(sheet) ? [...emphasisActions(sheet), ...sheetActions(sheet)] : [];
    const own = [...actions.lineActions(sheet), ...actions.fillActions(sheet), ...actions.viewActions(sheet), ...looks];
    const onTable = [...actions.orderActions(sheet), ...actions.tidyActions(sheet), actions.saveAsAction(sheet)];
    return [find, ...actions.askingActions(sheet), ...onTable, ...own.map(keyless)];
  });

  const button = ({ label, icon, isChosen, run }: Action, isOff = false): ReactNode => (
    <IconButton
      key={label}
      icon={icon as LucideIcon}
      label={label}
      aria-pressed={isChosen}
      disabled={isOff}
      onClick={() => attempt(() => Promise.all([run(), focusGrid()]))}
    />
  );
  /** Leaving for another part of the page enters the text. Leaving for another window does not. */
  const onBlur = ({ relatedTarget }: FocusEvent): void => {
    if (relatedTarget && !relatedTarget.matches(".formula, .cell-field, .sheet-grid")) typing.save();
  };
  const chooseSheet = (index: number): void => {
    sheet.showSheet(index);
    focusGrid();
  };
  const closeFind = (): void => {
    setFindings(0);
    focusGrid();
  };
  return (
    <div className="column" onBlurCapture={onBlur}>
      <ViewerBar path={path} actions={groups}>
        <span className="row sheet-tools">
          {actions.undoActions(sheet).map((action, index) => button(action, [done, undone][index]?.length === 0))}
          {emphasisActions(sheet)
            .slice(0, 2)
            .map((action) => button(action))}
          {actions.hasLooks(sheet) && (
            <MenuButton icon={Hash} label={t.numberFormat} actions={() => [numberActions(sheet)]} />
          )}
          {actions.hasLooks(sheet) && (
            <MenuButton icon={PaintBucket} label={t.alignAndFill} actions={() => lookActions(sheet)} />
          )}
          <MenuButton
            icon={ArrowDownUp}
            label={t.sortAndFilter}
            actions={() => [actions.orderActions(sheet), actions.tidyActions(sheet)]}
          />
          <IconButton icon={Search} label={find.label} onClick={find.run} />
        </span>
      </ViewerBar>
      <FormulaBar sheet={sheet} typing={typing} focusGrid={focusGrid} />
      {findings > 0 && <FindBar key={findings} sheet={sheet} onClose={closeFind} />}
      {failure !== undefined && <Problem error={failure} />}
      {snapshot.sheet.notices.map((notice) => (
        <div key={notice} className="notice flush calm">
          <Info />
          <p>{notice}</p>
        </div>
      ))}
      <Grid sheet={sheet} typing={typing} others={others} field={field} />
      {others.proposed.slice(0, 3).map((proposed) => (
        <ProposalBar key={proposed.proposal.id} sheet={sheet} {...proposed} />
      ))}
      <div className="sheet-foot">
        {actions.hasLooks(sheet) && <SheetTabs sheet={sheet} onChoose={chooseSheet} />}
        {filters.length > 0 && (
          <button type="button" className="button quiet" onClick={() => sheet.filter([])}>
            {t.clearFilters}
          </button>
        )}
        <CellStatus sheet={sheet} typing={typing} others={others} />
      </div>
    </div>
  );
}

export default function SheetViewer({ path, ...props }: ViewerProps): ReactNode {
  const [sheet] = useState(() => new OpenSheet(path));
  const { snapshot, failure } = useStore(sheet.shown);
  useEffect(() => {
    sheet.followers.add(forgetMoved(sheet));
    sheet.refresh();
  }, [sheet]);
  useEvents((event) => changesFile(event, path) && void sheet.refresh());
  if (snapshot) return <Workbench sheet={sheet} {...props} />;
  const isMissing = Object(failure).code === "no-file";
  return (
    <>
      <ViewerBar path={path} />
      {failure === undefined ? (
        <Loading />
      ) : isMissing ? (
        <Unavailable path={path} why="missing" />
      ) : (
        <div className="page">
          <Problem error={failure} />
        </div>
      )}
    </>
  );
}

// The tree of files. Only the rows in sight are rendered, and the tree itself keeps the focus.

import "./files.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDownUp, ChevronRight, Ellipsis, FilePlus, FolderPlus } from "lucide-react";
import {
  type DragEvent,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from "react";
import type { ListedEntry } from "../../worker/ports/tree.ts";
import { joinPath, parentOf } from "../../worker/workspace/paths.ts";
import { useStore } from "../hooks.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { MenuButton, openMenu } from "../parts/menus.tsx";
import { attempt } from "../parts/toasts.tsx";
import { focusPane } from "../shell/focus.ts";
import { changeView, isNarrow, openFile, pathOfTab, view } from "../shell/view.ts";
import {
  actionsFor,
  createEntry,
  folderOf,
  type Kind,
  moveInto,
  renameEntry,
  transferActions,
  trashEntry,
} from "./actions.ts";
import { keepListed, listings, reveal } from "./listings.ts";
import { t } from "./strings.ts";
import { importDropped } from "./transfers.ts";
import { viewerFor } from "./viewers.ts";

const DRAGGED_PATH = "application/x-bothy-path";
const PAGE_ROWS = 20;
const TYPING_PAUSE_MS = 700;

interface Row {
  readonly path: string;
  readonly name: string;
  readonly kind: Kind;
  readonly level: number;
  readonly position: number;
  readonly siblings: number;
  readonly isOpen?: boolean;
}

function rowsOf(listed: ReadonlyMap<string, readonly ListedEntry[]>, expanded: readonly string[]): Row[] {
  const open = new Set(expanded);
  const rows: Row[] = [];
  const add = (folder: string, level: number): void =>
    listed.get(folder)?.forEach(({ name, kind }, index, { length }) => {
      const path = joinPath(folder, name);
      const isOpen = kind === "folder" ? open.has(path) : undefined;
      rows.push({
        path,
        name,
        kind: kind === "folder" ? kind : "file",
        level,
        position: index + 1,
        siblings: length,
        isOpen,
      });
      if (isOpen) add(path, level + 1);
    });
  add("", 1);
  return rows;
}

function activate({ path, kind, isOpen }: Row): void {
  const { expanded } = view.get();
  if (kind === "file") openFile(path);
  else changeView({ expanded: isOpen ? expanded.filter((other) => other !== path) : [...expanded, path] });
}

const showMenu = ({ path, name, kind }: Row, at: Element | { x: number; y: number }): unknown =>
  openMenu(t.actionsFor(name), at, actionsFor(path, kind));

export function FileTree(): ReactNode {
  const { expanded, active } = useStore(view);
  const listed = useStore(listings);
  const rowPixels = useStore(isNarrow) ? 42 : 28;
  const rows = useMemo(() => rowsOf(listed, expanded), [listed, expanded]);
  const scroller = useRef<HTMLDivElement>(null);
  const typed = useRef({ letters: "", timeMs: 0 });
  const [cursorPath, setCursorPath] = useState<string>();
  const [dropFolder, setDropFolder] = useState<string>();
  const cursor = useMemo(
    () =>
      Math.max(
        0,
        rows.findIndex(({ path }) => path === cursorPath),
      ),
    [rows, cursorPath],
  );
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPixels,
    overscan: 8,
  });
  const activePath = pathOfTab(active);

  useEffect(keepListed, []);
  useEffect(() => list.measure(), [list, rowPixels]);
  useEffect(() => {
    if (activePath === undefined) return;
    reveal(activePath);
    setCursorPath(activePath);
  }, [activePath]);
  const isCursorListed = rows[cursor]?.path === cursorPath;
  const scrollToCursor = useEffectEvent(() => list.scrollToIndex(cursor));
  useEffect(() => void (cursorPath && isCursorListed && scrollToCursor()), [cursorPath, isCursorListed]);

  const moveTo = (index: number): void => setCursorPath(rows[Math.max(0, Math.min(rows.length - 1, index))]?.path);
  const seek = (letter: string, timeMs: number): void => {
    const earlier = timeMs - typed.current.timeMs < TYPING_PAUSE_MS ? typed.current.letters : "";
    typed.current = { letters: earlier + letter.toLowerCase(), timeMs };
    const fits = ({ name }: Row): boolean => name.toLowerCase().startsWith(typed.current.letters);
    const found = rows.slice(earlier ? cursor : cursor + 1).find(fits) ?? rows.find(fits);
    if (found) setCursorPath(found.path);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[cursor];
    if (!row) return;
    const menu = (): unknown => showMenu(row, document.getElementById(`tree-row-${cursor}`) ?? event.currentTarget);
    const keys: Record<string, (() => unknown) | false> = {
      ArrowDown: () => moveTo(cursor + 1),
      ArrowUp: () => moveTo(cursor - 1),
      PageDown: () => moveTo(cursor + PAGE_ROWS),
      PageUp: () => moveTo(cursor - PAGE_ROWS),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => (row.isOpen === false ? activate(row) : row.isOpen && moveTo(cursor + 1)),
      ArrowLeft: () => (row.isOpen ? activate(row) : setCursorPath(parentOf(row.path) || row.path)),
      " ": () => activate(row),
      Enter: () => {
        activate(row);
        if (row.kind === "file") focusPane("editor");
      },
      F2: () => renameEntry(row.path),
      Delete: () => trashEntry(row.path),
      Backspace: event.metaKey && (() => trashEntry(row.path)),
      ContextMenu: menu,
      F10: event.shiftKey && menu,
    };
    const isLetter = event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey;
    const act = keys[event.key] || (isLetter && (() => seek(event.key, event.timeStamp)));
    if (!act) return;
    event.preventDefault();
    attempt(act);
  };

  const rowAt = ({ target }: MouseEvent): Row | undefined =>
    rows[Number((target as Element).closest<HTMLElement>("[data-row]")?.dataset.row)];
  const onClick = (event: MouseEvent): void => {
    const row = rowAt(event);
    if (!row) return;
    const more = (event.target as Element).closest(".tree-more");
    setCursorPath(row.path);
    if (more) showMenu(row, more);
    else activate(row);
  };
  const onContextMenu = (event: MouseEvent): void => {
    const row = rowAt(event);
    if (!row) return;
    event.preventDefault();
    showMenu(row, { x: event.clientX, y: event.clientY });
  };
  const targetOf = (event: DragEvent): string => {
    event.preventDefault();
    const row = rowAt(event);
    return row ? folderOf(row.path, row.kind) : "";
  };
  const onDrop = (event: DragEvent): void => {
    const folder = targetOf(event);
    const path = event.dataTransfer.getData(DRAGGED_PATH);
    setDropFolder(undefined);
    attempt(() => (path ? moveInto(folder, path) : importDropped(folder, event.dataTransfer)));
  };

  const shown = list.getVirtualItems();
  return (
    <div className="column tree-holder">
      <div className="row tree-heading">
        <h2 className="grow">{t.files}</h2>
        <IconButton icon={FilePlus} label={t.newFile} onClick={() => createEntry("", "file")} />
        <IconButton icon={FolderPlus} label={t.newFolder} onClick={() => createEntry("", "folder")} />
        <MenuButton icon={ArrowDownUp} label={t.importAndExport} actions={transferActions} />
      </div>
      {listed.has("") && rows.length === 0 && <p className="tree-empty muted">{t.noFiles}</p>}
      <div
        ref={scroller}
        className="scroll tree"
        role="tree"
        tabIndex={0}
        data-workplace
        data-drop={dropFolder === ""}
        aria-label={t.files}
        aria-activedescendant={shown.some(({ index }) => index === cursor) ? `tree-row-${cursor}` : undefined}
        onKeyDown={onKeyDown}
        onClick={onClick}
        onContextMenu={onContextMenu}
        onDragStart={(event) => event.dataTransfer.setData(DRAGGED_PATH, rowAt(event)?.path ?? "")}
        onDragOver={(event) => setDropFolder(targetOf(event))}
        onDragLeave={() => setDropFolder(undefined)}
        onDrop={onDrop}
      >
        <div style={{ height: list.getTotalSize() }}>
          {shown.map(({ index, start }) => {
            const { path, name, level, position, siblings, isOpen } = rows[index] as Row;
            const Icon = isOpen === undefined ? viewerFor(path).icon : ChevronRight;
            return (
              // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus, and names its active row.
              <div
                key={path}
                id={`tree-row-${index}`}
                className="link-row"
                role="treeitem"
                draggable
                data-row={index}
                data-cursor={index === cursor}
                data-drop={path === dropFolder}
                aria-level={level}
                aria-posinset={position}
                aria-setsize={siblings}
                aria-expanded={isOpen}
                aria-selected={path === activePath}
                style={{ top: start, height: rowPixels, paddingLeft: level * 14 - 6 }}
              >
                <Icon />
                <span className="grow">{name}</span>
                <span className="icon-button tree-more" aria-hidden>
                  <Ellipsis />
                </span>
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

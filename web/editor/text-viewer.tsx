// A text file in CodeMirror, with Save, Run, and the merge view when a save conflicts.

import { openSearchPanel } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView } from "codemirror";
import { AtSign, HistoryIcon, Info, Play, Save, Search } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { mention } from "../chat/requests.ts";
import { changesFile, Unavailable, ViewerBar } from "../files/viewer-parts.tsx";
import type { ViewerProps } from "../files/viewers.ts";
import { showHistory } from "../history/filter.ts";
import { useEvents, useStore } from "../hooks.ts";
import type { Action } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { useCommands } from "../shell/commands.ts";
import { settle, useUnsaved } from "../shell/unsaved.ts";
import { createStore } from "../store.ts";
import { canRun, runFile } from "../terminal/requests.ts";
import { EditedFile, type FileStatus } from "./edited-file.ts";
import { Merge } from "./merge-view.tsx";
import { t } from "./strings.ts";

const NOT_YET = createStore<FileStatus>({ kind: "loading" });

interface Props extends ViewerProps {
  /** For a viewer that is built on this one. It must be the same object at each render. */
  readonly extension?: Extension;
  /** More controls for its bar. */
  readonly children?: ReactNode;
}

function lineActions(path: string, editor: EditorView): Action[] {
  const lineAt = (position: number): number => editor.state.doc.lineAt(position).number;
  // Both name lines of the file as it is saved.
  const onceSaved = (act: () => void) => async (): Promise<void> => void ((await settle([path])) && act());
  const selected = (): [number, number] => {
    const { from, to } = editor.state.selection.main;
    return [lineAt(from), lineAt(Math.max(from, to - 1))];
  };
  return [
    {
      label: t.whyLine,
      icon: HistoryIcon,
      keys: "Mod+Alt+Y",
      run: onceSaved(() => showHistory({ path, line: selected()[0] })),
    },
    {
      label: t.mentionLines,
      icon: AtSign,
      keys: "Mod+Alt+M",
      run: onceSaved(() => mention(path, [...new Set(selected())].join("-"))),
    },
    { label: t.find, icon: Search, keys: "Mod+F", run: () => openSearchPanel(editor) },
  ];
}

export default function TextViewer({ path, isActive, place, extension, children }: Props): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [file, setFile] = useState<EditedFile>();
  const { kind, isUnsaved, isBehind, conflict } = useStore(file?.status ?? NOT_YET);
  const editor = kind === "text" ? file?.editor : undefined;

  useEffect(() => {
    const opened = new EditedFile(path, holder.current as HTMLElement, extension);
    setFile(opened);
    return () => opened.close();
  }, [path, extension]);
  useEffect(() => {
    if (!editor || !place?.line) return;
    const { from, to } = editor.state.doc.line(Math.min(place.line, editor.state.doc.lines));
    editor.dispatch({
      selection: { anchor: to, head: from },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
  }, [editor, place]);
  useEvents((event) => changesFile(event, path) && file?.refresh());
  useUnsaved(path, isUnsaved ? file : undefined);

  const run = async (): Promise<void> => void ((await file?.save()) && runFile(path));
  const save = (): unknown => (conflict ? file?.resolve(conflict) : file?.save());
  useCommands(() =>
    isActive && editor
      ? [
          { label: words.save, icon: Save, keys: "Mod+S", run: save },
          canRun(path) && { label: t.runFile, icon: Play, keys: "Mod+Shift+Enter", run },
          ...lineActions(path, editor),
        ]
      : [],
  );

  return (
    <>
      <ViewerBar path={path} actions={() => (editor ? [lineActions(path, editor)] : [])}>
        {isUnsaved && !conflict && (
          <button type="button" className="button primary" onClick={save}>
            {words.save}
          </button>
        )}
        {editor && canRun(path) && (
          <button type="button" className="button" onClick={run}>
            <Play className="accent" />
            {t.run}
          </button>
        )}
        {children}
      </ViewerBar>
      {isBehind && !conflict && (
        <div className="notice flush" role="status">
          <Info />
          <p>{t.behind}</p>
        </div>
      )}
      {kind !== "text" && kind !== "loading" && <Unavailable path={path} why={kind} />}
      {file && conflict && <Merge path={path} file={file} theirs={conflict} />}
      <div ref={holder} className="editor" hidden={!editor || conflict !== undefined} />
    </>
  );
}

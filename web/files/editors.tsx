// The open files as tabs. Every editor stays mounted, so that changing tabs loses no typing.

import { Dot, HistoryIcon, X } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { nameOf } from "../../worker/workspace/paths.ts";
import { IconButton } from "../parts/icon-button.tsx";
import type { Tabs } from "./tabs.ts";

const FileEditor = lazy(() => import("./file-editor.tsx"));

interface Props {
  readonly tabs: Tabs;
  readonly onWhy: (path: string) => void;
}

export function Editors({ tabs: { paths, active, open, close }, onWhy }: Props): ReactNode {
  /** For each file with unsaved text, the way to save it. */
  const [unsaved, setUnsaved] = useState<ReadonlyMap<string, () => void>>(new Map());
  const mark = (path: string, save?: () => void): void =>
    setUnsaved((former) => {
      if (former.get(path) === save) return former;
      const next = new Map(former);
      if (save) next.set(path, save);
      else next.delete(path);
      return next;
    });
  const closeTab = (path: string): void => {
    if (unsaved.has(path) && !confirm(`Close ${path} and lose what you have not saved?`)) return;
    mark(path);
    close(path);
  };
  useEffect(() => {
    if (unsaved.size === 0) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [unsaved]);

  if (active === undefined) return <p className="empty">Choose a file to edit it.</p>;
  return (
    <>
      <header className="bar editor-bar">
        <div className="tabs">
          {paths.map((path) => (
            <div key={path} className="tab" aria-current={path === active}>
              <button type="button" title={path} onClick={() => open(path)}>
                {nameOf(path)}
              </button>
              <IconButton icon={unsaved.has(path) ? Dot : X} label={`Close ${path}`} onClick={() => closeTab(path)} />
            </div>
          ))}
        </div>
        {unsaved.has(active) && (
          <button type="button" className="button primary" onClick={unsaved.get(active)}>
            Save
          </button>
        )}
        <IconButton icon={HistoryIcon} label="Who changed this file, and why" onClick={() => onWhy(active)} />
      </header>
      <Suspense>
        {paths.map((path) => (
          <div key={path} className="file-editor" hidden={path !== active}>
            <FileEditor path={path} onUnsaved={(save) => mark(path, save)} />
          </div>
        ))}
      </Suspense>
    </>
  );
}

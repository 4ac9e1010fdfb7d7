// What every viewer has: a bar with the file's path and actions, and something to say when it cannot show the file.

import { ChevronRight, FileQuestion, HistoryIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { EngineEvent } from "../../worker/app/engine.ts";
import type { OpenedFile } from "../../worker/app/files.ts";
import { nameOf, parentOf } from "../../worker/workspace/paths.ts";
import { engine } from "../engine.ts";
import { showHistory } from "../history/filter.ts";
import { useAnswer } from "../hooks.ts";
import { Empty } from "../parts/empty.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { type Actions, MenuButton } from "../parts/menus.tsx";
import { attempt } from "../parts/toasts.tsx";
import { openTab } from "../shell/view.ts";
import { actionsFor } from "./actions.ts";
import { t as files } from "./strings.ts";
import { exportEntry } from "./transfers.ts";
import { t } from "./viewer-strings.ts";

interface BarProps {
  readonly path: string;
  /** They go at the top of its menu. */
  readonly actions?: () => Actions;
  readonly children?: ReactNode;
}

export function ViewerBar({ path, actions, children }: BarProps): ReactNode {
  return (
    <div className="bar viewer-bar">
      <span className="row grow muted">
        {parentOf(path) && (
          <>
            <span className="viewer-folder">{parentOf(path)}</span>
            <ChevronRight />
          </>
        )}
        <span className="grow">{nameOf(path)}</span>
      </span>
      {children}
      <IconButton icon={HistoryIcon} label={files.why} onClick={() => showHistory({ path })} />
      <MenuButton actions={() => [...(actions?.() ?? []), ...actionsFor(path, "file")]} />
    </div>
  );
}

interface UnavailableProps {
  readonly path: string;
  readonly why: Exclude<OpenedFile["kind"], "text"> | "damaged";
}

export function Unavailable({ path, why }: UnavailableProps): ReactNode {
  const isGone = why === "missing" || why === "folder";
  return (
    <Empty icon={FileQuestion} title={t[why]} about={isGone ? t.missingAbout : t.elsewhere}>
      <button
        type="button"
        className="button"
        onClick={() => (isGone ? openTab("trash") : attempt(() => exportEntry(path, "file")))}
      >
        {isGone ? t.openTrash : t.export}
      </button>
    </Empty>
  );
}

export const changesFile = (event: EngineEvent, path: string): boolean =>
  event.type === "changed" && (event.paths?.includes(path) ?? true);

/** Asks again as soon as the file changes. */
export function useFileAnswer<T>(path: string, ask: () => Promise<T>): T | undefined {
  return useAnswer(ask, path, (event) => changesFile(event, path), 0);
}

/** Undefined while it loads, and null when there is no such file. */
export function useBytes(path: string): Uint8Array | null | undefined {
  return useFileAnswer(path, async () => (await engine.files.bytes(path)) ?? null);
}

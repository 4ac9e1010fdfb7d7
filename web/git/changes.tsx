// The files that have changed and the latest commits. Each opens on its diff.

import { ChevronRight, GitMerge, Minus, Plus, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Change } from "../../worker/git/changes.ts";
import type { DiffOptions } from "../../worker/git/diff.ts";
import type { GitStatus } from "../../worker/git/status.ts";
import { engine } from "../engine.ts";
import { undoAll } from "../history/undo.ts";
import { useAnswer } from "../hooks.ts";
import { When } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { MenuButton } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { attempt, toast } from "../parts/toasts.tsx";
import { DiffView } from "../review/diff-view.tsx";
import { openFile } from "../shell/view.ts";
import { t } from "./strings.ts";

const PAGE_FILES = 200;
const PAGE_COMMITS = 20;

export function tellLeft({ left }: { readonly left: readonly string[] }): void {
  if (left.length > 0) toast(t.left(left.join(", ")));
}

async function discard(path: string): Promise<void> {
  const { landing } = await engine.git.discard([path]);
  if (landing.outcome === "committed")
    toast(t.discarded, { action: { label: words.undo, run: () => undoAll([landing.commit]) } });
}

function GitDiff({ of }: { readonly of: DiffOptions }): ReactNode {
  const diff = useAnswer(
    () => engine.git.diff(of),
    "",
    ({ type }) => type === "changed" && !of.commit,
  );
  return diff && <DiffView diff={diff} />;
}

interface RowProps {
  readonly of: DiffOptions;
  readonly summary: ReactNode;
  readonly children?: ReactNode;
}

function Row({ of, summary, children }: RowProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <li>
      <div className="row git-row">
        <button type="button" className="row grow" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <ChevronRight className="muted" />
          {summary}
        </button>
        {children}
      </div>
      {isOpen && <GitDiff of={of} />}
    </li>
  );
}

interface GroupProps {
  readonly title: string;
  readonly files: readonly (Pick<Change, "path"> & Partial<Change>)[];
  readonly staged?: boolean;
  readonly all?: readonly [label: string, run: () => unknown];
  readonly buttons: (path: string) => ReactNode;
}

function Group({ title, files, staged, all, buttons }: GroupProps): ReactNode {
  const [limit, setLimit] = useState(PAGE_FILES);
  if (files.length === 0) return null;
  return (
    <section className="git-group" aria-label={title}>
      <header className="row">
        <h2 className="grow">{`${title} · ${files.length}`}</h2>
        {all && (
          <button type="button" className="button quiet" onClick={() => attempt(all[1])}>
            {all[0]}
          </button>
        )}
      </header>
      <ul>
        {files.slice(0, limit).map(({ path, change }) => (
          <Row
            key={path}
            of={{ staged, paths: [path] }}
            summary={
              <>
                <span className="grow">{path}</span>
                {change && (
                  <small className={change === "changed" ? "muted" : change === "removed" ? change : "added"}>
                    {t[change]}
                  </small>
                )}
              </>
            }
          >
            {buttons(path)}
          </Row>
        ))}
      </ul>
      {files.length > limit && (
        <button type="button" className="button" onClick={() => setLimit(limit + 5 * PAGE_FILES)}>
          {t.more(Math.min(files.length - limit, 5 * PAGE_FILES))}
        </button>
      )}
    </section>
  );
}

export function Changes({ status: { conflicts, staged, unstaged } }: { readonly status: GitStatus }): ReactNode {
  const { git } = engine;
  const settle = (path: string): ReactNode => (
    <MenuButton
      icon={GitMerge}
      label={t.settle(path)}
      actions={() => [
        [
          { label: t.edit, run: () => openFile(path, { asText: true }) },
          { label: t.settled, run: () => git.stage([path]) },
        ],
        (["ours", "theirs"] as const).map((side) => ({ label: t[side], run: () => git.take(side, [path]) })),
      ]}
    />
  );
  if (conflicts.length + staged.length + unstaged.length === 0) return <p className="muted">{t.clean}</p>;
  return (
    <>
      <Group title={t.conflicts} files={conflicts.map((path) => ({ path }))} buttons={settle} />
      <Group
        title={t.staged}
        files={staged}
        staged
        all={[t.unstageAll, () => git.unstage()]}
        buttons={(path) => (
          <IconButton icon={Minus} label={t.unstage(path)} onClick={() => attempt(() => git.unstage([path]))} />
        )}
      />
      <Group
        title={t.unstaged}
        files={unstaged}
        all={conflicts.length > 0 ? undefined : [t.stageAll, () => git.stage().then(tellLeft)]}
        buttons={(path) => (
          <>
            <IconButton icon={Undo2} label={t.discard(path)} onClick={() => attempt(() => discard(path))} />
            <IconButton icon={Plus} label={t.stage(path)} onClick={() => attempt(() => git.stage([path]))} />
          </>
        )}
      />
    </>
  );
}

export function Commits({ head }: { readonly head: string }): ReactNode {
  const [limit, setLimit] = useState(PAGE_COMMITS);
  const commits =
    useAnswer(
      () => engine.git.log(limit),
      `${head} ${limit}`,
      () => false,
    ) ?? [];
  return (
    <section className="git-group" aria-label={t.commits}>
      <header className="row">
        <h2>{t.commits}</h2>
      </header>
      <ul>
        {commits.map(({ id, message, author, time }) => (
          <Row
            key={id}
            of={{ commit: id }}
            summary={
              <>
                <span className="grow" title={message}>
                  {message.split("\n", 1)}
                </span>
                <small className="muted git-wide">{`${author} · ${id.slice(0, 7)} ·`}</small>
                <small className="muted">
                  <When time={time} />
                </small>
              </>
            }
          />
        ))}
      </ul>
      {commits.length === limit && (
        <button type="button" className="button" onClick={() => setLimit(limit + 5 * PAGE_COMMITS)}>
          {t.earlier}
        </button>
      )}
    </section>
  );
}

// Every commit, newest first, with its diff and undo. It narrows to an author, a run, a file, a line or a cell.

import "./history.css";
import {
  Bot,
  FileClock,
  HistoryIcon,
  type LucideIcon,
  MonitorSmartphone,
  SquareTerminal,
  Undo2,
  User,
  X,
} from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import type { HistoryFilter, ListedReceipt } from "../../worker/app/history.ts";
import { engine } from "../engine.ts";
import { never, useAnswer, useStore } from "../hooks.ts";
import { locale } from "../language.ts";
import { Empty, Loading } from "../parts/empty.tsx";
import { nameOfAuthor } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import { DiffView } from "../review/diff-view.tsx";
import { ConversationLink } from "../review/proposal.tsx";
import { historyFilter } from "./filter.ts";
import { t } from "./strings.ts";
import { undoAll } from "./undo.ts";

const PAGE_COMMITS = 100;
/** The authors on offer are those of this many commits. */
const AUTHOR_COMMITS = 1000;
const MAX_NAMED_PATHS = 3;

const narrow = (change: HistoryFilter): void => historyFilter.set({ ...historyFilter.get(), ...change });
const dayOf = ({ time }: ListedReceipt): string => new Date(time).toLocaleDateString(locale(), { dateStyle: "full" });

function iconOf({ via, author }: ListedReceipt): LucideIcon {
  if (via === "undo") return Undo2;
  if (author.kind !== "person") return author.kind === "agent" ? Bot : MonitorSmartphone;
  return via === "command" ? SquareTerminal : User;
}

function Details({
  receipt: { id, run, undoneBy },
  path,
}: {
  readonly receipt: ListedReceipt;
  readonly path?: string;
}): ReactNode {
  const diff = useAnswer(() => engine.history.diff(id, path), path, never);
  return (
    <div className="commit-details">
      {diff ? <DiffView diff={diff} /> : <Loading />}
      <footer className="row">
        <small className="grow muted">{t.receipt(id)}</small>
        {run && (
          <>
            <ConversationLink run={run} />
            <button type="button" className="button quiet" onClick={() => narrow({ run })}>
              {t.onlyRun}
            </button>
            <button
              type="button"
              className="button quiet"
              disabled={undoneBy !== undefined}
              onClick={() => attempt(() => undoAll([run]))}
            >
              {t.undoRun}
            </button>
          </>
        )}
      </footer>
    </div>
  );
}

interface CommitProps {
  readonly receipt: ListedReceipt;
  /** The one that it reversed, if that is in the list. */
  readonly undid?: ListedReceipt;
  readonly path?: string;
  readonly startsOpen: boolean;
}

function Commit({ receipt, undid, path, startsOpen }: CommitProps): ReactNode {
  const [isOpen, setIsOpen] = useState(startsOpen);
  const { id, reason, author, approvedBy, time, changes, changeCount, undoneBy } = receipt;
  const Icon = iconOf(receipt);
  // Undo reverses files only, and would not take back such things as the approval of a gate.
  const canBeUndone = changeCount > 0 || receipt.undoes !== undefined;
  const named = changes
    .slice(0, MAX_NAMED_PATHS)
    .map((change) => change.path)
    .join(", ");
  const facts = [
    nameOfAuthor(author),
    approvedBy && t.approvedBy(nameOfAuthor(approvedBy)),
    named + (changeCount > MAX_NAMED_PATHS ? t.andMore(changeCount - MAX_NAMED_PATHS) : ""),
  ];
  return (
    <li className="commit" data-author={author.kind} data-undone={undoneBy !== undefined}>
      <div className="row">
        <button type="button" className="commit-summary" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <Icon />
          <span className="grow commit-reason">{undid ? t.undoOf(undid.reason) : reason}</span>
          <time className="muted small" dateTime={time}>
            {new Date(time).toLocaleTimeString(locale(), { timeStyle: "short" })}
          </time>
          <span className="grow muted small">{facts.filter(Boolean).join(" · ")}</span>
        </button>
        {undoneBy === undefined ? (
          <button
            type="button"
            className="button quiet"
            disabled={!canBeUndone}
            onClick={() => attempt(() => undoAll([id]))}
          >
            {words.undo}
          </button>
        ) : (
          <span className="tag">{t.undone}</span>
        )}
      </div>
      {isOpen && <Details receipt={receipt} path={path} />}
    </li>
  );
}

function Filters({ filter: { path, line, part, author, run } }: { readonly filter: HistoryFilter }): ReactNode {
  const keyOf = (who: HistoryFilter["author"]): string => (who ? `${who.kind}/${who.name}` : "");
  const authors = useAnswer(
    async () =>
      new Map((await engine.history.log(AUTHOR_COMMITS)).map((receipt) => [keyOf(receipt.author), receipt.author])),
  );
  const runs = useAnswer(() => engine.runs.list()) ?? [];
  return (
    <header className="row timeline-filters">
      <h1 className="grow">{t.history}</h1>
      {path !== undefined && (
        <span className="field row timeline-path">
          <FileClock className="accent" />
          <span className="grow">{line ? t.line(path, line) : [path, part].filter(Boolean).join(" · ")}</span>
          <IconButton icon={X} label={t.allFiles} onClick={() => historyFilter.set({ author, run })} />
        </span>
      )}
      <select
        className="field"
        data-workplace
        aria-label={t.author}
        value={keyOf(author)}
        onChange={({ target }) => narrow({ author: authors?.get(target.value) })}
      >
        <option value="">{t.anyone}</option>
        {Array.from(authors ?? [], ([key, who]) => (
          <option key={key} value={key}>
            {nameOfAuthor(who)}
          </option>
        ))}
      </select>
      <select
        className="field"
        aria-label={t.run}
        value={run ?? ""}
        onChange={({ target }) => narrow({ run: target.value || undefined })}
      >
        <option value="">{t.anyRun}</option>
        {run && runs.every(({ id }) => id !== run) && <option>{run}</option>}
        {runs.map(({ id, title }) => (
          <option key={id} value={id}>
            {title}
          </option>
        ))}
      </select>
    </header>
  );
}

function Commits({ filter }: { readonly filter: HistoryFilter }): ReactNode {
  const [limit, setLimit] = useState(PAGE_COMMITS);
  const receipts = useAnswer(() => engine.history.log(limit, filter), limit);
  if (!receipts) return <Loading />;
  if (receipts.length === 0) {
    if (!Object.values(filter).some(Boolean))
      return <Empty icon={HistoryIcon} title={t.nothing} about={t.nothingAbout} />;
    return (
      <Empty icon={HistoryIcon} title={t.noneMatch}>
        <button type="button" className="button" onClick={() => historyFilter.set({})}>
          {t.clear}
        </button>
      </Empty>
    );
  }
  const byId = new Map(receipts.map((receipt) => [receipt.id, receipt]));
  return (
    <>
      {Array.from(Map.groupBy(receipts, dayOf), ([day, ofDay]) => (
        <Fragment key={day}>
          <h2 className="timeline-day">{day}</h2>
          <ol>
            {ofDay.map((receipt) => (
              <Commit
                key={receipt.id}
                receipt={receipt}
                undid={byId.get(receipt.undoes?.[0] ?? "")}
                path={filter.path}
                startsOpen={filter.path !== undefined && receipt === receipts[0]}
              />
            ))}
          </ol>
        </Fragment>
      ))}
      {receipts.length === limit && (
        <button type="button" className="button" onClick={() => setLimit(limit + PAGE_COMMITS)}>
          {t.earlier}
        </button>
      )}
    </>
  );
}

export default function Timeline({ isActive }: { readonly isActive: boolean }): ReactNode {
  const filter = useStore(historyFilter);
  return (
    isActive && (
      <div className="scroll">
        <div className="page">
          <Filters filter={filter} />
          <Commits key={JSON.stringify(filter)} filter={filter} />
        </div>
      </div>
    )
  );
}

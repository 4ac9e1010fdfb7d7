// Every commit, newest first, with its diff and undo. A run's neighbouring commits show as one.

import "./history.css";
import { Bot, type LucideIcon, SquareTerminal, Undo2, User } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Receipt } from "../../worker/workspace/receipts.ts";
import { useAnswer, useEngine } from "../engine.ts";
import { DiffView } from "../parts/diff-view.tsx";
import { report, toast } from "../parts/toasts.tsx";

const PAGE_COMMITS = 100;
const MAX_NAMED_PATHS = 3;

type Step = readonly [Receipt, ...Receipt[]];

const isByRun = ({ run, via }: Receipt): boolean => run !== undefined && via !== "undo";

function stepsOf(receipts: readonly Receipt[]): Step[] {
  const steps: [Receipt, ...Receipt[]][] = [];
  for (const receipt of receipts) {
    const last = steps.at(-1);
    const belongs = last && isByRun(last[0]) && last[0].run === receipt.run && last[0].reason === receipt.reason;
    if (belongs) last.push(receipt);
    else steps.push([receipt]);
  }
  return steps;
}

function iconOf({ via, author }: Receipt): LucideIcon {
  if (via === "undo") return Undo2;
  if (author.kind === "agent") return Bot;
  return via === "command" ? SquareTerminal : User;
}

function when(time: string): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
}

function CommitDiff({ id }: { readonly id: string }): ReactNode {
  const diff = useAnswer(({ history }) => history.diff(id), id);
  return diff && <DiffView diff={diff} />;
}

function StepRow({ step }: { readonly step: Step }): ReactNode {
  const { history } = useEngine();
  const [isOpen, setIsOpen] = useState(false);
  const [latest] = step;
  const Icon = iconOf(latest);
  const standing = step.filter(({ undoneBy }) => undoneBy === undefined);
  const paths = [...new Set(step.flatMap(({ changes }) => changes.map(({ path, group }) => group ?? path)))];
  const more = paths.length > MAX_NAMED_PATHS ? ` and ${paths.length - MAX_NAMED_PATHS} more` : "";
  const who = latest.author.name + (latest.approvedBy ? ", approved" : "");
  const undo = async (): Promise<void> => {
    for (const { id } of standing) {
      for (const { path, why } of (await history.undo(id)).left) toast(`${path} stays as it is. ${why}`);
    }
  };
  return (
    <li className="step" data-undone={standing.length === 0}>
      <div className="row">
        <button type="button" className="step-summary" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <Icon className="muted" />
          <span className="grow step-reason">{latest.reason}</span>
          <span className="grow muted small">
            {`${who} · ${when(latest.time)} · ${paths.slice(0, MAX_NAMED_PATHS).join(", ")}${more}`}
          </span>
        </button>
        {standing.length === 0 ? (
          <span className="muted small">Undone</span>
        ) : (
          <button type="button" className="button" onClick={() => undo().catch(report)}>
            Undo
          </button>
        )}
      </div>
      {isOpen && step.toReversed().map(({ id }) => <CommitDiff key={id} id={id} />)}
    </li>
  );
}

interface Props {
  /** Shows only the commits to this file. */
  readonly path?: string;
  readonly onShowAll: () => void;
}

export function History({ path, onShowAll }: Props): ReactNode {
  const [limit, setLimit] = useState(PAGE_COMMITS);
  const receipts = useAnswer(({ history }) => history.log(limit, path), `${limit} ${path}`);
  return (
    <>
      {path !== undefined && (
        <header className="bar">
          <h2 className="grow">Changes to {path}</h2>
          <button type="button" className="button" onClick={onShowAll}>
            Show all
          </button>
        </header>
      )}
      <div className="scroll">
        {receipts?.length === 0 && (
          <p className="empty">Nothing has changed yet. Each save and command will show here.</p>
        )}
        <ol>
          {stepsOf(receipts ?? []).map((step) => (
            <StepRow key={step.at(-1)?.id} step={step} />
          ))}
        </ol>
        {receipts?.length === limit && (
          <button type="button" className="button" onClick={() => setLimit(limit + PAGE_COMMITS)}>
            Show earlier
          </button>
        )}
      </div>
    </>
  );
}

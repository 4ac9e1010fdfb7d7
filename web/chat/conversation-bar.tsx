// Chooses a conversation, and renames, exports or deletes it.

import { Download, Pencil, SquarePen, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { newRunId, type RunSummary } from "../../worker/agent/journal.ts";
import { useEngine } from "../engine.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { report } from "../parts/toasts.tsx";

const DOWNLOAD_MS = 60_000;

interface Props {
  readonly runs: readonly RunSummary[];
  readonly run: string;
  readonly isRunning: boolean;
  readonly onChoose: (run: string) => void;
  readonly onChanged: () => void;
}

function download(name: string, markdown: string): void {
  const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export function ConversationBar({ runs, run, isRunning, onChoose, onChanged }: Props): ReactNode {
  const engine = useEngine();
  const current = runs.find(({ id }) => id === run);
  const rename = (): void => {
    const title = prompt("Title", current?.title);
    if (title?.trim()) engine.runs.rename(run, title).then(onChanged, report);
  };
  const save = (): void => void engine.runs.export(run).then((markdown) => download(`${run}.md`, markdown), report);
  const remove = (): void => {
    if (!confirm(`Delete "${current?.title}"? Its changes to files stay.`)) return;
    engine.runs.remove(run).then(() => {
      onChoose(newRunId());
      onChanged();
    }, report);
  };
  return (
    <header className="bar">
      <select
        className="grow"
        aria-label="Conversation"
        value={run}
        disabled={isRunning}
        onChange={({ target }) => onChoose(target.value)}
      >
        {!current && <option value={run}>New conversation</option>}
        {runs.map(({ id, title }) => (
          <option key={id} value={id}>
            {title}
          </option>
        ))}
      </select>
      {current && (
        <>
          <IconButton icon={Pencil} label="Rename conversation" onClick={rename} />
          <IconButton icon={Download} label="Export conversation" onClick={save} />
          <IconButton icon={Trash2} label="Delete conversation" disabled={isRunning} onClick={remove} />
        </>
      )}
      <IconButton icon={SquarePen} label="New conversation" disabled={isRunning} onClick={() => onChoose(newRunId())} />
    </header>
  );
}

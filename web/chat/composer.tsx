// Where a task is typed, with the model and the mode that it will run under.

import { ArrowUp, Settings2, Square } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import type { Mode } from "../../worker/agent/journal.ts";
import type { Settings } from "../../worker/app/engine.ts";

interface Props {
  readonly draft: string;
  readonly settings: Settings;
  readonly isRunning: boolean;
  readonly onDraft: (draft: string) => void;
  readonly onSend: () => void;
  readonly onStop: () => void;
  readonly onMode: (mode: Mode) => void;
  readonly onChooseModel: () => void;
}

export function Composer({ draft, settings, isRunning, ...on }: Props): ReactNode {
  const maySend = draft.trim() !== "";
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (maySend) on.onSend();
  };
  return (
    <div className="composer">
      <textarea
        aria-label="Task"
        placeholder={isRunning ? "Steer the agent" : "Give the agent a task"}
        rows={2}
        value={draft}
        onChange={({ target }) => on.onDraft(target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <button type="button" className="row quiet" title="Model settings" onClick={on.onChooseModel}>
          <Settings2 />
          <span className="grow">{settings.model?.model ?? "Choose a model"}</span>
        </button>
        <select
          className="quiet"
          aria-label="Mode"
          value={settings.mode}
          onChange={({ target }) => on.onMode(target.value as Mode)}
        >
          <option value="review">Review changes</option>
          <option value="automatic">Apply at once</option>
          <option value="read-only">Read only</option>
        </select>
        <span className="grow" />
        {isRunning && !maySend ? (
          <button type="button" className="button" aria-label="Stop" onClick={on.onStop}>
            <Square />
          </button>
        ) : (
          <button type="button" className="button primary" aria-label="Send" disabled={!maySend} onClick={on.onSend}>
            <ArrowUp />
          </button>
        )}
      </div>
    </div>
  );
}

// Where a task is typed, with the model and the mode that it will run under.

import { ArrowUp, Paperclip, Settings2, Square, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import type { Mode } from "../../worker/agent/journal.ts";
import type { Settings } from "../../worker/app/engine.ts";
import { IconButton } from "../parts/icon-button.tsx";

interface Props {
  readonly draft: string;
  readonly files: readonly File[];
  readonly settings: Settings;
  readonly isRunning: boolean;
  readonly onDraft: (draft: string) => void;
  readonly onFiles: (files: readonly File[]) => void;
  readonly onSend: () => void;
  readonly onStop: () => void;
  readonly onMode: (mode: Mode) => void;
  readonly onChooseModel: () => void;
}

export function Composer({ draft, files, settings, isRunning, ...on }: Props): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const pick = ({ target }: { target: HTMLInputElement }): void => {
    const picked = [...(target.files ?? [])];
    on.onFiles([...files.filter(({ name }) => picked.every((file) => file.name !== name)), ...picked]);
    target.value = "";
  };
  const maySend = draft.trim() !== "";
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (maySend) on.onSend();
  };
  return (
    <div className="composer">
      {files.map((file) => (
        <div key={file.name} className="row muted small">
          <span className="grow">{file.name}</span>
          <IconButton
            icon={X}
            label={`Remove ${file.name}`}
            onClick={() => on.onFiles(files.filter((other) => other !== file))}
          />
        </div>
      ))}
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
        <input ref={picker} type="file" multiple hidden onChange={pick} />
        <IconButton
          icon={Paperclip}
          label="Attach files"
          disabled={isRunning}
          onClick={() => picker.current?.click()}
        />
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

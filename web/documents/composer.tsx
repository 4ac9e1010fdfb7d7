// The field for writing or editing a comment. What was typed stays for as long as saving it fails.

import { type KeyboardEvent, type ReactNode, useState } from "react";
import { Problem } from "../parts/problem.tsx";
import { words } from "../parts/strings.ts";
import { t } from "./strings.ts";

interface Props {
  readonly body: string;
  readonly action: string;
  readonly onType: (body: string) => void;
  readonly onSubmit: () => Promise<void>;
  readonly onCancel: () => void;
}

function focusEnd(field: HTMLTextAreaElement | null): void {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

export function Composer({ body, action, onType, onSubmit, onCancel }: Props): ReactNode {
  const [failure, setFailure] = useState<unknown>();
  const [isBusy, setIsBusy] = useState(false);
  const isReady = !isBusy && body.trim() !== "";
  const submit = async (): Promise<void> => {
    if (!isReady) return;
    setIsBusy(true);
    await onSubmit().catch(setFailure);
    setIsBusy(false);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey, nativeEvent } = event;
    if (nativeEvent.isComposing || !(key === "Escape" || (key === "Enter" && !shiftKey))) return;
    event.preventDefault();
    if (key === "Escape") onCancel();
    else submit();
  };
  return (
    <div className="comment-composer">
      <textarea
        ref={focusEnd}
        className="field"
        rows={Math.max(2, body.split("\n").length)}
        aria-label={t.comment}
        value={body}
        onChange={({ target }) => onType(target.value)}
        onKeyDown={onKeyDown}
      />
      {failure !== undefined && <Problem error={failure} />}
      <div className="row">
        <span className="grow muted small">{t.keys}</span>
        <button type="button" className="button quiet" onClick={onCancel}>
          {words.cancel}
        </button>
        <button type="button" className="button primary" disabled={!isReady} onClick={submit}>
          {action}
        </button>
      </div>
    </div>
  );
}

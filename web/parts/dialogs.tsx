// Questions that must be answered before anything else: a form, a choice, or a line of text.

import { type ReactNode, type SyntheticEvent, useId, useState } from "react";
import { showOverlay } from "./overlays.tsx";
import { Problem } from "./problem.tsx";
import { words } from "./strings.ts";

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  /** The dialog closes when this resolves, and shows the failure when it rejects. */
  readonly onSubmit?: (form: FormData) => unknown;
  /** They follow Cancel. */
  readonly buttons: ReactNode;
  readonly children?: ReactNode;
}

export function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

export function Dialog({ title, onClose, onSubmit, buttons, children }: DialogProps): ReactNode {
  const titleId = useId();
  const [failure, setFailure] = useState<unknown>();
  const [isBusy, setIsBusy] = useState(false);
  const submit = async (event: SyntheticEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (isBusy) return;
    setIsBusy(true);
    try {
      await onSubmit?.(new FormData(event.currentTarget));
      onClose();
    } catch (error) {
      setFailure(error);
      setIsBusy(false);
    }
  };
  return (
    <dialog ref={showModal} className="dialog" aria-labelledby={titleId} onClose={() => onClose()}>
      <form onSubmit={submit} aria-busy={isBusy}>
        <h2 id={titleId}>{title}</h2>
        {children}
        {failure !== undefined && <Problem error={failure} />}
        <footer>
          <button type="button" className="button quiet" onClick={() => onClose()}>
            {words.cancel}
          </button>
          {buttons}
        </footer>
      </form>
    </dialog>
  );
}

export function SubmitButton({ label }: { readonly label: string }): ReactNode {
  return (
    <button type="submit" className="button primary">
      {label}
    </button>
  );
}

export interface Choice<T> {
  readonly value: T;
  readonly label: string;
  readonly tone?: "primary" | "danger";
}

/** Undefined when the person cancels. */
export function choose<T>(title: string, about: string, choices: readonly Choice<T>[]): Promise<T | undefined> {
  return showOverlay<T>((close) => (
    <Dialog
      title={title}
      onClose={close}
      buttons={choices.map(({ value, label, tone = "" }) => (
        <button key={label} type="button" className={`button ${tone}`} onClick={() => close(value)}>
          {label}
        </button>
      ))}
    >
      <p className="muted">{about}</p>
    </Dialog>
  ));
}

export async function confirm(
  title: string,
  about: string,
  label: string,
  tone: Choice<true>["tone"] = "danger",
): Promise<boolean> {
  return (await choose(title, about, [{ value: true, label, tone }])) ?? false;
}

interface TextQuestion {
  readonly title: string;
  readonly label: string;
  readonly action: string;
  readonly initial?: string;
  /** The part of `initial` that typing replaces. By default, all. */
  readonly selected?: readonly [start: number, end: number];
  readonly hint?: string;
}

/** The question stays open, with the text as typed, for as long as `use` fails. */
export async function askText(question: TextQuestion, use: (text: string) => unknown): Promise<void> {
  const { title, label, action, initial = "", selected = [0, initial.length], hint } = question;
  const select = (input: HTMLInputElement | null): void => input?.setSelectionRange(...selected);
  await showOverlay((close) => (
    <Dialog
      title={title}
      onClose={close}
      onSubmit={(form) => use(String(form.get("text")).trim())}
      buttons={<SubmitButton label={action} />}
    >
      <label className="labelled">
        {label}
        <input
          ref={select}
          name="text"
          className="field"
          defaultValue={initial}
          required
          pattern=".*\S.*"
          autoCapitalize="none"
          autoComplete="off"
          spellCheck={false}
        />
      </label>
      {hint && <p className="muted small">{hint}</p>}
    </Dialog>
  ));
}

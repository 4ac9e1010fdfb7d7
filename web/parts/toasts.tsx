// Short messages about what an action did, or why it could not.

import { CircleAlert, X } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import type { OnProgress } from "../../worker/ports/progress.ts";
import { locale } from "../language.ts";
import { createStore, type Store } from "../store.ts";
import { explain } from "./failures.ts";
import { IconButton } from "./icon-button.tsx";
import { words } from "./strings.ts";

const SHOWN_MS = 6000;
const FAILURE_SHOWN_MS = 15_000;
const NOTICEABLE_MS = 400;
const MAX_SHOWN = 3;

interface Toast {
  readonly text: string;
  readonly detail?: string;
  readonly isFailure?: boolean;
  /** Of work that is under way. It is undefined until the work says how far it has come. */
  readonly progress?: Store<number | undefined>;
  readonly action?: { readonly label: string; readonly run: () => unknown };
}

const toasts = createStore<readonly Toast[]>([]);
const dismiss = (gone: Toast): void => toasts.set(toasts.get().filter((other) => other !== gone));

function show(made: Toast): void {
  toasts.set([...toasts.get().filter((other) => other.text !== made.text), made].slice(-MAX_SHOWN));
}

export function toast(text: string, more: Omit<Toast, "text"> = {}): void {
  const made = { text, ...more };
  show(made);
  setTimeout(() => dismiss(made), made.isFailure ? FAILURE_SHOWN_MS : SHOWN_MS);
}

/** Says what is being done for as long as it takes, unless it is over at once. */
export async function underWay<T>(text: string, work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  const made = { text, progress: createStore<number | undefined>(undefined) };
  const timer = setTimeout(show, NOTICEABLE_MS, made);
  try {
    return await work(made.progress.set);
  } finally {
    clearTimeout(timer);
    dismiss(made);
  }
}

export const lastFailure = createStore<unknown>(undefined);

export function report(error: unknown): void {
  lastFailure.set(error);
  const { advice, detail } = explain(error);
  toast(advice, { detail, isFailure: true });
}

/** Does what a person asked for, and tells them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    report(error);
  }
}

function Progress({ text, progress }: Required<Pick<Toast, "text" | "progress">>): ReactNode {
  const fraction = useSyncExternalStore(progress.subscribe, progress.get);
  const percentage = fraction?.toLocaleString(locale(), { style: "percent", roundingMode: "floor" });
  return (
    <>
      {/* A screen reader would read out each new figure. It has the bar's value. */}
      <span aria-hidden="true"> {percentage}</span>
      <progress aria-label={text} value={fraction} />
    </>
  );
}

export function Toasts(): ReactNode {
  const act = (shown: Toast): void => {
    dismiss(shown);
    attempt(() => shown.action?.run());
  };
  return (
    <div className="toasts" role="status">
      {useSyncExternalStore(toasts.subscribe, toasts.get).map((shown) => (
        <div key={shown.text} className="toast">
          {shown.isFailure && <CircleAlert className="removed" />}
          <p>
            {shown.text}
            {shown.progress && <Progress text={shown.text} progress={shown.progress} />}
            {shown.detail && <small>{shown.detail}</small>}
          </p>
          {shown.action && (
            <button type="button" className="button" onClick={() => act(shown)}>
              {shown.action.label}
            </button>
          )}
          <IconButton icon={X} label={words.dismiss} onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}

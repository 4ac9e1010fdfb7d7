// Short messages about what an action did, or why it could not.

import { X } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { IconButton } from "./icon-button.tsx";

const SHOWN_MS = 7000;

let messages: readonly string[] = [];
const changes = new EventTarget();

function set(next: readonly string[]): void {
  messages = next;
  changes.dispatchEvent(new Event("change"));
}

function subscribe(listener: () => void): () => void {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

const dismiss = (message: string): void => set(messages.filter((other) => other !== message));

export function toast(message: string): void {
  if (!messages.includes(message)) set([...messages, message]);
  setTimeout(() => dismiss(message), SHOWN_MS);
}

export function report(error: unknown): void {
  toast(error instanceof Error ? error.message : String(error));
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" role="status">
      {useSyncExternalStore(subscribe, () => messages).map((message) => (
        <div key={message} className="row">
          {message}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(message)} />
        </div>
      ))}
    </div>
  );
}

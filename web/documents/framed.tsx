// The preview by itself, for the VS Code extension's webview.

import "../tokens.css";
import "../start/start.css";
import "../parts/parts.css";
import { createRoot } from "react-dom/client";
import type { CommentChange } from "../../worker/documents/comments.ts";
import type { FromPreview, ToPreview } from "../../worker/documents/preview-messages.ts";
import { Toasts } from "../parts/toasts.tsx";
import { DocumentReview } from "./review.tsx";

declare function acquireVsCodeApi(): { postMessage(message: FromPreview): void };

const editor = acquireVsCodeApi();
const root = createRoot(document.getElementById("preview") as HTMLElement);
const answers = new Map<number | undefined, (failure: ToPreview["failure"]) => void>();

const onChange = (change: CommentChange): Promise<void> =>
  new Promise((resolve, reject) => {
    editor.postMessage({ id: answers.size, change });
    answers.set(answers.size, (failure) => (failure ? reject(failure) : resolve()));
  });

function followTheme(): void {
  document.documentElement.dataset.scheme = /light/.test(document.body.dataset.vscodeThemeKind ?? "")
    ? "light"
    : "dark";
}

addEventListener("message", ({ data: { text, id, failure } }: MessageEvent<ToPreview>) => {
  if (text === undefined) return answers.get(id)?.(failure);
  root.render(
    <>
      <DocumentReview text={text} onChange={onChange} />
      <Toasts />
    </>,
  );
});
document.body.style.background = "var(--vscode-editor-background)";
new MutationObserver(followTheme).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
followTheme();
editor.postMessage({});

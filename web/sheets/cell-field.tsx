// The field that holds the grid's focus.
// It lies unseen on the cursor, taking keys and the clipboard, until typing starts.

import { type ClipboardEvent, type KeyboardEvent, type ReactNode, type RefObject, useLayoutEffect } from "react";
import { useStore } from "../hooks.ts";
import { attempt } from "../parts/toasts.tsx";
import { copy, paste } from "./clipboard.ts";
import { handlingOf } from "./keys.ts";
import type { OpenSheet } from "./open-sheet.ts";
import { t } from "./strings.ts";
import type { Typing } from "./typing.ts";
import type { Viewport } from "./viewport.ts";

interface Props {
  readonly sheet: OpenSheet;
  readonly typing: Typing;
  readonly viewport: Viewport;
  readonly ref: RefObject<HTMLTextAreaElement | null>;
}

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;

export function onSheetKey(sheet: OpenSheet, typing: Typing, event: KeyboardEvent): void {
  const handle = handlingOf(sheet, typing, event.nativeEvent);
  if (!handle) return;
  event.preventDefault();
  attempt(handle);
}

/** After Esc, Tab leaves the grid, as it does the text editor. */
let isLeaving = false;
let isPastingValues = false;

export function CellField({ sheet, typing, viewport, ref }: Props): ReactNode {
  const draft = useStore(typing.draft);
  const { selection } = useStore(sheet.shown);
  const { width, height, ...place } = viewport.placeOf(viewport.snapshot.areaAt(draft?.cell ?? selection.cursor));
  const isTyping = draft !== undefined;
  const pointedUpTo = draft?.pointing && draft.text.length - draft.pointing.after.length;

  useLayoutEffect(() => {
    const field = ref.current as HTMLTextAreaElement;
    if (!isTyping || document.activeElement?.matches(".formula")) return;
    // A phone shows its keyboard only for a field that has just taken the focus.
    if (IS_TOUCH) field.blur();
    field.focus({ preventScroll: true });
    if (!typing.draft.get()?.isQuick) field.setSelectionRange(field.value.length, field.value.length);
  }, [isTyping, ref, typing]);
  useLayoutEffect(() => {
    if (pointedUpTo !== undefined)
      (document.activeElement as HTMLTextAreaElement).setSelectionRange?.(pointedUpTo, pointedUpTo);
  }, [pointedUpTo]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (!(isLeaving && event.key === "Tab")) onSheetKey(sheet, typing, event);
    if (event.key !== "Shift") isLeaving = event.key === "Escape" && !isTyping;
    isPastingValues = event.shiftKey;
  };
  const onClipboard = (event: ClipboardEvent): void => {
    if (isTyping) return;
    event.preventDefault();
    const text = event.clipboardData.getData("text/plain");
    attempt(() => (event.type === "paste" ? paste(sheet, text, isPastingValues) : copy(sheet, event.type === "cut")));
  };
  const lines = draft?.text.split("\n") ?? [];
  const longest = Math.max(0, ...lines.map(({ length }) => length));
  return (
    <textarea
      ref={ref}
      className={`cell-field ${isTyping ? "typing" : ""}`}
      style={{ ...place, minWidth: width, minHeight: height, width: `${longest + 3}ch` }}
      rows={Math.max(1, lines.length)}
      aria-label={t.grid}
      aria-description={t.gridHint}
      inputMode={IS_TOUCH && !isTyping ? "none" : "text"}
      enterKeyHint="done"
      autoCapitalize="none"
      spellCheck={false}
      value={draft?.text ?? ""}
      onChange={({ target }) => typing.type(target.value)}
      onKeyDown={onKeyDown}
      onCopy={onClipboard}
      onCut={onClipboard}
      onPaste={onClipboard}
    />
  );
}

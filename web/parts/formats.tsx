// Times, sizes and authors, in the person's language.

import type { ReactNode } from "react";
import type { Author } from "../../worker/ledger/change-set.ts";
import { locale } from "../language.ts";
import { words } from "./strings.ts";

export function When({ time }: { readonly time: string }): ReactNode {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const shown = date.toLocaleString(locale(), { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
  return <time dateTime={time}>{shown}</time>;
}

export function sizeOf(sizeBytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(sizeBytes, 1)) / 3));
  const number = (sizeBytes / 1000 ** power).toLocaleString(locale(), { maximumFractionDigits: 1 });
  return `${number} ${["B", "kB", "MB", "GB"][power]}`;
}

export function nameOfAuthor({ kind, name }: Author): string {
  if (kind === "outside") return words.outside;
  if (kind === "agent") return name === "assistant" ? words.assistant : name;
  return name === "You" ? words.you : name;
}

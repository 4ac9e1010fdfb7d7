// Results go to stdout; notices and failures go to stderr.

import { styleText } from "node:util";
import { BothyError } from "../../worker/errors.ts";

const MAX_LISTED = 20;

export type Style = Parameters<typeof styleText>[0];

/** Styles text only for a terminal that wants colour. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Shows control characters and text-direction overrides as escapes, so that a file cannot redraw the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\r" ? "\\r" : `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}

export function print(line = ""): void {
  process.stdout.write(`${line}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2));
}

export function notice(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** One sentence and what to do next. BOTHY_DEBUG adds the stack, for a bug report. */
export function printFailure(error: unknown, hint?: string): void {
  const message = error instanceof Error ? error.message : String(error);
  notice(`${paint("red", "bothy:", process.stderr)} ${printable(message)}`);
  if (error instanceof BothyError) notice(paint("dim", hint ?? error.hint, process.stderr));
  if (process.env.BOTHY_DEBUG) console.error(error);
}

/** For a name, in which a line break could pass for another entry of a list. */
export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

/** The first few, and a count of the rest. */
export function printPaths(paths: readonly string[]): void {
  for (const path of paths.slice(0, MAX_LISTED)) print(`  ${oneLine(path)}`);
  if (paths.length > MAX_LISTED) print(`  … and ${counted(paths.length - MAX_LISTED, "other")}`);
}

/** The same, on one line. */
export function listed(paths: readonly string[]): string {
  const more = paths.length > MAX_LISTED ? ` and ${counted(paths.length - MAX_LISTED, "other")}` : "";
  return oneLine(paths.slice(0, MAX_LISTED).join(", ")) + more;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

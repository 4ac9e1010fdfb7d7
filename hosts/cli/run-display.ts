// Shows a run as it happens. The model's words go to `answers`; its calls and their output go to stderr.

import { type Result, subjectOf } from "../../worker/agent/journal.ts";
import type { AgentOptions } from "../../worker/agent/run.ts";
import { counted, oneLine, paint, printable, type Style } from "./output.ts";
import { progressBar } from "./progress.ts";

const MAX_OUTPUT_CHARACTERS = 4000;
const MAX_SUBJECT_CHARACTERS = 400;
const INDENT = "  ";

/** After output that was shown live, only the closing remark is new. What was only read is just counted. */
function summaryOf({ text, isError, landing, isPlan, question }: Result, wasShown: boolean): string {
  const lines = text.trimEnd().split("\n");
  if (wasShown && !(isError && !landing)) return lines.at(-1) ?? "";
  return isError || landing || isPlan || question
    ? text.slice(0, MAX_OUTPUT_CHARACTERS)
    : counted(lines.length, "line");
}

export function runDisplay(answers: NodeJS.WriteStream): NonNullable<AgentOptions["onEvent"]> {
  const bar = progressBar();
  /** What the unfinished line holds, and where. */
  let open: { kind: string; stream: NodeJS.WriteStream } | undefined;
  let outputCharacters = 0;

  const endLine = (): void => {
    open?.stream.write("\n");
    open = undefined;
  };
  const show = (kind: string, text: string, style?: Style, indent = ""): void => {
    if (text === "") return;
    if (open?.kind !== kind) endLine();
    const stream = kind === "text" ? answers : process.stderr;
    const shown = (open ? "" : indent) + printable(text.replaceAll("\r\n", "\n")).replace(/\n(?!$)/g, `\n${indent}`);
    stream.write(style ? paint(style, shown, stream) : shown);
    open = text.endsWith("\n") ? undefined : { kind, stream };
  };

  return (event) => {
    if (event.type === "progress") return bar.update(event);
    bar.clear();
    if (event.type === "text") show("text", event.text);
    else if (event.type === "reasoning") show("reasoning", event.text, ["dim", "italic"]);
    else if (event.type === "retry") {
      show("retry", `${event.message} Trying again in ${Math.ceil(event.delayMs / 1000)} s.\n`, "yellow");
    } else if (event.type === "notice") show("notice", `${event.message}\n`, "yellow");
    else if (event.type === "call") {
      outputCharacters = 0;
      show("call", `● ${oneLine(event.call.name)} `, "cyan");
      show("call", `${oneLine(subjectOf(event.call)).slice(0, MAX_SUBJECT_CHARACTERS)}\n`);
    } else if (event.type === "output") {
      const room = MAX_OUTPUT_CHARACTERS - outputCharacters;
      outputCharacters += event.text.length;
      if (room >= 0) show("output", event.text.slice(0, room) + (event.text.length > room ? "…" : ""), "dim", INDENT);
    } else if (event.type === "entry") {
      const { entry } = event;
      if (entry.type === "result") {
        show("result", summaryOf(entry, outputCharacters > 0), entry.isError ? "yellow" : "dim", INDENT);
      }
      if (entry.type === "summary") show("summary", "Summed up the conversation, to make room.", "dim");
      endLine();
    }
  };
}

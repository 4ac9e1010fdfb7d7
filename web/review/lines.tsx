// The lines of a diff, with the words that differ picked out. Nothing invisible goes unmarked.

import "./diff.css";
import type { ReactNode } from "react";
import type { DiffLine } from "../../worker/workspace/preview.ts";
import { t } from "./strings.ts";

const KINDS = { " ": "same", "-": "removed", "+": "added" } as const;
/** Controls, and the marks that reorder text or hide in it. */
const INVISIBLE = /[^\P{Cc}\t]|\p{Bidi_Control}|[\u200b\ufeff]/gu;

export function visible(text: string): string {
  const mark = (character: string): string =>
    character === "\r" ? "␍" : `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
  return text.replace(INVISIBLE, mark);
}

/** For each line of a run of removals that as many additions follow, the text on the other side. */
function counterparts(lines: readonly DiffLine[]): Map<number, string> {
  const found = new Map<number, string>();
  for (const { index, 1: removed = "", 2: added = "" } of lines
    .map(({ sign }) => sign)
    .join("")
    .matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      found.set(at, lines[at + added.length]?.text ?? "").set(at + added.length, lines[at]?.text ?? "");
    }
  }
  return found;
}

function marked(text: string, other: string | undefined): ReactNode {
  if (other === undefined) return visible(text);
  const [ours = [], theirs = []] = [text, other].map((each) => each.match(/\w+|./gsu) ?? []);
  const most = Math.min(ours.length, theirs.length);
  let start = 0;
  let end = 0;
  while (start < most && ours[start] === theirs[start]) start++;
  while (end < most - start && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const piece = (from: number, to?: number): string => visible(ours.slice(from, to).join(""));
  if (`${piece(0, start)}${piece(ours.length - end)}`.trim() === "") return visible(text);
  return (
    <>
      {piece(0, start)}
      <mark>{piece(start, ours.length - end)}</mark>
      {piece(ours.length - end)}
    </>
  );
}

interface Props {
  readonly lines: readonly DiffLine[];
  /** Of the first line on each side. Left out, lines have no numbers. */
  readonly oldLine?: number;
  readonly newLine?: number;
}

export function Lines({ lines, oldLine, newLine = 1 }: Props): ReactNode {
  const others = counterparts(lines);
  let before = oldLine ?? 1;
  let after = newLine;
  const rows = lines.map(({ sign, text, omittedBytes, unterminated }, index) => {
    const key = `${before} ${after}`;
    const number = sign === "-" ? before : after;
    if (sign !== "+") before++;
    if (sign !== "-") after++;
    const remark = omittedBytes ? t.omittedBytes(omittedBytes) : unterminated && sign !== " " && t.unterminated;
    return (
      <div key={key} className={`line line-${KINDS[sign]}`} data-number={oldLine && number}>
        <span>{sign}</span>
        <code>
          {marked(text, others.get(index))}
          {remark && <span className="tag">{remark}</span>}
        </code>
      </div>
    );
  });
  return <div className="lines">{rows}</div>;
}

// What lies over the cells: the selection, charts, other people's cursors, and what they have set or propose.

import { ChartColumn, Image, Shapes } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { type Area, overlap } from "../../worker/sheets/address.ts";
import { useStore } from "../hooks.ts";
import { nameOfAuthor } from "../parts/formats.tsx";
import { words } from "../parts/strings.ts";
import { colourOf, present } from "../rooms/presence.ts";
import type { Others } from "./activity.ts";
import { copied } from "./clipboard.ts";
import type { OpenSheet } from "./open-sheet.ts";
import type { Pointer } from "./pointer.ts";
import { areasIn } from "./references.ts";
import { isOneCell } from "./selection.ts";
import { t } from "./strings.ts";
import type { Typing } from "./typing.ts";
import { boxOf } from "./viewport.ts";

const DRAWINGS = { chart: ChartColumn, picture: Image, shape: Shapes };
const REFERENCE_COLOURS = ["--name", "--number", "--keyword", "--string"];

export interface MarksProps {
  readonly sheet: OpenSheet;
  readonly typing: Typing;
  readonly pointer: Pointer;
  readonly others: Others;
}

/** `within` is what its pane shows. */
export function Marks({ sheet, typing, pointer, others, within }: MarksProps & { readonly within: Area }): ReactNode {
  const { selection, pending } = useStore(sheet.shown);
  const draft = useStore(typing.draft);
  const preview = useStore(pointer.preview);
  const source = useStore(copied);
  const { snapshot } = sheet;
  const box = (area: Area): ReturnType<typeof boxOf> => boxOf(snapshot, area);
  const over = <T extends { part: string }>(
    items: readonly T[],
    draw: (item: T, style: ReturnType<typeof box>) => ReactNode,
  ): ReactNode[] =>
    items.map((item) => {
      const cell = snapshot.cellOfPart(item.part);
      const area = cell && snapshot.areaAt(cell);
      return area && overlap(area, within) && snapshot.rows.size(area.top) > 0 && draw(item, box(area));
    });
  const locks = others.locks.filter(({ lease }) => !typing.leases.has(lease));
  return (
    <>
      {snapshot.sheet.drawings.map(({ kind, title, area }, index) => {
        const Icon = DRAWINGS[kind];
        return (
          <div key={index} className="drawing" style={box(area)}>
            <Icon />
            <b>{title || t[kind]}</b>
            {t.notDrawn}
          </div>
        );
      })}
      {over(others.recent, ({ part, author, reason }, style) => (
        <div
          key={part}
          className={`recent ${author.kind}`}
          style={style}
          title={`${nameOfAuthor(author)}: ${reason}`}
        />
      ))}
      {others.proposed.map(({ proposal, changes }) =>
        over(changes, ({ part, before, after, conflict }, { width, ...style }) => (
          <div
            key={proposal.id + part}
            className={`cell proposed ${conflict ? "clashes" : ""}`}
            style={{ ...style, minWidth: width }}
          >
            {before !== undefined && <del>{String(before)}</del>}
            {after !== undefined && <ins>{String(after)}</ins>}
          </div>
        )),
      )}
      {over([...new Map(pending.map((each) => [each.part, each])).values()], ({ part, text }, style) => (
        <div key={part} className={`cell pending ${/^[-\d.,]+$/.test(text) ? "number" : ""}`} style={style}>
          {text}
        </div>
      ))}
      {over(locks, ({ lease, holder }, style) => (
        <div key={lease} className="held" style={style}>
          <span>{nameOfAuthor(holder) === words.you ? t.otherTab : nameOfAuthor(holder)}</span>
        </div>
      ))}
      {useStore(present).map(
        ({ window, name, path, cell, isEditing }) =>
          path === sheet.path &&
          cell?.sheet === snapshot.name &&
          overlap(snapshot.areaAt(cell), within) && (
            <div
              key={window}
              className="held"
              style={
                { ...box(snapshot.areaAt(cell)), "--keyword": colourOf(name), "--surface": "white" } as CSSProperties
              }
            >
              <span>{isEditing ? t.isTyping(name) : name}</span>
            </div>
          ),
      )}
      {!isOneCell(snapshot, selection) && <div className="selected" style={box(selection.area)} />}
      <div className="cursor" style={box(snapshot.areaAt(selection.cursor))} />
      {source?.from === sheet && source.sheetId === snapshot.layout.id && source.source && (
        <div className="outlined" style={box(source.source.area)} />
      )}
      {preview && (
        <div
          className="outlined"
          style={{ ...box(preview.area), ...(preview.widthPx && { width: preview.widthPx }) }}
        />
      )}
      {areasIn(draft?.text ?? "", snapshot.name).map((area, index) => (
        <div
          key={index}
          className="referenced"
          style={{ ...box(area), color: `var(${REFERENCE_COLOURS[index % REFERENCE_COLOURS.length]})` }}
        />
      ))}
      {!draft && (
        <div className="fill-corner" style={box(selection.area)}>
          <span data-handle="fill" />
        </div>
      )}
    </>
  );
}

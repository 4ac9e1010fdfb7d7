// Reads a workbook's cell formats, and adds those that were made since.

import { getFormatFromId } from "numfmt";
import { type Style, type Styles, styleChange } from "../styles.ts";
import { MAIN_NAMESPACE, PROLOGUE } from "./package.ts";
import { attribute, element, elements, isOn, numberAttribute, replaced, withAttributes, written } from "./xml.ts";

export const BLANK_STYLES = `${PROLOGUE}<styleSheet xmlns="${MAIN_NAMESPACE}">${[
  '<fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>',
  '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>',
  '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>',
  '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>',
  '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>',
  '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>',
].join("")}</styleSheet>`;

/** These show in the reader's own order of day and month, which ISO 8601 stands in for. */
const LOCAL_DATES: Readonly<Record<number, string>> = { 14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm" };
const FIRST_OWN_FORMAT = 164;
const THEME_ORDER = "lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink".split(" ");
const BASIC_COLORS = "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF".split(" ");
const INDEXED = [
  ...BASIC_COLORS,
  ...BASIC_COLORS,
  ..."800000 008000 000080 808000 800080 008080 C0C0C0 808080".split(" "),
];
const SIDES = ["left", "right", "top", "bottom"];
const FONT_ORDER = "b i strike condense extend outline shadow u vertAlign sz color name family charset scheme".split(
  " ",
);

const listOf = (xml: string, list: string, item: string): string[] =>
  Array.from(elements(element(xml, list)?.inner, item), (each) => each.xml);

function formatsOf(xml: string): Map<number, string> {
  const formats = elements(element(xml, "numFmts")?.inner, "numFmt");
  return new Map(
    Array.from(formats, ({ attributes }) => [
      numberAttribute(attributes, "numFmtId") ?? 0,
      attribute(attributes, "formatCode") ?? "",
    ]),
  );
}

function colorOf(attributes: string | undefined, theme: readonly (string | undefined)[]): string | undefined {
  const named =
    theme[numberAttribute(attributes, "theme") ?? -1] ?? INDEXED[numberAttribute(attributes, "indexed") ?? -1];
  const hex = attribute(attributes, "rgb")?.slice(-6) ?? named;
  if (!hex || !/^[\da-f]{6}$/i.test(hex)) return undefined;
  const tint = numberAttribute(attributes, "tint") ?? 0;
  const tinted = (pair: string): string => {
    const level = Number.parseInt(pair, 16);
    return Math.round(level + tint * (tint > 0 ? 255 - level : level))
      .toString(16)
      .padStart(2, "0");
  };
  return `#${hex.replace(/../g, tinted).toUpperCase()}`;
}

export function readStyles(xml: string, themeXml: string | undefined): Style[] {
  const scheme = element(themeXml, "clrScheme")?.inner;
  const theme = THEME_ORDER.map(
    (name) => /(?:lastClr|srgbClr val)="(\w{6})"/.exec(element(scheme, name)?.inner ?? "")?.[1],
  );
  const formats = formatsOf(xml);
  const fonts = listOf(xml, "fonts", "font").map((font): Style => {
    const has = (name: string): boolean | undefined => {
      const mark = element(font, name);
      return mark && !/^(0|false|none)$/.test(attribute(mark.attributes, "val") ?? "");
    };
    const color = colorOf(element(font, "color")?.attributes, theme);
    return {
      bold: has("b"),
      italic: has("i"),
      underline: has("u"),
      strike: has("strike"),
      color: color === "#000000" ? undefined : color,
    };
  });
  const fills = listOf(xml, "fills", "fill").map((fill) => {
    const isSolid = attribute(element(fill, "patternFill")?.attributes, "patternType") === "solid";
    return isSolid ? colorOf(element(fill, "fgColor")?.attributes, theme) : undefined;
  });
  const borders = listOf(xml, "borders", "border").map((border) => {
    const drawn = SIDES.filter((side) => (attribute(element(border, side)?.attributes, "style") ?? "none") !== "none");
    return drawn.map((side) => side[0]).join("");
  });
  return Array.from(elements(element(xml, "cellXfs")?.inner, "xf"), ({ attributes, inner }): Style => {
    const id = (name: string): number => numberAttribute(attributes, `${name}Id`) ?? 0;
    const alignment = element(inner, "alignment")?.attributes;
    const format = formats.get(id("numFmt")) ?? LOCAL_DATES[id("numFmt")] ?? getFormatFromId(id("numFmt"));
    const style = {
      ...fonts[id("font")],
      format: /^general$/i.test(format) ? undefined : format,
      fill: fills[id("fill")],
      border: borders[id("border")],
      align: /^(left|center|right)/.exec(attribute(alignment, "horizontal") ?? "")?.[0],
      wrap: isOn(alignment, "wrapText"),
    };
    return Object.fromEntries(Object.entries(style).filter(([, value]) => value));
  });
}

const colorElement = (name: string, color: string): string => `<${name} rgb="FF${color.slice(1).toUpperCase()}"/>`;

function fontWith(font: string, style: Style, changed: ReadonlySet<string>): string {
  const children = new Map(Array.from(elements(element(font, "font")?.inner, "\\w+"), ({ name, xml }) => [name, xml]));
  for (const [property, name] of [
    ["bold", "b"],
    ["italic", "i"],
    ["underline", "u"],
    ["strike", "strike"],
  ] as const) {
    if (changed.has(property)) children.set(name, style[property] ? `<${name}/>` : "");
  }
  if (changed.has("color")) children.set("color", style.color ? colorElement("color", style.color) : "");
  return written("font", "", FONT_ORDER.map((name) => children.get(name) ?? "").join(""));
}

/** Each added style starts as a copy of the one that it was made from, so what Bothy does not model is kept. */
export function withAddedStyles(xml: string, styles: Styles): string {
  const lists = {
    fonts: listOf(xml, "fonts", "font"),
    fills: listOf(xml, "fills", "fill"),
    borders: listOf(xml, "borders", "border"),
  };
  const cellXfs = listOf(xml, "cellXfs", "xf");
  const formats = formatsOf(xml);
  const idIn = (list: string[], item: string): number =>
    list.includes(item) ? list.indexOf(item) : list.push(item) - 1;
  const formatId = (code: string): number => {
    const id =
      [...formats].find(([, each]) => each === code)?.[0] ?? Math.max(FIRST_OWN_FORMAT - 1, ...formats.keys()) + 1;
    formats.set(id, code);
    return id;
  };
  cellXfs[0] ??= "<xf/>";
  for (const [index, origin] of styles.origins) {
    const style = styles.at(index);
    const changed = new Set(Object.keys(styleChange(styles.at(origin), style) ?? {}));
    let { attributes = "", inner = "" } = element(cellXfs[origin], "xf") ?? {};
    const use = (kind: string, id: number, flag = kind): void => {
      attributes = withAttributes(attributes, {
        [`${kind}Id`]: id,
        [`apply${flag[0]?.toUpperCase()}${flag.slice(1)}`]: 1,
      });
    };
    if (changed.has("format")) use("numFmt", style.format ? formatId(style.format) : 0, "numberFormat");
    if (["bold", "italic", "underline", "strike", "color"].some((property) => changed.has(property))) {
      use(
        "font",
        idIn(lists.fonts, fontWith(lists.fonts[numberAttribute(attributes, "fontId") ?? 0] ?? "", style, changed)),
      );
    }
    if (changed.has("fill")) {
      const solid =
        style.fill &&
        `<fill><patternFill patternType="solid">${colorElement("fgColor", style.fill)}</patternFill></fill>`;
      use("fill", solid ? idIn(lists.fills, solid) : 0);
    }
    if (changed.has("border")) {
      const sides = SIDES.map((side) => written(side, style.border?.includes(side.charAt(0)) ? ' style="thin"' : ""));
      use("border", idIn(lists.borders, written("border", "", `${sides.join("")}<diagonal/>`)));
    }
    if (changed.has("align") || changed.has("wrap")) {
      const alignment = withAttributes(element(inner, "alignment")?.attributes ?? "", {
        ...(changed.has("align") && { horizontal: style.align }),
        wrapText: style.wrap ? 1 : undefined,
      });
      inner = written("alignment", alignment) + replaced(inner, "alignment", () => "");
      attributes = withAttributes(attributes, { applyAlignment: 1 });
    }
    cellXfs[index] = written("xf", attributes, inner);
  }
  const numFmts = Array.from(formats, ([numFmtId, formatCode]) =>
    written("numFmt", withAttributes("", { numFmtId, formatCode })),
  );
  let text = numFmts.length > 0 && !element(xml, "numFmts") ? xml.replace("<fonts", "<numFmts/><fonts") : xml;
  for (const [list, items] of Object.entries({ ...lists, cellXfs, numFmts })) {
    text = replaced(text, list, ({ name, attributes }) => {
      return name === list
        ? written(name, withAttributes(attributes, { count: items.length }), items.join(""))
        : undefined;
    });
  }
  return text;
}

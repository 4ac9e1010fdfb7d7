// Debian's control format: paragraphs of `Field: value` lines, as in indexes, packages and apt's sources.

/** Field names are in lower case. A value keeps its continuation lines. */
export type Fields = ReadonlyMap<string, string>;

export function paragraphs(text: string): string[] {
  return text.split(/\n(?:[ \t\r]*\n)+/).filter((paragraph) => paragraph.trim() !== "");
}

export function parseFields(paragraph: string): Fields {
  const matches = paragraph.matchAll(/^([^\s:#]+):(.*(?:\n[ \t].*)*)/gm);
  return new Map(Array.from(matches, ([, name = "", value = ""]) => [name.toLowerCase(), value.trim()]));
}

// Reads and changes XML as text, which leaves all that is not asked about exactly as it was.

const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const NAMES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
/** What XML cannot hold is written `_x000D_`, and so is the first underscore of text that looks like that. */
const UNWRITABLE = /[^\t\n -\ufffd]|_(?=x[\da-f]{4}_)/gi;
const ATTRIBUTES = `(?:\\s+[\\w:.-]+\\s*=\\s*(?:"[^"]*"|'[^']*'))*\\s*`;

/** They are kept by name, since a million cells may ask for one. */
function patternsOf(source: (name: string) => string, flags: string): (name: string) => RegExp {
  const patterns = new Map<string, RegExp>();
  return (name) => {
    if (!patterns.has(name)) patterns.set(name, new RegExp(source(name), flags));
    return patterns.get(name) as RegExp;
  };
}

export function decoded(text: string): string {
  if (!/[&_\r]/.test(text)) return text;
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/&(#x?)?(\w+);/g, (whole, mark: string | undefined, name: string) => {
      return mark ? String.fromCodePoint(Number.parseInt(name, mark === "#" ? 10 : 16)) : (ENTITIES[name] ?? whole);
    })
    .replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

export function encoded(text: string): string {
  return text
    .replace(UNWRITABLE, (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`)
    .replace(/[&<>"]/g, (character) => NAMES[character] as string);
}

const attributePattern = patternsOf((name) => `\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)')`, "");

export function attribute(attributes: string | undefined, name: string): string | undefined {
  const match = attributes ? attributePattern(name).exec(attributes) : null;
  return match ? decoded(match[1] ?? match[2] ?? "") : undefined;
}

export function numberAttribute(attributes: string | undefined, name: string): number | undefined {
  const text = attribute(attributes, name);
  return text === undefined ? undefined : Number(text);
}

export function isOn(attributes: string | undefined, name: string): boolean {
  return /^(1|true)$/.test(attribute(attributes, name) ?? "");
}

/** Undefined takes an attribute away. */
export function withAttributes(
  attributes: string,
  changes: Readonly<Record<string, string | number | undefined>>,
): string {
  let text = attributes.trimEnd();
  for (const [name, value] of Object.entries(changes)) {
    const written = value === undefined ? "" : ` ${name}="${encoded(String(value)).replaceAll("\n", "&#10;")}"`;
    const existing = attributePattern(name);
    text = existing.test(text) ? text.replace(existing, () => written) : text + written;
  }
  return text;
}

export interface Element {
  readonly xml: string;
  /** With its prefix. */
  readonly name: string;
  /** With the space before each. */
  readonly attributes: string;
  readonly inner: string;
}

/** `name` may be a pattern, and takes any prefix. No such element may lie inside another of its name. */
const elementSource = (name: string): string => `<((?:\\w+:)?(?:${name}))(${ATTRIBUTES})(?:/>|>(.*?)</\\1\\s*>)`;
const elementPattern = patternsOf(elementSource, "gs");
const firstElementPattern = patternsOf(elementSource, "s");

export function* elements(text: string | undefined, wanted: string): Generator<Element, undefined> {
  for (const [xml, name = "", attributes = "", inner = ""] of text?.matchAll(elementPattern(wanted)) ?? []) {
    yield { xml, name, attributes, inner };
  }
}

export function element(text: string | undefined, wanted: string): Element | undefined {
  const match = text ? firstElementPattern(wanted).exec(text) : null;
  if (!match) return undefined;
  const [xml, name = "", attributes = "", inner = ""] = match;
  return { xml, name, attributes, inner };
}

export function written(name: string, attributes: string, inner = ""): string {
  return inner === "" ? `<${name}${attributes}/>` : `<${name}${attributes}>${inner}</${name}>`;
}

/** `change` gives the element's new text, or undefined to leave it. */
export function replaced(text: string, wanted: string, change: (element: Element) => string | undefined): string {
  return text.replace(
    elementPattern(wanted),
    (xml, name, attributes, inner = "") => change({ xml, name, attributes, inner }) ?? xml,
  );
}

export function replacedAttributes(
  text: string,
  wanted: string,
  changes: Parameters<typeof withAttributes>[1],
): string {
  return replaced(text, wanted, ({ name, attributes, inner }) =>
    written(name, withAttributes(attributes, changes), inner),
  );
}

/** Adds to the end of an element's children. */
export function appended(text: string, wanted: string, children: string): string {
  return replaced(text, wanted, ({ name, attributes, inner }) => written(name, attributes, inner + children));
}

/** The text of a string item, without its runs' formatting or its pronunciation. */
export function textOf(item: string): string {
  const plain = /^<t(?: [^>]*)?>([^<]*)<\/t>$/.exec(item)?.[1];
  return decoded(
    plain ??
      Array.from(
        elements(
          replaced(item, "rPh", () => ""),
          "t",
        ),
        ({ inner }) => inner,
      ).join(""),
  );
}

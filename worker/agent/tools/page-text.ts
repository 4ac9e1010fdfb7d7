// The words and links of an HTML page. Every pattern here takes linear time, whatever the page holds.

const UNSEEN = /<!--[\s\S]*?(?:-->|$)|<(script|style|svg|template|noscript)\b[\s\S]*?(?:<\/\1>|$)/gi;
const TAG = /<(\/?)([a-z!][a-z\d]*)(?![a-z\d])([^<>]*)>/gi;
const BLOCK = /^(?:p|div|br|hr|h\d|li|dt|dd|tr|pre|title|section|article|blockquote)$/;
const ENTITIES: Readonly<Record<string, string>> = {
  ...{ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'", nbsp: " " },
  ...{ ndash: "–", mdash: "—", hellip: "…", lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”" },
};
const MAX_CODE_POINT = 0x10ffff;

function unescaped(text: string): string {
  return text.replace(/&(?:#(\d+|x[\da-f]+)|([a-z]+));/gi, (whole, number?: string, name = "") => {
    if (number) return String.fromCodePoint(Math.min(Number(`0${number}`), MAX_CODE_POINT));
    return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] as string) : whole;
  });
}

export function textOfPage(html: string, base: URL): string {
  let link: string | undefined;
  const text = html.replace(UNSEEN, "").replace(TAG, (_, closes: string, tag: string, attributes: string) => {
    const name = tag.toLowerCase();
    if (BLOCK.test(name)) return "\n";
    if (name === "td" || name === "th") return " ";
    if (name !== "a") return "";
    if (closes) return link ? ` (${link})` : "";
    const href = /\bhref=["']?([^"'\s#]+)/i.exec(attributes)?.[1];
    link = href && URL.canParse(href, base) ? new URL(href, base).href : undefined;
    return "";
  });
  const lines = unescaped(text).split("\n");
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n");
}

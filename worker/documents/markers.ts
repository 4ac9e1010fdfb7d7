// How a review comment is spelled in a Markdown file: `<!-- REVIEW(@author): body -->`, on a line of its own.

export interface Comment {
  /** From 1. One that was written by hand may run over several. */
  readonly line: number;
  readonly lastLine: number;
  readonly author: string;
  readonly body: string;
}

const MAX_MARKER_LINES = 200;
const MARKER = /^\s*<!--\s*REVIEW\(@([^)\n]*)\):((?:(?!-->)[\s\S])*)-->\s*$/;

/** As numeric character references. An ampersand needs one only where it could be taken for the start of one. */
const escaped = (text: string, special: RegExp): string => text.replace(special, (sign) => `&#${sign.charCodeAt(0)};`);
const unescaped = (text: string): string =>
  text.replace(/&#(10|38|41|62);/g, (_, code) => String.fromCharCode(Number(code)));

export function markerOf(author: string, body: string): string {
  const name = escaped(author.replace(/\s+/g, " "), /[)>]|&(?=#)/g);
  return `<!-- REVIEW(@${name}): ${escaped(body.trim().replace(/\r\n?/g, "\n"), /\n|(?<=--!?)>|&(?=#)/g)} -->`;
}

export function markersIn(lines: readonly string[], isCode: (line: number) => boolean): Comment[] {
  const comments: Comment[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (!/^\s*<!--\s*REVIEW\(/.test(lines[at] as string) || isCode(at + 1)) continue;
    const length = lines.slice(at, at + MAX_MARKER_LINES).findIndex((line) => line.includes("-->")) + 1;
    const [, author, body = ""] = MARKER.exec(lines.slice(at, at + length).join("\n")) ?? [];
    if (author === undefined) continue;
    comments.push({
      line: at + 1,
      lastLine: at + length,
      author: unescaped(author),
      body: unescaped(body.replace(/\s*\n\s*/g, " ").trim()),
    });
    at += length - 1;
  }
  return comments;
}

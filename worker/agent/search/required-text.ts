// Finds text that every match of a pattern must hold, so that most files are ruled out as bytes, without decoding.

/** An escape, a class, a count in braces, or one character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|./gsu;
const ITSELF = /^(?:\\[^\p{L}\p{N}]|[^\\^$.*+?()[\]{}|\ufffd])$/u;
/** These escapes go on past their second character. */
const LONG_ESCAPE = /\\[cukx\d]/;

/**
 * The longest such text outside any group.
 * Empty when there is none, or when the pattern is not plain enough to tell.
 */
export function requiredText({ source, ignoreCase }: RegExp): string {
  if (ignoreCase || LONG_ESCAPE.test(source) || !source.isWellFormed()) return "";
  const tokens = source.match(TOKEN) ?? [];
  let longest = "";
  let stretch = "";
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (token === "|" && depth === 0) return "";
    depth += Number(token === "(") - Number(token === ")");
    const isCertain = depth === 0 && ITSELF.test(token) && !/^[*?{]/.test(tokens[index + 1] ?? "");
    stretch = isCertain ? stretch + token.replace(/^\\/, "") : "";
    if (stretch.length > longest.length) longest = stretch;
  }
  return longest;
}

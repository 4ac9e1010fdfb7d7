// Cuts Markdown where one block cannot affect the next, so that a text which grows is parsed again only at its end.

const FENCE = /^\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$))/;
/** Blank lines inside a list or an indented block do not end it. */
const GOES_ON = /^(\s|[-*+] |\d+[.)] )/;
/** These reach across the whole text. */
const DEFINITION = /^ {0,3}\[[^\]]+\]:/m;
const CODE_OR_MATHS =
  /(`+)[\s\S]*?\1|\$\$[\s\S]*?\$\$|\\\(([\s\S]+?)\\\)|\\\[([\s\S]+?)\\\]|(?<![\\$\w])\$(?![\s$])([^$\n]*[^\s\\$])\$(?![\d$])/g;

/**
 * Models write maths between `\(` and `\)`, or single dollars, as often as between double ones. As in Pandoc, single
 * dollars must hug their content and have no digit after them, so that "$5 and $10" stays money.
 */
function withMaths(prose: string): string {
  return prose.replace(CODE_OR_MATHS, (whole, _ticks, round?: string, square?: string, dollars?: string) => {
    const maths = round ?? square ?? dollars;
    return maths === undefined ? whole : `$$${maths}$$`;
  });
}

export function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  const mayCut = !DEFINITION.test(text);
  let block = "";
  let prose = "";
  let fence: string | undefined;
  let followsBlank = false;
  const endProse = (): void => {
    block += withMaths(prose);
    prose = "";
  };
  for (const line of text.split(/(?<=\n)/)) {
    if (fence) {
      block += line;
      if (line.trim().startsWith(fence) && /^(.)\1*$/.test(line.trim())) fence = undefined;
      continue;
    }
    if (mayCut && followsBlank && !GOES_ON.test(line)) {
      endProse();
      blocks.push(block);
      block = "";
    }
    followsBlank = line.trim() === "";
    fence = FENCE.exec(line)?.[1];
    if (fence) {
      endProse();
      block += line;
    } else prose += line;
  }
  endProse();
  return [...blocks, block];
}

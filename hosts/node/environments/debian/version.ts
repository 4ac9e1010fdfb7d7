// Orders Debian versions, by section 5.6.12 of Debian's policy.

/** A tilde comes before the end of a string, the end before letters, and letters before all else. */
function weight(character: string | undefined): number {
  if (character === undefined) return 0;
  if (character === "~") return -1;
  return character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
}

function comparePart(left: string, right: string): number {
  const [ours = [], theirs = []] = [left, right].map((part) => [...part.matchAll(/(\D*)(\d*)/g)]);
  for (let run = 0; run < Math.max(ours.length, theirs.length); run++) {
    const [, ourText = "", ourDigits = ""] = ours[run] ?? [];
    const [, theirText = "", theirDigits = ""] = theirs[run] ?? [];
    for (let at = 0; at < Math.max(ourText.length, theirText.length); at++) {
      const difference = weight(ourText[at]) - weight(theirText[at]);
      if (difference !== 0) return difference;
    }
    const difference = Number(BigInt(ourDigits) - BigInt(theirDigits));
    if (difference !== 0) return difference;
  }
  return 0;
}

function split(version: string): [epoch: string, upstream: string, revision: string] {
  const [, epoch = "", upstream = "", revision = ""] = version.match(/^(?:(\d+):)?(.*?)(?:-([^-]*))?$/) ?? [];
  return [epoch, upstream, revision];
}

/** Negative when `left` is older. */
export function compareVersions(left: string, right: string): number {
  const ours = split(left);
  const theirs = split(right);
  return comparePart(ours[0], theirs[0]) || comparePart(ours[1], theirs[1]) || comparePart(ours[2], theirs[2]);
}

// Why and where a text was refused. The engine words each fault, in this order.

export const enum Fault {
  None,
  Unexpected,
  Ended,
  TrailingText,
  BadUtf8,
  BadEscape,
  LoneSurrogate,
  ControlCharacter,
  BadNumber,
  HugeNumber,
  DuplicateKey,
  TooDeep,
  TooManyNodes,
}

export let fault = Fault.None;
export let faultAt: usize = 0;

/** Returns 0, which the scanning functions use for failure in place of a position. */
export function refuse(why: Fault, at: usize): usize {
  fault = why;
  faultAt = at;
  return 0;
}

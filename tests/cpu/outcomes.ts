// Compares final records, leaving out what the manuals do not define.

import { AT, FLAG, STATUS_FLAGS } from "./machine-state.ts";
import type { FormTrial } from "./trials.ts";

const { CF, PF, ZF, SF, DF, OF } = FLAG;
const FLAGS_OF_CONDITIONS = [OF, CF, ZF, CF | ZF, SF, PF, SF | OF, ZF | SF | OF];
const ID_FLAG = 1 << 21;
const MXCSR_CONTROL = 0xffc0;
/** Invalid, zero-divide and overflow: the ones that the sandbox records, for arithmetic and conversions. */
const MXCSR_EXCEPTIONS = 0x0d;
/** Both makers promise their reciprocal estimates to 1.5 parts in 4096. */
const ESTIMATE_TOLERANCE = 1.5 * 2 ** -12;
/** And x87 transcendentals to 1.5 units in the last place, in any rounding mode. */
const X87_TOLERANCE_UNITS = 2n;

export function definedPart(record: Buffer, { form, operands }: FormTrial) {
  const state = Buffer.from(record);
  const undefinedFlags = form.undefinedFlags ?? 0;
  state.writeUInt32LE(state.readUInt32LE(AT.flags) & (STATUS_FLAGS | DF | ID_FLAG) & ~undefinedFlags, AT.flags);
  state.fill(0, AT.code, AT.code + 8);
  FLAGS_OF_CONDITIONS.forEach((flags, pair) => {
    if (flags & undefinedFlags) state.writeUInt16LE(0, AT.conditions + pair * 2);
  });
  state.writeUInt16LE(state.readUInt16LE(AT.x87Status) & (form.x87Status ?? 0xffff), AT.x87Status);
  state.fill(0, AT.x87Valid + 1, AT.mxcsr);
  state.writeBigUInt64LE(
    BigInt(state.readUInt32LE(AT.mxcsr) & (MXCSR_CONTROL | (form.raises ? MXCSR_EXCEPTIONS : 0))),
    AT.mxcsr,
  );
  const top = (record.readUInt16LE(AT.x87Status) >> 11) & 7;
  for (let index = 0; index < 8; index++) {
    const isEmpty = !((state.readUInt8(AT.x87Valid) >> ((top + index) & 7)) & 1);
    state.fill(0, AT.x87Stack + index * 16 + (isEmpty ? 0 : 10), AT.x87Stack + index * 16 + 16);
  }
  const target = AT.vectors + operands.reg * 16;
  for (let at = target; form.floatLanes && at < target + 16; at += form.floatLanes) {
    const value = form.floatLanes === 4 ? state.readFloatLE(at) : state.readDoubleLE(at);
    if (Number.isNaN(value)) state.fill(0xff, at, at + form.floatLanes);
  }
  form.blur?.(state, operands);
  return state;
}

/** Consecutive extended numbers of one sign have consecutive ranks. */
function rankOf(state: Buffer, at: number) {
  return (BigInt(state.readUInt16LE(at + 8)) << 63n) + BigInt.asUintN(63, state.readBigUInt64LE(at));
}

/** Gives `actual` the expected values wherever it is within tolerance of them. */
function forgive(expected: Buffer, actual: Buffer) {
  for (let at = AT.x87Stack; at < AT.vectors; at += 16) {
    const apart = rankOf(expected, at) - rankOf(actual, at);
    if (apart <= X87_TOLERANCE_UNITS && apart >= -X87_TOLERANCE_UNITS) expected.copy(actual, at, at, at + 16);
  }
  for (let at = AT.vectors; at < AT.vectors + 256; at += 4) {
    const [wanted, got] = [expected.readFloatLE(at), actual.readFloatLE(at)];
    // An estimate near the smallest normal number may fall on either side of it, and so become zero.
    if (Math.abs(wanted - got) <= Math.abs(got) * ESTIMATE_TOLERANCE + 2 ** -125) expected.copy(actual, at, at, at + 4);
  }
}

/** A report of how two defined parts differ, if they do. */
export function difference(trial: FormTrial, start: Buffer, expected: Buffer, actual: Buffer) {
  if (trial.form.approximate) forgive(expected, actual);
  if (expected.equals(actual)) return undefined;
  const word = (state: Buffer, at: number) => state.readBigUInt64LE(at).toString(16).padStart(16, "0");
  const lines = [`${trial.form.name} (${Buffer.from(trial.code).toString("hex")})`];
  for (let at = 0; at < expected.length; at += 8) {
    if (word(expected, at) === word(actual, at)) continue;
    const [field, from] = Object.entries(AT).findLast(([, offset]) => offset <= at) ?? ["", 0];
    lines.push(
      `  ${field}+${at - from}: was ${word(start, at)}, hardware ${word(expected, at)}, sandbox ${word(actual, at)}`,
    );
  }
  if (trial.form.x87Status) {
    const operand = (at: number) => `${word(start, at + 8).slice(12)}:${word(start, at)}`;
    lines.push(
      `  st0 ${operand(AT.x87Stack)}, st1 ${operand(AT.x87Stack + 16)}, memory ${operand(trial.operands.operandAt)}`,
    );
  }
  return lines.join("\n");
}

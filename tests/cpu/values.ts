// Starting records full of the values at which instructions go wrong.

import type { Random } from "../support/random.ts";
import { AT, le, MEMORY, MEMORY_BYTES, RSP, STATE_BYTES, STATUS_FLAGS, setRegister } from "./machine-state.ts";

export type Values = "integers" | "singles" | "doubles" | "text" | "extended" | "moderate";

const randomBits = (random: Random) => (BigInt(random.word()) << 32n) | BigInt(random.word());

export function integer(random: Random) {
  const bits = BigInt(random.pick([8, 16, 32, 64]));
  const edge = random.pick([0n, 1n << (bits - 1n)]) + BigInt(random.below(5) - 2);
  const low = random.pick([edge, edge, BigInt(random.below(70)), randomBits(random), randomBits(random)]);
  const above = random.pick([0n, 0n, -1n, randomBits(random)]);
  return BigInt.asUintN(64, (above << bits) | BigInt.asUintN(Number(bits), low));
}

function float(random: Random, range: number) {
  const sign = random.chance(0.5) ? -1 : 1;
  const special = [
    0,
    1,
    0.5,
    2.5,
    Number.POSITIVE_INFINITY,
    Number.NaN,
    2 ** 31,
    2 ** 31 - 0.5,
    2 ** 63,
    2 ** -range / 64,
  ];
  const fraction = 1 + Number(randomBits(random)) / 2 ** 64;
  const exponent = random.pick([random.below(8), random.below(70) - 20, random.below(2 * range) - range]);
  return sign * (random.chance(0.3) ? random.pick(special) : fraction * 2 ** exponent);
}

/** Moderate ones are finite, and near 1. */
function extended(random: Random, moderate: boolean) {
  const top = 1n << 63n;
  const sign = random.chance(0.5) ? 0x8000 : 0;
  const nearlyFull = BigInt(-random.below(4000));
  const bits = random.pick([randomBits(random), randomBits(random), randomBits(random) << 56n, nearlyFull, -1n, 0n]);
  const near = 16383 + random.below(12) - 8;
  const anywhere = [
    16383 + random.below(70),
    16383 - 1022 - random.below(60),
    16383 + 127,
    1 + random.below(60),
    32766,
  ];
  const special: [bigint, number][] = [
    [0n, 0],
    [top, 32767],
    [bits | top | 1n, 32767],
    [BigInt.asUintN(63, bits) >> BigInt(random.below(60)), 0],
  ];
  const [significand, exponent] =
    !moderate && random.chance(0.25)
      ? random.pick(special)
      : [bits | top, moderate || random.chance(0.6) ? near : random.pick(anywhere)];
  return [...le(significand, 8), ...le(exponent | sign, 8)];
}

function fill(random: Random, values: Values, area: Buffer) {
  for (let at = 0; at < area.length; at += 8) {
    if (values === "singles") for (const lane of [0, 4]) area.writeFloatLE(float(random, 127), at + lane);
    else if (values === "doubles") area.writeDoubleLE(float(random, 1023), at);
    else if (values === "text") for (let byte = 0; byte < 8; byte++) area[at + byte] = textByte(random);
    else area.writeBigUInt64LE(integer(random), at);
  }
}

const textByte = (random: Random) => (random.chance(0.06) ? 0 : random.pick([0, 97, 97, 97, 97, 97, 98, 98, 99, 200]));

/** The memory operand is at `operandAt` in the record, so that its lanes are whole values. */
export function startingState(random: Random, values: Values, operandAt: number, usesX87: boolean) {
  const state = Buffer.alloc(STATE_BYTES);
  fill(random, "integers", state.subarray(0, AT.flags));
  setRegister(state, RSP, MEMORY + 64);
  state.writeUInt32LE(random.word() & STATUS_FLAGS, AT.flags);
  fill(random, values, state.subarray(AT.vectors, AT.vectors + 256));
  fill(random, values, state.subarray(AT.memory, AT.memory + MEMORY_BYTES));
  fill(random, values, state.subarray(operandAt, operandAt + 16));
  if (values === "extended") state.set(extended(random, false), operandAt);
  state.writeUInt32LE(0x1f80, AT.mxcsr);

  // The usual mode has arithmetic of its own.
  const isUsual = !usesX87 || random.chance(0.4);
  const control = isUsual ? 0x300 : (random.below(4) << 10) | (random.pick([3, 3, 3, 2, 0]) << 8);
  const top = usesX87 ? random.below(8) : 0;
  const filled = 0xff >> (usesX87 && values !== "moderate" && random.chance(0.05) ? random.below(9) : 1);
  state.writeUInt16LE(control | 0x7f, AT.fxsave);
  state.writeUInt16LE(top << 11, AT.x87Status);
  state[AT.x87Valid] = usesX87 ? (filled << top) | (filled >> (8 - top)) : 0;
  for (let index = 0; index < 8; index++) {
    const at = AT.x87Stack + index * 16;
    if (usesX87) state.set(extended(random, values === "moderate"), at);
    else fill(random, values, state.subarray(at, at + 8));
  }
  return state;
}

// Makes trials of a form: encodings with random registers and addressing, each with several starting records.

import { type Random, seeded } from "../support/random.ts";
import type { Form, Operands } from "./forms.ts";
import { AT, FLAG, le, RSP, setRegister, WORK } from "./machine-state.ts";
import { absolute, FORGET_PAGES, type Trial } from "./program.ts";
import { integer, startingState } from "./values.ts";

export interface FormTrial extends Trial {
  readonly form: Form;
  readonly operands: Operands;
}

const STARTS = 8;
const ENCODINGS = 3;
const LEGACY_PREFIXES = [0x66, 0x67, 0x2e, 0xf0, 0xf2, 0xf3];
/** Registers that no instruction uses implicitly, which can therefore hold an address. */
const ADDRESS_REGISTERS = [3, 5, 8, 9, 10, 11, 12, 13, 14, 15];
/** In a chain, these two keep pointing at the memory operands. */
const [CHAIN_BASE, CHAIN_INDEX] = [15, 14];
const CHAIN_ORIGIN = WORK + AT.memory + 144;

interface Addressing {
  /** ModRM without its middle field, and what follows it. */
  readonly bytes: number[];
  readonly rex: number;
  point(state: Buffer): void;
}

function addressing(random: Random, address: number, reg: number, chained: boolean): Addressing {
  const choices = ADDRESS_REGISTERS.filter((candidate) => candidate !== reg);
  const base = chained ? CHAIN_BASE : random.pick(choices);
  const index = chained ? CHAIN_INDEX : random.pick(choices.filter((candidate) => candidate !== base));
  const [scale, indexValue] = [random.below(4), chained ? 2 : random.below(200) - 100];
  const indexed = random.chance(0.4);
  if (!indexed && random.chance(0.15)) return { bytes: absolute(0, address), rex: 0, point: () => {} };

  const reach = address - (indexed ? indexValue << scale : 0);
  const displacement = chained
    ? reach - CHAIN_ORIGIN
    : random.pick([0, random.below(256) - 128, random.below(9000) - 4500]);
  const mode = displacement === 0 && (base & 7) !== 5 ? 0 : displacement >= -128 && displacement < 128 ? 1 : 2;
  const sib = indexed || (base & 7) === 4 ? [(scale << 6) | ((indexed ? index & 7 : 4) << 3) | (base & 7)] : [];
  return {
    bytes: [(mode << 6) | (sib.length ? 4 : base & 7), ...sib, ...le(displacement, [0, 1, 4][mode] ?? 0)],
    rex: (base >> 3) | (indexed ? (index >> 3) << 1 : 0),
    point: (state) => {
      setRegister(state, base, reach - displacement);
      if (indexed) setRegister(state, index, indexValue);
    },
  };
}

function encode(random: Random, form: Form, sizeBytes: number, inMemory: boolean, chained = false) {
  const tokens = form.encoding.split(" ");
  const bytes = tokens.filter((token) => /^[0-9a-f]{2}$/.test(token)).map((token) => parseInt(token, 16));
  const prefixes = bytes.splice(
    0,
    bytes.findIndex((byte) => !LEGACY_PREFIXES.includes(byte)),
  );
  const field = tokens.find((token) => /^[/+]/.test(token));
  const limit = random.chance(0.5) || form.x87Status ? 8 : chained ? CHAIN_INDEX : 16;
  const reg = field?.endsWith("r") ? random.below(limit) : Number(field?.[1] ?? 0);
  const rm = inMemory ? undefined : random.chance(0.1) ? reg : random.below(limit);
  const operandAt = AT.memory + (form.aligned ? 128 + 16 * random.below(4) : 136 + random.below(40));
  const memory = inMemory ? addressing(random, WORK + operandAt, reg, chained) : undefined;

  let rex = sizeBytes === 8 ? 8 : 0;
  if (field === "+r") {
    bytes.push((bytes.pop() ?? 0) + (reg & 7));
    rex |= reg >> 3;
  } else if (field) {
    const [modrm = 0, ...rest] = memory?.bytes ?? [0xc0 | ((rm ?? 0) & 7)];
    bytes.push(modrm | ((reg & 7) << 3), ...rest);
    rex |= ((reg >> 3) << 2) | (memory?.rex ?? (rm ?? 0) >> 3);
  }
  const immediateBytes = { ib: 1, iw: 2, iz: Math.min(sizeBytes, 4), iv: sizeBytes }[tokens.at(-1) ?? ""] ?? 0;
  const immediate = form.immediate?.(random, sizeBytes) ?? (immediateBytes === 1 ? random.word() : integer(random));
  const hasRex = rex !== 0 || (sizeBytes === 1 && random.chance(0.3));
  return {
    code: [
      ...(sizeBytes === 2 ? [0x66] : []),
      ...prefixes,
      ...(hasRex ? [0x40 | rex] : []),
      ...bytes,
      ...le(immediate, immediateBytes),
    ],
    operands: { sizeBytes, reg, rm, operandAt },
    point: memory?.point,
  };
}

function placesOf(form: Form) {
  if (!form.encoding.includes("/") || form.only === "register") return [false];
  return form.only === "memory" ? [true] : [false, true];
}

export function trialsOf(form: Form, seed: number): FormTrial[] {
  const random = seeded(seed);
  const shapes = (form.sizes ?? [4]).flatMap((size) => placesOf(form).map((inMemory) => ({ size, inMemory })));
  // Floats have few forms and many special cases.
  const count = form.x87Status || form.raises ? STARTS * 8 : STARTS;
  return shapes.flatMap(({ size, inMemory }) =>
    Array.from({ length: shapes.length > 4 ? 1 : ENCODINGS }, () => {
      const { code, operands, point } = encode(random, form, size, inMemory);
      const starts = Array.from({ length: count }, () => {
        const state = startingState(
          random,
          form.values ?? "integers",
          operands.operandAt,
          form.x87Status !== undefined,
        );
        form.prepare?.(state, random, operands);
        point?.(state);
        return state;
      });
      return { form, operands, code, starts };
    }),
  );
}

function chainStart(random: Random, turns: number) {
  const state = startingState(random, "integers", AT.memory, false);
  state.writeUInt32LE(turns, AT.turns);
  setRegister(state, CHAIN_BASE, CHAIN_ORIGIN);
  setRegister(state, CHAIN_INDEX, 2);
  setRegister(state, RSP, integer(random));
  return state;
}

/** The form's access misses the TLB, between a comparison whose flags it may need and one that replaces them. */
export function restartsOf(form: Form, seed: number): FormTrial[] {
  const random = seeded(seed);
  const before = [0x4d, 0x39, 0xc8];
  const after = [0x4d, 0x39, 0xe2];
  return (placesOf(form).includes(true) ? (form.sizes ?? [4]) : []).map((size) => {
    const { code, operands } = encode(random, form, size, true, true);
    const starts = Array.from({ length: STARTS }, () => chainStart(random, 0));
    return { form, operands, code: [...FORGET_PAGES, ...before, ...code, ...after], starts };
  });
}

/** A loop over random instructions, some of them skipped by branches: what the translator optimises across. */
export function chainOf(forms: readonly Form[], seed: number): FormTrial {
  const random = seeded(seed);
  const instruction = () => {
    const form = random.pick(forms);
    return encode(random, form, random.pick(form.sizes ?? [4]), random.pick(placesOf(form)), true).code;
  };
  const stretch = (depth: number): number[] =>
    Array.from({ length: 1 + random.below(5) }, () => {
      if (depth === 0 || random.chance(0.7)) return instruction();
      const skipped = stretch(depth - 1);
      return [0x0f, 0x80 + random.below(16), ...le(skipped.length, 4), ...skipped];
    }).flat();
  // `dec` leaves the carry to the next turn; `sub` does not.
  const count = random.chance(0.5)
    ? [0xff, ...absolute(1, WORK + AT.turns)]
    : [0x83, ...absolute(5, WORK + AT.turns), 1];
  const body = [...stretch(2), ...stretch(2), ...stretch(2), ...count];
  const starts = [1, 2, 700, 700].map((turns) => chainStart(random, turns));
  return {
    form: { name: "chain", encoding: "", undefinedFlags: FLAG.AF },
    operands: { sizeBytes: 8, reg: 0, rm: 0, operandAt: AT.memory },
    code: [...body, 0x0f, 0x85, ...le(-body.length - 6, 4)],
    starts,
  };
}

// Every form of the general-purpose instructions.

import { type Details, type Form, forms, hex } from "./forms.ts";
import {
  AT,
  FLAG,
  MEMORY,
  RAX,
  RBP,
  RBX,
  RCX,
  RDI,
  RDX,
  RSI,
  register,
  STATUS_FLAGS,
  setRegister,
} from "./machine-state.ts";

const { CF, PF, AF, ZF, SF, DF, OF } = FLAG;
const sizes = [2, 4, 8];
const stack = { sizes: [2, 4] };

/** The byte form at each opcode, and the wider forms at the next. */
function sized(list: string, details: Details = {}): Form[] {
  return forms(list, details).flatMap((form) => {
    const wider = form.encoding.replace(
      /^((?:f[023] )?(?:0f )?)(\w\w)/,
      (_, lead, opcode) => lead + hex(parseInt(opcode, 16) + 1),
    );
    return [
      { ...form, sizes: [1] },
      { ...form, encoding: wider, sizes },
    ];
  });
}

const arithmetic = ["add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"].flatMap((name, index) => {
  const details = { undefinedFlags: [1, 4, 6].includes(index) ? AF : 0, chains: true };
  const [toRm, toReg, toAccumulator] = [0, 2, 4].map((step) => hex(index * 8 + step));
  return [
    ...sized(`${name} ${toRm} /r, ${name} ${toReg} /r, ${name} ${toAccumulator} iz, ${name} 80 /${index} iz`, details),
    ...forms(`${name} 83 /${index} ib`, { ...details, sizes }),
  ];
});

/** Past the operand's width, the carry of a shift and all of a double shift are undefined. */
const shortCount: Details = {
  immediate: (random, size) => (size < 4 ? random.below(size * 8) + 32 * random.below(8) : random.below(256)),
  prepare: (state, random, { sizeBytes }) => {
    if (sizeBytes < 4) state[RCX * 8] = random.below(sizeBytes * 8) + 32 * random.below(8);
  },
};

const shifts = ["rol", "ror", "rcl", "rcr", "shl", "shr", "sal", "sar"].flatMap((name, index) => {
  const auxiliary = index < 4 ? 0 : AF;
  const list = `${name} c0 /${index} ib, ${name} d2 /${index}`;
  return [
    ...sized(`${name} d0 /${index}`, { undefinedFlags: auxiliary, chains: true }),
    ...sized(list, { undefinedFlags: auxiliary | OF, ...shortCount }),
    ...sized(list, { undefinedFlags: auxiliary | OF | (index < 4 ? 0 : CF) }),
  ];
});

const conditional = Array.from({ length: 16 }, (_, code) => [
  ...forms(`cmovcc 0f ${hex(0x40 + code)} /r`, { sizes, chains: true }),
  ...forms(`setcc 0f ${hex(0x90 + code)} /0`, { sizes: [1], chains: true }),
  // Each jumps over `lea eax, [rax + 1]`.
  ...forms(`jcc ${hex(0x70 + code)} 03 8d 40 01, jcc 0f ${hex(0x80 + code)} 03 00 00 00 8d 40 01`, { chains: true }),
]).flat();

const strings = ["", "f3 ", "f2 "].flatMap((repeat) =>
  sized(`movs ${repeat}a4, cmps ${repeat}a6, stos ${repeat}aa, lods ${repeat}ac, scas ${repeat}ae`, {
    values: "text",
    prepare: (state, random) => {
      for (const pointer of [RSI, RDI]) setRegister(state, pointer, MEMORY + 140 + random.below(30));
      setRegister(state, RCX, random.below(14));
      if (random.chance(0.5)) setRegister(state, RAX, 97);
      state.writeUInt32LE(state.readUInt32LE(AT.flags) | (random.chance(0.3) ? DF : 0), AT.flags);
    },
  }),
);

export const GENERAL_FORMS: Form[] = [
  ...arithmetic,
  ...shifts,
  ...conditional,
  ...strings,
  ...sized("test 84 /r, test a8 iz, test f6 /0 iz", { undefinedFlags: AF, chains: true }),
  ...sized("not f6 /2, neg f6 /3, inc fe /0, dec fe /1, xchg 86 /r, xadd 0f c0 /r", { chains: true }),
  ...sized("mov 88 /r, mov 8a /r, mov c6 /0 iz", { chains: true }),
  ...sized("add f0 00 /r, xadd f0 0f c0 /r", { only: "memory", aligned: true }),
  ...sized("mul f6 /4, imul f6 /5", { undefinedFlags: SF | ZF | AF | PF }),
  ...forms("imul 0f af /r, imul 69 /r iz, imul 6b /r ib", { sizes, undefinedFlags: SF | ZF | AF | PF }),
  ...sized("div f6 /6, idiv f6 /7", {
    undefinedFlags: STATUS_FLAGS,
    prepare: (state, random, { rm }) => {
      if (rm !== undefined && random.chance(0.7)) setRegister(state, RDX, random.pick([0, -1, random.word() >> 8]));
    },
  }),
  ...sized("cmpxchg 0f b0 /r", {
    only: "memory",
    prepare: (state, random, { operandAt }) => random.chance(0.5) && state.copy(state, operandAt, 0, 8),
  }),
  // Makers differ on whether a failed one clears the upper half of its register.
  ...forms("cmpxchg 0f b1 /r", {
    sizes: [2, 8],
    only: "register",
    prepare: (state, random, { rm = 0 }) => random.chance(0.5) && setRegister(state, RAX, register(state, rm)),
  }),
  ...forms("cmpxchg8b 0f c7 /1", {
    sizes: [4, 8],
    only: "memory",
    aligned: true,
    prepare: (state, random, { operandAt, sizeBytes }) => {
      if (random.chance(0.7)) state.copy(state, operandAt, RAX * 8, RAX * 8 + sizeBytes);
      if (random.chance(0.7)) state.copy(state, operandAt + sizeBytes, RDX * 8, RDX * 8 + sizeBytes);
    },
  }),
  ...forms("shld 0f a4 /r ib, shld 0f a5 /r, shrd 0f ac /r ib, shrd 0f ad /r", {
    sizes,
    undefinedFlags: AF | OF,
    ...shortCount,
  }),
  ...forms("bt 0f ba /4 ib, bts 0f ba /5 ib, btr 0f ba /6 ib, btc 0f ba /7 ib", {
    sizes,
    undefinedFlags: OF | SF | AF | PF,
  }),
  ...forms("bt 0f a3 /r, bts 0f ab /r, btr 0f b3 /r, btc 0f bb /r", {
    sizes,
    undefinedFlags: OF | SF | AF | PF,
    prepare: (state, random, { reg, rm }) => rm === undefined && setRegister(state, reg, random.below(800) - 400),
  }),
  ...forms("bsf 0f bc /r, bsr 0f bd /r", { sizes, undefinedFlags: STATUS_FLAGS & ~ZF }),
  ...forms("popcnt f3 0f b8 /r, movzx 0f b6 /r, movzx 0f b7 /r, movsx 0f be /r, movsx 0f bf /r", {
    sizes,
    chains: true,
  }),
  ...forms("movsxd 63 /r, bswap 0f c8 +r, crc32 f2 0f 38 f0 /r", { sizes: [4, 8], chains: true }),
  ...forms("crc32 f2 0f 38 f1 /r, mov b8 +r iv, xchg 90 +r, cbw 98, cwd 99, nop 0f 1f /0", { sizes, chains: true }),
  ...forms("mov b0 +r iz", { sizes: [1], chains: true }),
  ...forms("lea 8d /r, lea 67 8d /r", { sizes, only: "memory", chains: true }),
  ...forms("movnti 0f c3 /r, prefetch 0f 18 /1, mov 67 8b /r, mov 2e 8b /r", { sizes: [4, 8], only: "memory" }),
  ...sized(`mov a0 00 20 00 10 00 00 00 00, mov a2 fe 1f 00 10 00 00 00 00`),
  ...forms("mov 8c /1, mov 8c /2, mov 8c /3", { sizes }),
  ...forms("clc f8, stc f9, cmc f5", { chains: true }),
  ...forms("cld fc, std fd, sahf 9e, lahf 9f, pause f3 90, endbr64 f3 0f 1e fa"),
  ...forms("lfence 0f ae e8, mfence 0f ae f0, sfence 0f ae f8, ud2 0f 0b, int3 cc, hlt f4"),
  ...forms("xlat d7", { prepare: (state) => setRegister(state, RBX, MEMORY) }),
  ...forms("push 50 +r, pop 58 +r, push 68 iz, push 6a ib, push ff /6, pop 8f /0, pushf 9c", stack),
  ...forms("popf 9d", { prepare: (state, random) => state.writeUInt32LE(random.word() & 0x200cd5, AT.memory + 64) }),
  ...forms("enter c8 18 00 00, leave c9", { prepare: (state) => setRegister(state, RBP, MEMORY + 157) }),
  // Each calls a `ret` that it then jumps over.
  ...forms(
    "call e8 02 00 00 00 eb 01 c3, ret e8 02 00 00 00 eb 03 c2 10 00, call 48 8d 05 04 00 00 00 ff d0 eb 01 c3",
    {
      blur: (state) => state.fill(0, AT.memory + 56, AT.memory + 64).fill(0, 0, 8),
    },
  ),
  ...forms(
    "loopne e0 03 8d 40 01, loope e1 03 8d 40 01, loop e2 03 8d 40 01, jrcxz e3 03 8d 40 01, jecxz 67 e3 03 8d 40 01",
  ),
  ...forms("fault 48 8b 04 25 10 00 00 00, fault 48 ff 04 25 00 00 40 00, fault 48 89 04 25 fc ff 01 10", {
    undefinedFlags: STATUS_FLAGS,
  }),
];

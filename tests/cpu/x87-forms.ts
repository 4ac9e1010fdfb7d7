// Every form of the x87's instructions.

import { type Details, type Form, forms } from "./forms.ts";
import { AT } from "./machine-state.ts";

/** The top of the stack and the exceptions. */
const BASIC = 0x387f;
const C1 = 0x200;
const C2 = 0x400;
const CONDITIONS = 0x4700;
const rounds = { x87Status: BASIC | C1 };
const compares = { x87Status: BASIC | CONDITIONS };
const memory = { only: "memory", ...rounds } as const;
const stack = { only: "register", ...rounds } as const;
/** The last bit may differ, and with it whether the result is inexact or was rounded up. */
const estimated: Details = { x87Status: 0x3845, approximate: true };

const computing = (opcode: string, details: Details) => [
  ...forms(
    ["fadd 0", "fmul 1", "fsub 4", "fsubr 5", "fdiv 6", "fdivr 7"].join().replaceAll(" ", ` ${opcode} /`),
    details,
  ),
  ...(opcode === "de" && details.only === "register"
    ? []
    : forms(`fcom ${opcode} /2, fcomp ${opcode} /3`, { ...details, ...compares })),
];

function setExponent(state: Buffer, index: number, exponent: number) {
  const at = AT.x87Stack + index * 16 + 8;
  state.writeUInt16LE((state.readUInt16LE(at) & 0x8000) | exponent, at);
}

const exponentOf = (state: Buffer, index: number) => state.readUInt16LE(AT.x87Stack + index * 16 + 8) & 0x7fff;

/** Keeps a finite operand below 2 to a power. */
const below = (power: number): Details => ({
  prepare: (state) =>
    exponentOf(state, 0) < 0x7fff && setExponent(state, 0, Math.min(exponentOf(state, 0), 16382 + power)),
});

/** The addresses of the last instruction and operand are not kept. */
const withoutPointers: Details = {
  x87Status: 0xffff,
  only: "memory",
  blur: (state, { operandAt }) => state.fill(0, operandAt + 12, operandAt + 26),
};

export const X87_FORMS: Form[] = [
  ...computing("d8", { ...memory, values: "singles" }),
  ...computing("dc", { ...memory, values: "doubles" }),
  ...computing("da", memory),
  ...computing("de", memory),
  ...["d8", "d8", "dc", "dc", "de", "de"].flatMap((opcode) => computing(opcode, stack)),
  ...forms("fld d9 /0, fst d9 /2, fstp d9 /3", { ...memory, values: "singles" }),
  ...forms("fld dd /0, fst dd /2, fstp dd /3", { ...memory, values: "doubles" }),
  ...forms("fld db /5, fstp db /7", { ...memory, values: "extended" }),
  ...forms("fild db /0, fisttp db /1, fist db /2, fistp db /3, fisttp dd /1, fild df /5, fistp df /7", memory),
  ...forms("fild df /0, fisttp df /1, fist df /2, fistp df /3, fbstp df /6", memory),
  ...forms("fbld df /4", {
    ...memory,
    prepare: (state, random, { operandAt }) => {
      for (let byte = 0; byte < 9; byte++) state[operandAt + byte] = random.below(10) * 16 + random.below(10);
    },
  }),
  ...forms("fld d9 /0, fxch d9 /1, fst dd /2, fstp dd /3", stack),
  ...forms(
    "fcmov da /0, fcmov da /1, fcmov da /2, fcmov da /3, fcmov db /0, fcmov db /1, fcmov db /2, fcmov db /3",
    stack,
  ),
  ...forms("ffree dd /0, ffreep df /0", { ...stack, x87Status: BASIC }),
  ...forms("fucomi db /5, fcomi db /6, fucomip df /5, fcomip df /6", stack),
  ...forms("fucom dd /4, fucomp dd /5", { ...stack, ...compares }),
  ...forms("fucompp da e9, fcompp de d9, ftst d9 e4, fxam d9 e5, fnstsw df e0, fninit db e3, fwait 9b", compares),
  ...forms(
    "fchs d9 e0, fabs d9 e1, fxtract d9 f4, fdecstp d9 f6, fincstp d9 f7, fsqrt d9 fa, frndint d9 fc, fscale d9 fd",
    rounds,
  ),
  ...forms("fld1 d9 e8, fldl2t d9 e9, fldl2e d9 ea, fldpi d9 eb, fldlg2 d9 ec, fldln2 d9 ed, fldz d9 ee", rounds),
  ...forms("fnop d9 d0, fnclex db e2", { x87Status: BASIC }),
  // Repeated while C2 asks for it, as programs do: fnstsw ax; test ah, 4; jnz.
  ...forms("fprem d9 f8 df e0 f6 c4 04 75 f7 31 c0, fprem1 d9 f5 df e0 f6 c4 04 75 f7 31 c0", {
    x87Status: 0x3800 | 0x41 | C2,
    undefinedFlags: 0x10,
  }),
  ...forms("fprem d9 f8, fprem1 d9 f5", { ...compares, values: "moderate" }),
  ...forms("fyl2x d9 f1, fpatan d9 f3", estimated),
  ...forms("fyl2x d9 f1, fpatan d9 f3, fptan d9 f2, fsincos d9 fb, fsin d9 fe, fcos d9 ff", {
    ...estimated,
    values: "moderate",
  }),
  ...forms("fsin d9 fe, fcos d9 ff", { ...estimated, ...below(4) }),
  ...forms("f2xm1 d9 f0", { ...estimated, ...below(0) }),
  ...forms("fyl2xp1 d9 f9", { ...estimated, values: "moderate", ...below(-2) }),
  ...forms("fnstcw d9 /7, fnstsw dd /7", { ...memory, x87Status: BASIC }),
  ...forms("fldcw d9 /5", {
    ...memory,
    x87Status: BASIC,
    prepare: (state, _, { operandAt }) => state.writeUInt8((state[operandAt] ?? 0) | 0x3f, operandAt),
  }),
  ...forms("fnstenv d9 /6, fnsave dd /6", withoutPointers),
  ...forms("fldenv d9 /4, frstor dd /4", {
    ...withoutPointers,
    prepare: (state, random, { operandAt }) => {
      state.writeUInt16LE(0x37f, operandAt);
      state.writeUInt16LE(random.word() & 0x7f7f, operandAt + 4);
    },
  }),
];

// Every form of MMX and of SSE up to 4.2.

import { type Details, type Form, forms } from "./forms.ts";
import { AT, MEMORY, RAX, RDI, RDX, setRegister } from "./machine-state.ts";

const aligned = { aligned: true };
const singles = { values: "singles", floatLanes: 4, aligned: true } as const;
const doubles = { values: "doubles", floatLanes: 8, aligned: true } as const;

/** The forms of each "name opcode" pair under each prefix. */
function under(prefixes: string[], list: string, details: Details = {}): Form[] {
  return prefixes.flatMap((prefix) =>
    forms(list, details).map((form) => {
      const [, opcode, rest] = /^(.*?)((?: \/\d)?(?: ib)?)$/.exec(form.encoding) ?? [];
      return { ...form, encoding: `${prefix} 0f ${opcode}${rest?.includes("/") ? "" : " /r"}${rest}`.trim() };
    }),
  );
}

const MMX_AND_SSE = `punpcklbw 60, punpcklwd 61, punpckldq 62, packsswb 63, pcmpgtb 64, pcmpgtw 65, pcmpgtd 66,
  packuswb 67, punpckhbw 68, punpckhwd 69, punpckhdq 6a, packssdw 6b, movq 6f, movq 7f, pcmpeqb 74, pcmpeqw 75,
  pcmpeqd 76, psrlw d1, psrld d2, psrlq d3, paddq d4, pmullw d5, psubusb d8, psubusw d9, pminub da, pand db,
  paddusb dc, paddusw dd, pmaxub de, pandn df, pavgb e0, psraw e1, psrad e2, pavgw e3, pmulhuw e4, pmulhw e5,
  psubsb e8, psubsw e9, pminsw ea, por eb, paddsb ec, paddsw ed, pmaxsw ee, pxor ef, psllw f1, pslld f2, psllq f3,
  pmuludq f4, pmaddwd f5, psadbw f6, psubb f8, psubw f9, psubd fa, psubq fb, paddb fc, paddw fd, paddd fe,
  pshufb 38 00, phaddw 38 01, phaddd 38 02, phaddsw 38 03, pmaddubsw 38 04, phsubw 38 05, phsubd 38 06,
  phsubsw 38 07, psignb 38 08, psignw 38 09, psignd 38 0a, pmulhrsw 38 0b, pabsb 38 1c, pabsw 38 1d, pabsd 38 1e,
  pinsrw c4 ib, pshuf 70 ib`;

const SSE_ONLY = `punpcklqdq 6c, punpckhqdq 6d, movq d6, pblendvb 38 10, blendvps 38 14, blendvpd 38 15, ptest 38 17,
  pmovsxbw 38 20, pmovsxbd 38 21, pmovsxbq 38 22, pmovsxwd 38 23, pmovsxwq 38 24, pmovsxdq 38 25, pmuldq 38 28,
  pcmpeqq 38 29, packusdw 38 2b, pmovzxbw 38 30, pmovzxbd 38 31, pmovzxbq 38 32, pmovzxwd 38 33, pmovzxwq 38 34,
  pmovzxdq 38 35, pcmpgtq 38 37, pminsb 38 38, pminsd 38 39, pminuw 38 3a, pminud 38 3b, pmaxsb 38 3c, pmaxsd 38 3d,
  pmaxuw 38 3e, pmaxud 38 3f, pmulld 38 40, phminposuw 38 41, blendps 3a 0c ib, blendpd 3a 0d ib, pblendw 3a 0e ib,
  pinsrb 3a 20 ib, insertps 3a 21 ib, mpsadbw 3a 42 ib`;

const FLOATS = "sqrt 51, add 58, mul 59, sub 5c, div 5e";
const EXACT_FLOATS = "min 5d, max 5f";
const smallCount: Details = {
  immediate: (random) => random.pick([random.below(18), random.below(70), random.below(256)]),
};
const predicate: Details = { immediate: (random) => random.below(8) };
const anyRounding: Details = {
  prepare: (state, random) => state.writeUInt32LE(0x1f80 | (random.below(4) << 13), AT.mxcsr),
};

const exact: Details = { ...anyRounding, raises: true };

const text: Details = {
  values: "text",
  prepare: (state, random) => {
    for (const length of [RAX, RDX]) if (random.chance(0.8)) setRegister(state, length, random.below(40) - 20);
  },
};

export const VECTOR_FORMS: Form[] = [
  ...under([""], MMX_AND_SSE),
  ...under(["66"], `${MMX_AND_SSE}, ${SSE_ONLY}`, { ...aligned, chains: true }),
  ...under(["", "66"], "palignr 3a 0f ib", { ...aligned, ...smallCount }),
  ...under(["", "66"], "psrlw 71 /2 ib, psraw 71 /4 ib, psllw 71 /6 ib, psrld 72 /2 ib, psrad 72 /4 ib", {
    only: "register",
    ...smallCount,
  }),
  ...under(["", "66"], "pslld 72 /6 ib, psrlq 73 /2 ib, psllq 73 /6 ib", { only: "register", ...smallCount }),
  ...under(["66"], "psrldq 73 /3 ib, pslldq 73 /7 ib", { only: "register", ...smallCount }),
  ...under(["", "66"], "movd 6e, movd 7e", { sizes: [4, 8] }),
  ...under(["66"], "pextrb 3a 14 ib, pextrw 3a 15 ib, pextrd 3a 16 ib, extractps 3a 17 ib, pinsrd 3a 22 ib", {
    sizes: [4, 8],
    chains: true,
  }),
  ...under(["", "66"], "pextrw c5 ib, pmovmskb d7, movmskp 50", { only: "register" }),
  ...under(["", "66"], "maskmov f7", { only: "register", prepare: (state) => setRegister(state, RDI, MEMORY + 155) }),
  ...under(["", "66"], "movnt e7, movntp 2b", { only: "memory", ...aligned }),
  ...under(["66"], "movntdqa 38 2a", { only: "memory", ...aligned }),
  ...under(["f3", "f2"], "pshuf 70 ib, movdup 12", aligned),
  ...under(["f3", "f2"], "movq2dq d6", { only: "register" }),
  ...under(["f3"], "movshdup 16", aligned),
  ...under(["f3"], "movdqu 6f, movdqu 7f, movq 7e", { chains: true }),
  ...under(["f2"], "lddqu f0", { only: "memory" }),
  ...forms("emms 0f 77"),
  ...under(["", "66", "f3", "f2"], "movu 10, movu 11", { chains: true }),
  ...under(
    ["", "66"],
    "movap 28, movap 29, unpckl 14, unpckh 15, and 54, andn 55, or 56, xor 57, shufp c6 ib",
    aligned,
  ),
  ...under(["", "66"], "movlp 12, movlp 13, movhp 16, movhp 17", { only: "memory" }),
  ...under([""], "movhlps 12, movlhps 16", { only: "register" }),

  ...under(["", "f3"], FLOATS, { ...singles, ...exact }),
  ...under(["66", "f2"], FLOATS, { ...doubles, ...exact }),
  ...under(["", "f3"], `${EXACT_FLOATS}, cmp c2 ib`, { ...aligned, ...predicate, values: "singles" }),
  ...under(["66", "f2"], `${EXACT_FLOATS}, cmp c2 ib`, { ...aligned, ...predicate, values: "doubles" }),
  ...under([""], "ucomiss 2e, comiss 2f", { values: "singles", chains: true }),
  ...under(["66"], "ucomisd 2e, comisd 2f", { values: "doubles", chains: true }),
  ...under(["", "f3"], "rsqrt 52, rcp 53", { ...singles, approximate: true }),
  ...under(["f2"], "haddps 7c, hsubps 7d, addsubps d0", { ...singles, ...exact }),
  ...under(["66"], "haddpd 7c, hsubpd 7d, addsubpd d0", { ...doubles, ...exact }),
  ...under(["66"], "dppd 3a 41 ib", doubles),
  ...under(["66"], "dpps 3a 40 ib", singles),
  ...under(["66"], "roundps 3a 08 ib, roundss 3a 0a ib", {
    ...singles,
    ...anyRounding,
    immediate: (random) => random.below(16),
  }),
  ...under(["66"], "roundpd 3a 09 ib, roundsd 3a 0b ib", {
    ...doubles,
    ...anyRounding,
    immediate: (random) => random.below(16),
  }),

  ...under(["", "f3"], "cvts2d 5a", { ...singles, floatLanes: 8, ...exact }),
  ...under(["66", "f2"], "cvtd2s 5a", { ...doubles, floatLanes: 4, ...exact }),
  ...under(["", "66"], "cvtpi2p 2a", exact),
  ...under(["f3", "f2"], "cvtsi2s 2a", { sizes: [4, 8], ...exact }),
  ...under([""], "cvtdq2ps 5b", { ...aligned, ...exact }),
  ...under(["f3"], "cvtdq2pd e6"),
  ...under([""], "cvttps2pi 2c, cvtps2pi 2d", { values: "singles", ...exact }),
  ...under(["66"], "cvttpd2pi 2c, cvtpd2pi 2d", { values: "doubles", ...aligned, ...exact }),
  ...under(["f3"], "cvttss2si 2c, cvtss2si 2d", { values: "singles", sizes: [4, 8], ...exact }),
  ...under(["f2"], "cvttsd2si 2c, cvtsd2si 2d", { values: "doubles", sizes: [4, 8], ...exact }),
  ...under(["66", "f3"], "cvtps2dq 5b", { values: "singles", ...aligned, ...exact }),
  ...under(["66", "f2"], "cvtpd2dq e6", { values: "doubles", ...aligned, ...exact }),

  ...Array.from({ length: 6 }, () =>
    under(["66"], "pcmpestrm 3a 60 ib, pcmpestri 3a 61 ib, pcmpistrm 3a 62 ib, pcmpistri 3a 63 ib", {
      ...text,
      sizes: [4, 8],
    }),
  ).flat(),
  ...forms("stmxcsr 0f ae /3, clflush 0f ae /7", { only: "memory", ...anyRounding }),
  ...forms("ldmxcsr 0f ae /2", {
    only: "memory",
    prepare: (state, random, { operandAt }) =>
      state.writeUInt32LE(0x1f80 | (random.below(4) << 13) | (random.chance(0.2) ? 1 << 20 : 0), operandAt),
  }),
];

// The units that CONVERT knows.

interface Unit {
  readonly measures: string;
  /** In the base unit of what it measures. */
  readonly size: number;
  /** How far its zero lies above that of the base unit. */
  readonly zero: number;
}

const INCH = 0.0254;
const POUND = 453.59237;
const GALLON = 231 * INCH ** 3;
const LENGTHS = {
  ...{ "*m": 1, "*ang": 1e-10, in: INCH, ft: 12 * INCH, yd: 36 * INCH, mi: 63_360 * INCH, Nmi: 1852 },
  ...{ "*ly": 9_460_730_472_580_800, "Pica Picapt": INCH / 72 },
};

/** Names with spaces between are the same unit. One with a star takes metric prefixes. */
const SIZES: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  length: {
    ...LENGTHS,
    ell: 45 * INCH,
    "*parsec *pc": 3.085677581281553e16,
    pica: INCH / 6,
    survey_mi: (5280 * 1200) / 3937,
  },
  mass: {
    ...{ "*g": 1, sg: 14_593.90293720636, lbm: POUND, "*u": 1.660538782e-24, ozm: POUND / 16, grain: POUND / 7000 },
    ...{ "cwt shweight": 100 * POUND, "uk_cwt lcwt hweight": 112 * POUND, stone: 14 * POUND, ton: 2000 * POUND },
    "uk_ton LTON brton": 2240 * POUND,
  },
  time: { yr: 31_557_600, "day d": 86_400, hr: 3600, "mn min": 60, "*sec *s": 1 },
  pressure: {
    "*Pa *p": 1,
    "*atm *at": 101_325,
    "*mmHg": 133.322,
    psi: (POUND * 0.00980665) / INCH ** 2,
    Torr: 101_325 / 760,
  },
  force: { "*N": 1, "*dyn *dy": 1e-5, lbf: POUND * 0.00980665, "*pond": 0.00980665 },
  energy: {
    ...{ "*J": 1, "*e": 1e-7, "*c": 4.184, "*cal": 4.1868, "*eV *ev": 1.602176487e-19, "*Wh *wh": 3600 },
    ...{ "HPh hh": 2_684_519.537696173, flb: 1.3558179483314003, "BTU btu": 1055.05585262 },
  },
  power: { "*W *w": 1, "HP h": 745.6998715822702, PS: 735.49875 },
  magnetism: { "*T": 1, "*ga": 1e-4 },
  temperature: { "*K *kel": 1, "C cel": 1, "F fah": 5 / 9, Rank: 5 / 9, Reau: 1.25 },
  volume: {
    ...{ "*l *L *lt": 1e-3, tsp: GALLON / 768, tspm: 5e-6, tbs: GALLON / 256, oz: GALLON / 128, cup: GALLON / 16 },
    ...{ "pt us_pt": GALLON / 8, qt: GALLON / 4, gal: GALLON, uk_pt: 0.00056826125, uk_qt: 0.0011365225 },
    ...{
      uk_gal: 0.00454609,
      barrel: 42 * GALLON,
      bushel: 0.03523907016688,
      "GRT regton": 2.8316846592,
      MTON: 1.13267386368,
    },
  },
  area: { "*ar": 100, ha: 10_000, uk_acre: 4046.8564224, us_acre: 4046.872609874252, Morgen: 2500 },
  information: { "*bit": 1, "*byte": 8 },
  speed: { "*m/s *m/sec": 1, "*m/h *m/hr": 1 / 3600, "*mph": 0.44704, kn: 1852 / 3600, admkn: 1853.184 / 3600 },
};
const ZEROS: Readonly<Record<string, number>> = { C: 273.15, cel: 273.15, F: 459.67, fah: 459.67, Reau: 218.52 };
const POWERS_OF_TEN = {
  ...{ Y: 24, Z: 21, E: 18, P: 15, T: 12, G: 9, M: 6, k: 3, h: 2, da: 1, e: 1 },
  ...{ d: -1, c: -2, m: -3, u: -6, n: -9, p: -12, f: -15, a: -18, z: -21, y: -24 },
};
const BINARY_PREFIXES = ["ki", "Mi", "Gi", "Ti", "Pi", "Ei", "Zi", "Yi"];

let units: Map<string, Unit> | undefined;

export function knownUnits(): ReadonlyMap<string, Unit> {
  if (units) return units;
  const plain: [string, Unit][] = [];
  const prefixed: [string, Unit][] = [];
  const add = (measures: string, sizes: Readonly<Record<string, number>>, power = 1, suffix = ""): void => {
    for (const [word, size] of Object.entries(sizes).flatMap(([names, each]) =>
      names.split(" ").map((name) => [name, each] as const),
    )) {
      const name = word.replace("*", "") + suffix;
      const scaled = (factor: number): Unit => ({ measures, size: (size * factor) ** power, zero: ZEROS[name] ?? 0 });
      plain.push([name, scaled(1)]);
      if (!word.startsWith("*")) continue;
      for (const [prefix, exponent] of Object.entries(POWERS_OF_TEN))
        prefixed.push([prefix + name, scaled(10 ** exponent)]);
      if (measures !== "information") continue;
      for (const [index, prefix] of BINARY_PREFIXES.entries())
        prefixed.push([prefix + name, scaled(1024 ** (index + 1))]);
    }
  };
  for (const [measures, sizes] of Object.entries(SIZES)) add(measures, sizes);
  for (const mark of ["", "^"]) {
    add("area", LENGTHS, 2, `${mark}2`);
    add("volume", LENGTHS, 3, `${mark}3`);
  }
  units = new Map([...prefixed, ...plain]);
  return units;
}

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadCore } from "../../hosts/node/core.ts";
import { JsonError } from "../../worker/core/json.ts";
import { seeded } from "../support/random.ts";

const core = await loadCore();
const canonical = (json: string | Uint8Array) => Buffer.from(core.canonicalJson(json)).toString();

function faultOf(json: string | Uint8Array, limits = {}) {
  try {
    core.scanJson(json, limits);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return error;
  }
}

/** RFC 8785 is defined as ECMAScript's own output, with keys sorted by UTF-16 code unit. */
function reference(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(reference)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${reference(value[key])}`)}}`;
}

test.each([
  ["", "ended", 1, 1],
  ['{"a": [1, 2', "ended", 1, 12],
  ['{\n  "世界": x}', "unexpected", 2, 9],
  ["[1,]", "unexpected", 1, 4],
  ["\ufeff{}", "unexpected", 1, 1],
  ["{} {}", "trailing-text", 1, 4],
  ["1\0", "trailing-text", 1, 2],
  ['{"a":1,"b":2,"\\u0061":3}', "duplicate-key", 1, 14],
  ['{"😀":1,\n"\\ud83d\\ude00":2}', "duplicate-key", 2, 1],
  [`{${[...Array(40).keys(), 17].map((key) => `\n"${key}":0`)}}`, "duplicate-key", 42, 1],
  ['"\\ud83d"', "lone-surrogate", 1, 2],
  ['"\\x"', "bad-escape", 1, 2],
  ['"a\tb"', "control-character", 1, 3],
  ["[01]", "bad-number", 1, 2],
  ["[1.7976931348623159e308]", "huge-number", 1, 2],
  [Buffer.from([0x22, 0x61, 0xc0, 0xaf, 0x22]), "bad-utf8", 1, 3],
  [Buffer.from([0x22, 0xed, 0xa0, 0x80, 0x22]), "bad-utf8", 1, 2],
])("%j is refused as %s, at line %i and column %i", (json, fault, line, column) => {
  expect(faultOf(json)).toMatchObject({ fault, line, column });
});

test("each limit admits exactly what it says", () => {
  for (const [name, enough, fault] of [
    ["maxDepth", 3, "too-deep"],
    ["maxNodes", 5, "too-many-nodes"],
    ["maxSizeBytes", 12, "too-large"],
  ] as const) {
    expect(faultOf('{"a":[[],1]}', { [name]: enough })).toBeUndefined();
    expect(faultOf('{"a":[[],1]}', { [name]: enough - 1 })?.fault).toBe(fault);
  }
  expect(faultOf("[".repeat(1_000_000))?.fault).toBe("too-deep");
  const deepest = "[".repeat(2000) + "]".repeat(2000);
  expect(core.canonicalJson(deepest, { maxDepth: 2000 })).toHaveLength(4000);
});

test("any value's canonical form is what the RFC defines", () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: "binary" }), fc.nat(4), (text, indent) => {
      const value = JSON.parse(text);
      const escaped = JSON.stringify(value, null, indent).replace(
        /[^\0-~]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
      expect([canonical(text), canonical(escaped)]).toEqual([reference(value), reference(value)]);
    }),
    { seed: 1, numRuns: 2000 },
  );
  const many = Object.fromEntries(
    ["\uffff", "😀", "\ue000", "é", ""].flatMap((lead) => [3, 1, 20, 2, 10].map((tail) => [lead + tail, 0])),
  );
  expect(canonical(JSON.stringify(many))).toBe(reference(many));
});

test("numbers are read and written exactly as JavaScript does", () => {
  const random = seeded(2);
  const digits = (count: number) => Array.from({ length: count }, () => random.below(10)).join("");
  const texts = [
    "-0",
    "0e999999999999",
    "1e-999999999999",
    "1e21",
    "1e-7",
    "123456789012345678901",
    "9007199254740993",
  ];
  texts.push(
    "2.4703282292062327e-324",
    "2.4703282292062328e-324",
    "1.7976931348623158e308",
    `0.${"0".repeat(400)}1e400`,
  );
  for (let power = -1074; power < 1024; power++) texts.push(`${2 ** power}`, (2 ** power).toExponential(25));
  for (let turn = 0; turn < 40_000; turn++) {
    const [double] = new Float64Array(
      new Uint32Array([random.word(), random.word() >>> random.pick([0, 0, 0, 12, 31])]).buffer,
    );
    if (Number.isFinite(double)) texts.push(`${double}`, double.toExponential(random.below(15) + 14));
    texts.push(
      `${random.below(10)}.${digits(1 + random.below(24))}e${random.below(640) - 333}`,
      `${random.word() / 1000}`,
    );
  }
  // Plain decimals that are the shortest form of a double, and their neighbours, which nearly are.
  const doubles = Array.from(
    { length: 60_000 },
    () => ((random.word() / 2 ** 32 + 0.1) / 3) * 10 ** (random.below(25) - 7),
  );
  for (let power = -22; power < 56; power++)
    for (const step of [-4, -2, -1, 0, 2, 4]) doubles.push(2 ** power * (1 + step * 2 ** -53));
  for (const double of doubles) {
    const forms = [`${double}`, double.toPrecision(16), double.toPrecision(17)].filter((text) => !text.includes("e"));
    for (const text of forms) texts.push(text, `-${text.slice(0, -1)}${random.below(10)}`);
  }
  texts.push("0", "-0.0", "0.000001", "0.0000001", "1.50", "100", "1E2", "999999999999999.9");
  // Exactly halfway between two doubles, and the least bit to either side.
  for (let turn = 0; turn < 2000; turn++) {
    const places = random.pick([1, 5, 30, 300, 1075]);
    const tie = ((1n << 53n) + BigInt(random.word()) * 2n + 1n) * 5n ** BigInt(places);
    texts.push(`${tie}e-${places}`, `${tie}.${"0".repeat(random.below(900))}1e-${places}`, `${tie - 1n}.99e-${places}`);
  }
  const written = canonical(`[${texts}]`).slice(1, -1).split(",");
  expect(texts.filter((text, index) => written[index] !== JSON.stringify(Number(text))).slice(0, 5)).toEqual([]);
});

test("on damaged text it agrees with JSON.parse, except where it is stricter by design", () => {
  const random = seeded(3);
  const seeds = [
    '{"a":[1,-2.5e+3,true,false,null],"b":{"c":"x\\n\\u00e9é世😀"},"d":[]}',
    ' [ 0.1 ,\t{ } ,\r\n"\\ud83d\\ude00" ] ',
  ];
  const alphabet = [
    ...Buffer.from('{}[]",:\\/ \n-+.eE019utfnabd\0'),
    0x7f,
    0x80,
    0xbf,
    0xc2,
    0xe0,
    0xed,
    0xf0,
    0xf4,
    0xff,
  ];
  let accepted = 0;
  for (let turn = 0; turn < 40_000; turn++) {
    const bytes = [...Buffer.from(random.pick(seeds))];
    for (let edits = 1 + random.below(2); edits > 0; edits--) {
      bytes.splice(random.below(bytes.length), random.below(3), ...(random.chance(0.7) ? [random.pick(alphabet)] : []));
    }
    const text = new Uint8Array(bytes);
    let expected: string | undefined;
    try {
      expected = reference(JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(text)));
    } catch {}
    const fault = faultOf(text)?.fault;
    if (fault === "duplicate-key" || fault === "lone-surrogate" || fault === "huge-number") continue;
    if ((fault ? undefined : canonical(text)) !== expected) expect.fail(`${Buffer.from(text)}: ${fault}`);
    if (!fault) accepted++;
  }
  expect(accepted).toBeGreaterThan(2000);
});

test("a digest covers the domain and the canonical form", () => {
  const expected = createHash("sha256").update('cell\0{"a":1,"b":[10]}').digest("hex");
  expect(core.digestJson("cell", '{ "b": [1e1], "a": 1.0 }')).toBe(expected);
  const long = `"${"x".repeat(5000)}"`;
  expect(core.digestJson("cell", ` ${long}`)).toBe(createHash("sha256").update(`cell\0${long}`).digest("hex"));
  expect(core.digestJson("file", '{"a":1,"b":[10]}')).not.toBe(expected);
});

const PUBLIC_FILES = new URL("../../../shared/data/json/", import.meta.url);
const hasPublicFiles = existsSync(PUBLIC_FILES);
if (!hasPublicFiles) console.warn("Skipped: the public JSON conformance files are not beside this checkout.");

describe.skipIf(!hasPublicFiles)("public conformance files", () => {
  const read = (path: string) => readFileSync(new URL(path.replaceAll("#", "%23"), PUBLIC_FILES));
  const list = (path: string) => readdirSync(new URL(path, PUBLIC_FILES));

  test("JSONTestSuite: all that must be refused is, and all that must be accepted is, but for repeated keys", () => {
    const names = list("jsontestsuite/test_parsing");
    const refused = new Set(names.filter((name) => faultOf(read(`jsontestsuite/test_parsing/${name}`))));
    expect(names.filter((name) => name.startsWith("n_") && !refused.has(name))).toEqual([]);
    expect(names.filter((name) => name.startsWith("y_") && refused.has(name))).toEqual([
      "y_object_duplicated_key.json",
      "y_object_duplicated_key_and_value.json",
    ]);
  });

  test("the examples of RFC 8785", () => {
    for (const name of list("rfc8785/input"))
      expect(canonical(read(`rfc8785/input/${name}`))).toBe(`${read(`rfc8785/output/${name}`)}`);
  });

  test.each(["canada.json", "citm_catalog.json"])("%s", (name) => {
    const text = read(`bench/${name}`);
    expect(canonical(text) === reference(JSON.parse(`${text}`))).toBe(true);
  });
});

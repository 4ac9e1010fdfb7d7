// Sheets of 100,000 formulas each, as rows of what would be typed.

export type Rows = (string | number)[][];

const rowsOf = (count: number, cells: (row: number) => Rows[number]): Rows =>
  Array.from({ length: count }, (_, index) => cells(index + 1));
const scattered = (row: number, limit: number): number => (row * 7919) % limit;

/** In each, few formulas read the last row's first cell. */
export const WORKLOADS: Readonly<Record<string, () => Rows>> = {
  "Order lines": () =>
    rowsOf(25_000, (n) => [
      n % 17,
      scattered(n, 1000) / 10,
      `=A${n}*B${n}`,
      `=IF(C${n}>500,C${n}*0.9,C${n})`,
      `=ROUND(D${n}*1.2,2)`,
      `=SUM(C${n}:E${n})`,
    ]),
  "One chain": () => rowsOf(100_000, (n) => [n % 7, n === 1 ? "=A1" : `=B${n - 1}+A${n}`]),
  "Running totals": () => rowsOf(50_000, (n) => [n % 7, `=SUM($A$1:A${n})`, `=AVERAGE(A${Math.max(1, n - 6)}:A${n})`]),
  Lookups: () =>
    rowsOf(50_000, (n) => [
      scattered(n, 500),
      `=VLOOKUP(A${n},$D$1:$E$500,2,FALSE)`,
      `=LEFT(B${n},4)&"-"&A${n}`,
      ...(n <= 500 ? [n - 1, `item ${n}`] : []),
    ]),
  "No two alike": () => rowsOf(100_000, (n) => [n % 13, `=A${1 + scattered(n, 100_000)}*${n}+A${n}`]),
};

/** 100,000 rows of ten cells, one of them a formula. */
export function millionCells(): Rows {
  return rowsOf(100_000, (n) => [
    n,
    `Customer ${scattered(n, 5000)}`,
    `Region ${n % 9}`,
    45_000 + (n % 900),
    n % 23,
    scattered(n, 10_000) / 100,
    n % 3,
    `Note ${n}`,
    scattered(n, 977),
    `=E${n}*F${n}`,
  ]);
}

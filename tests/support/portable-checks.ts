// Assertions for contract suites, which run in a browser too.

const shown = (value: unknown) =>
  JSON.stringify(value, (_key, each) =>
    each instanceof Uint8Array ? [...each] : each === undefined ? "undefined" : each,
  );

export function equal(actual: unknown, expected: unknown) {
  if (shown(actual) !== shown(expected)) throw new Error(`Expected ${shown(expected)}, but got ${shown(actual)}`);
}

/** Checks only the fields that are given. */
export function like(actual: unknown, expected: Record<string, unknown>) {
  const differs = Object.entries(expected).some(([key, value]) => shown(actual?.[key]) !== shown(value));
  if (differs) throw new Error(`Expected something like ${shown(expected)}, but got ${shown(actual)}`);
}

export async function failsWith(code: string, work: () => unknown) {
  const error = await (async () => work())().then(
    () => undefined,
    (thrown) => thrown,
  );
  equal(error?.code ?? error?.message, code);
}

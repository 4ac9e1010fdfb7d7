// Stands in for a section of the engine, whose code is loaded when one of its methods is first called.

type Methods = Record<string, (...values: unknown[]) => Promise<unknown>>;

export function onDemand<Section extends object>(load: () => Promise<Section>): Section {
  let loading: Promise<Section> | undefined;
  const call = async (name: string, values: unknown[]): Promise<unknown> => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return ((await loading) as Methods)[name]?.(...values);
  };
  return new Proxy({} as Section, {
    get:
      (_, name: string) =>
      (...values: unknown[]) =>
        call(name, values),
  });
}

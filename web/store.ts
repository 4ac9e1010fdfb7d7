// A value that screens watch. It has no React in it, since the landing page uses it too.

export interface Store<T> {
  readonly get: () => T;
  readonly set: (value: T) => void;
  readonly subscribe: (listener: () => void) => () => void;
}

export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set: (value) => {
      if (Object.is(value, current)) return;
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe: (listener) => {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

/** Storage may be forbidden or full. What is kept there is only a convenience, so neither may stop the app. */
export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`bothy/${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`bothy/${key}`);
    else localStorage.setItem(`bothy/${key}`, value);
  } catch {
    // As for `recall`.
  }
}

/** One of a few words, kept on this device and shared by its tabs. */
export function storedChoice<T extends string>(key: string, choices: readonly T[], usual: T): Store<T> {
  const read = (): T => choices.find((choice) => choice === recall(key)) ?? usual;
  const store = createStore(read());
  store.subscribe(() => remember(key, store.get()));
  addEventListener("storage", (event) => event.key === `bothy/${key}` && store.set(read()));
  return store;
}

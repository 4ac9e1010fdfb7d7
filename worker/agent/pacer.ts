// A folder on disk answers at once, so a long walk must rest now and then, or nothing else could happen.

const MAX_BUSY_MS = 30;

export function pacer(): () => Promise<void> | undefined {
  let restedAtMs = Date.now();
  return () => {
    if (Date.now() - restedAtMs < MAX_BUSY_MS) return undefined;
    return new Promise((resolve) =>
      setTimeout(() => {
        restedAtMs = Date.now();
        resolve();
      }),
    );
  };
}

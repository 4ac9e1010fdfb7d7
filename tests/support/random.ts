// Seeded randomness, so that any failure can be replayed.

export function seeded(seed: number) {
  let state = seed;
  const word = () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (mixed ^ (mixed >>> 15)) >>> 0;
  };
  const below = (limit: number) => word() % limit;
  return {
    word,
    below,
    chance: (probability: number) => word() / 2 ** 32 < probability,
    pick: <T>(choices: readonly T[]) => choices[below(choices.length)] as T,
  };
}

export type Random = ReturnType<typeof seeded>;

// What the reader and the writer of packs share, after gitformat-pack(5).

export const VERSION = 2;
export const INDEX_MAGIC = 0xff744f63;
export const TYPE_CODES = { commit: 1, tree: 2, blob: 3, tag: 4 } as const;
/** In a number that is written seven bits to a byte. */
export const MORE_FOLLOWS = 0x80;

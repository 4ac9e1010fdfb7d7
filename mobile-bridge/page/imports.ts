// How one built script names another that it imports. The page puts a blob's address in its place.

export const STATIC_IMPORT = /(?<=from|import)"asset:\/([^"]+)"/g;

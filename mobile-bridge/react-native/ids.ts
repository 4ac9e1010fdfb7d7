// Ids for conversations, messages and terminals. Hermes has no `crypto`, and these need only differ.

export const newId = (): string => `r${Date.now().toString(36)}${Math.random().toString(36).slice(2, 10)}`;

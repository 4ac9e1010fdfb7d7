// The little that the benchmark calls of each peer. They are optional: the benchmark names any that is missing.

declare module "loro-crdt/base64" {
  export class LoroDoc {
    getMap(name: string): { set(key: string, value: number): void };
    commit(): void;
  }
}

declare module "diff" {
  export function diffLines(before: string, after: string): unknown;
}

declare module "node-diff3" {
  export function diff3Merge(ours: string[], base: string[], theirs: string[]): unknown;
}

declare module "hash-wasm" {
  interface Hasher {
    init(): Hasher;
    update(bytes: Uint8Array): Hasher;
    digest(): string;
  }
  export function createSHA256(): Promise<Hasher>;
}

declare module "safe-stable-stringify" {
  export default function stringify(value: unknown): string;
}

declare module "canonicalize" {
  export default function canonicalize(value: unknown): string;
}

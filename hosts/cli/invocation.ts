// What every command is given, and how it says how it ended.

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, timeout: 124, execFailed: 125 } as const;

export interface Invocation<Options = Record<never, never>> {
  /** The absolute path of the current folder, or of `-C`. */
  readonly folder: string;
  /** The command's arguments in the order of its usage line, with a variadic one spread out. */
  readonly args: readonly string[];
  readonly options: Options & { readonly json?: boolean };
}

/** Resolves to the exit status. A failure is thrown, and the frame prints it. */
export type Handler<Options> = (invocation: Invocation<Options>) => Promise<number>;

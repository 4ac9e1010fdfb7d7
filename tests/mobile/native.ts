// The native side as tests see it, whether it is the Kotlin host or its stand-in on Node.

import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("../../dist/mobile", import.meta.url));
export const ASSETS = `${PACKAGE}/assets/bothy`;

export interface NativeSide {
  load(): Promise<{ html: string; token: string }>;
  receive(frame: string): void;
  onFrame: (frame: string) => void;
  /** As the system would: `lifecycle` or `opened`. */
  tell(method: string, params: object): void;
  /** What the person will type into the dialog, or choose in a picker. Nothing is a cancel. */
  will(person: { type?: string; pick?: string[]; saveTo?: string }): void;
  /** Each notice and each showing of work, in order. */
  readonly shown: { method: string; [field: string]: unknown }[];
  close(): void;
}

export type OpenNative = (folder: string) => NativeSide | Promise<NativeSide>;

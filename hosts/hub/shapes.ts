// The shapes that several routes take.

import { z } from "zod";

export const bytes = z
  .instanceof(Uint8Array)
  .meta({ description: 'Bytes, as {"$": "bytes", "value": BASE64}', type: "object" });

export const text = (maxLength: number): z.ZodString =>
  z
    .string()
    .max(maxLength)
    .refine((given) => given.isWellFormed(), "it is not Unicode");

export const path = text(2048);
export const reason = text(10_000);
export const count = z.int().nonnegative();
export const id = z.string().regex(/^[\w-]{1,80}$/);
export const digest = z.string().regex(/^[0-9a-f]{64}$/);
export const role = z.enum(["owner", "editor", "viewer"]);
export const mode = z.enum(["review", "automatic", "read-only"]);

/** Of a person, a room or a device: one line with nothing invisible in it, so that it cannot pass for another. */
export const name = z
  .string()
  .trim()
  .regex(
    /^[^\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2060\ufeff\u2028\u2029]{1,80}$/u,
    "a name is one line of 1 to 80 characters",
  );
export const credential = z.strictObject({ username: text(200), password: text(8192) });

// All that the page can be asked, by lane, and the shape of each call.

import * as z from "zod/mini";

export const PAGE_CALLS = {
  native: {
    /** `pause` is iOS's last word before it suspends the app. */
    lifecycle: z.object({ state: z.enum(["foreground", "background", "pause", "memory"]) }),
    /** The person tapped a notification. */
    opened: z.object({ workspace: z.string(), run: z.string() }),
  },
  app: {
    /** Comlink can also set, construct and walk any property. Only a method's call is let through. */
    engine: z.object({
      workspace: z.optional(z.string()),
      message: z.object({
        type: z.literal("APPLY"),
        path: z.array(z.string().check(z.refine((name) => !(name in Function.prototype)))).check(z.minLength(1)),
        argumentList: z.array(z.object({ type: z.literal("RAW"), value: z.optional(z.unknown()) })),
      }),
    }),
  },
} as const;

type Shapes = typeof PAGE_CALLS.native & typeof PAGE_CALLS.app;

export type PageCalls = { readonly [Name in keyof Shapes]: z.infer<Shapes[Name]> };
export type PageMethods = { readonly [Name in keyof Shapes]: (params: PageCalls[Name]) => unknown };

// Serves an interface through Comlink, one message for each call on the channel.

import "../../hosts/browser/remote-errors.ts";
import { type Endpoint, expose } from "comlink";
import * as z from "zod/mini";
import { ChannelError } from "../channel/frames.ts";

/** Comlink can also set, construct and walk any property. Only a method's call is let through. */
export const ENGINE_CALL = z.object({
  workspace: z.optional(z.string()),
  message: z.object({
    type: z.literal("APPLY"),
    path: z.array(z.string().check(z.refine((name) => !(name in Function.prototype)))).check(z.minLength(1)),
    argumentList: z.array(z.object({ type: z.literal("RAW"), value: z.optional(z.unknown()) })),
  }),
});

type Call = z.infer<typeof ENGINE_CALL>["message"];

interface Reply {
  readonly type: "RAW" | "HANDLER";
  readonly value: unknown;
}

export async function callExposed(target: object, message: Call): Promise<Reply> {
  const { path } = message;
  if (path.length > 2 || typeof path.reduce((part: unknown, name) => Object(part)[name], target) !== "function") {
    throw new ChannelError("bad-call", `There is no method ${path.join(".")}.`);
  }
  const { type, value } = await new Promise<Reply>((postMessage) => {
    const addEventListener = (_: string, hear: (event: object) => void): void => hear({ data: message });
    expose(target, { addEventListener, postMessage } as unknown as Endpoint);
  });
  if (type === "HANDLER") throw value;
  return { type, value };
}

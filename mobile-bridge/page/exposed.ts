// Serves an interface through Comlink, one message for each call on the channel.

import "../../hosts/browser/remote-errors.ts";
import { type Endpoint, expose } from "comlink";
import { ChannelError } from "../channel/frames.ts";
import type { PageCalls } from "../channel/page-calls.ts";

type Call = PageCalls["engine"]["message"];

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

// One client's stream of events, over SSE or a WebSocket. One that does not keep up is cut, and replays what it missed.

import type { Writable } from "node:stream";
import { z } from "zod";
import { BothyError } from "../../worker/errors.ts";
import type { Caller } from "./accounts.ts";
import type { Frame, Subscriber } from "./events.ts";
import type { Hub } from "./hub.ts";
import { admit } from "./route.ts";
import * as shape from "./shapes.ts";

/** A source that can wait does so for this long. After that the stream fills up, and is cut. */
const MAX_WAIT_MS = 2000;

export const STREAM_QUERY = {
  workspace: shape.id.optional(),
  window: shape.id.optional(),
  lastEventId: shape.id.optional(),
};
export type StreamQuery = z.output<z.ZodObject<typeof STREAM_QUERY>>;

export interface Outlet {
  /** Where what has not been sent waits. */
  readonly queue: Writable;
  write(frame: Frame): void;
  beat(): void;
  end(): void;
}

export async function admitStream(hub: Hub, caller: Caller | undefined, query: object): Promise<StreamQuery> {
  await admit(hub, "person", caller, undefined);
  const { data } = z.object(STREAM_QUERY).safeParse(query);
  if (!data) throw new BothyError("bad-request", "A stream's workspace, window and last event are short names.");
  if (data.workspace) await admit(hub, "viewer", caller, data.workspace);
  return data;
}

/** Counts it until its queue closes. None is ever evicted to make room. */
export function takePlace(hub: Hub, kind: "streams" | "sockets", queue: Writable): void {
  const most = kind === "streams" ? hub.limits.maxStreams : hub.limits.maxSockets;
  if (hub.counts[kind] >= most || hub.isClosing) throw new BothyError("hub-full", `The hub has ${most} ${kind} open.`);
  if (queue.destroyed) return;
  hub.counts[kind]++;
  queue.once("close", () => hub.counts[kind]--);
}

export function isTooSlow(hub: Hub, queue: Writable): boolean {
  if (queue.writableLength <= hub.limits.maxQueuedBytes) return false;
  if (!queue.destroyed) hub.counts.slowClients++;
  queue.destroy();
  return true;
}

export async function stream(hub: Hub, caller: Caller, query: StreamQuery, outlet: Outlet): Promise<void> {
  const { queue } = outlet;
  let isOver = false;
  let draining: Promise<void> | undefined;
  const subscriber: Subscriber = {
    caller,
    workspace: query.workspace,
    window: query.window,
    send: (frame) => !isOver && !isTooSlow(hub, queue) && outlet.write(frame),
    drained: async () => {
      if (!queue.writableNeedDrain) return;
      draining ??= new Promise((resolve) => {
        const done = (): void => {
          clearTimeout(timer);
          queue.off("drain", done);
          draining = undefined;
          resolve();
        };
        const timer = setTimeout(done, MAX_WAIT_MS);
        queue.on("drain", done);
      });
      return draining;
    },
    end: () => {
      if (!isOver) outlet.end();
      isOver = true;
      // A client that reads nothing would never let it close.
      setTimeout(() => queue.destroy(), MAX_WAIT_MS).unref();
    },
  };
  const { heartbeatSeconds, streamMaxAgeSeconds } = hub.limits;
  const detach = hub.windows.attach(subscriber);
  const unsubscribe = await hub.events.subscribe(subscriber, query.lastEventId).catch(() => {
    subscriber.end();
    return () => {};
  });
  const heart = setInterval(() => !isOver && outlet.beat(), heartbeatSeconds * 1000);
  // With jitter, so that streams which began together do not all return together.
  const age = setTimeout(subscriber.end, streamMaxAgeSeconds * 1000 * (0.8 + 0.4 * Math.random()));
  const stop = (): void => {
    isOver = true;
    clearInterval(heart);
    clearTimeout(age);
    unsubscribe();
    detach();
  };
  if (queue.destroyed) stop();
  else queue.once("close", stop);
}

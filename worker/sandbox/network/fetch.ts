// `fetch`, for a web server in the guest.

import { BothyError } from "../../errors.ts";
import type { Machine } from "../port.ts";
import { LOCALHOST } from "./policy.ts";

const WITHOUT_BODY = [204, 205, 304];

export async function fetchFrom(machine: Machine, request: Request): Promise<Response> {
  const { protocol, hostname, port, pathname, search } = new URL(request.url);
  if (protocol !== "http:" || !LOCALHOST.includes(hostname.replace(/^\[|\]$/g, ""))) {
    throw new BothyError("usage", `A sandbox's servers are at http://localhost:PORT/, not at ${request.url}.`);
  }
  const sent = new Uint8Array(await request.arrayBuffer());
  const { body, ...head } = await machine.request(Number(port || 80), {
    method: request.method,
    path: pathname + search,
    headers: [...request.headers],
    body: sent.length > 0 ? sent : undefined,
  });
  return new Response(WITHOUT_BODY.includes(head.status) ? null : (body as Uint8Array<ArrayBuffer>), head);
}

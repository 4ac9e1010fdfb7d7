// HTTP over a connection that the engine has already checked and dialled.

import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { isIP } from "node:net";
import { Duplex, Readable } from "node:stream";
import { connect } from "node:tls";
import type { Connection } from "../../worker/ports/network.ts";
import { hostAuthorities } from "./authorities.ts";

const HEADERS = { "user-agent": "Bothy", accept: "text/markdown, text/*, application/json, */*;q=0.5" };
const BODILESS = [204, 205, 304];

function streamOf(connection: Connection): Duplex {
  return new Duplex({
    read(): void {
      connection.read().then(
        (bytes) => this.push(bytes ?? null),
        (error) => this.destroy(error),
      );
    },
    write: (bytes, _, done) => void connection.write(bytes).then(() => done(), done),
  });
}

function secured(socket: Duplex, { hostname }: URL): Duplex {
  const host = hostname.replace(/^\[|\]$/g, "");
  const { common, extra } = hostAuthorities();
  return connect({ socket, host, servername: isIP(host) ? undefined : host, ca: [...common, ...extra] });
}

export async function get(url: URL, connection: Connection, signal: AbortSignal): Promise<Response> {
  const plain = streamOf(connection);
  const asking = request({
    createConnection: () => (url.protocol === "https:" ? secured(plain, url) : plain),
    path: url.pathname + url.search,
    headers: { ...HEADERS, host: url.host },
    signal,
  });
  // A later failure reaches whoever is reading the body.
  asking.on("error", () => {}).end();
  const [answer] = (await once(asking, "response")) as [IncomingMessage];
  const { statusCode: status = 500, headers } = answer;
  let body = BODILESS.includes(status) ? null : (Readable.toWeb(answer) as ReadableStream);
  // Some servers compress though they were not asked to.
  if (headers["content-encoding"] === "gzip") body = body?.pipeThrough(new DecompressionStream("gzip")) ?? null;
  return new Response(body, {
    status,
    headers: { "content-type": headers["content-type"] ?? "", location: headers.location ?? "" },
  });
}

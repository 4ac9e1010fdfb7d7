// A stand-in for a phone's native code, so that the page can be tested where there is no Kotlin. It passes the same
// transcripts as the Kotlin host.

import { randomBytes, randomUUID } from "node:crypto";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import * as fs from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { basename, join } from "node:path";
import { rootCertificates } from "node:tls";
import Database from "libsql";
import { CAPABILITIES, type Capability, type Params } from "../../mobile-bridge/channel/capabilities.ts";
import { ChannelError, readFrame, TOKEN_MARK } from "../../mobile-bridge/channel/frames.ts";
import { Peer } from "../../mobile-bridge/channel/peer.ts";
import { CHUNK_BYTES } from "../../mobile-bridge/channel/values.ts";
import { ASSETS, type NativeSide } from "./native.ts";

type Methods = { [Name in Capability]: (params: Params<Name>, signal: AbortSignal) => unknown };
interface Stream {
  chunks?: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  write?(bytes: Uint8Array): unknown;
  end?(): unknown;
  close?(abort: boolean): unknown;
}

const refuse = (code: string, message: string): never => {
  throw new ChannelError(code, message);
};

function storeIn(folder: string) {
  const file = join(folder, "store.db");
  const database = new Database(file);
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS entries (space TEXT, key TEXT, value BLOB, UNIQUE (space, key))`);
  const prepared = new Map();
  const statement = (sql: string) => prepared.get(sql) ?? prepared.set(sql, database.prepare(sql)).get(sql);
  const get = (space: string, key: string) => {
    const [row] = statement("SELECT value FROM entries WHERE space = ? AND key = ?").all([space, key]);
    return row ? new Uint8Array(row.value) : null;
  };
  const keys = ({ space, lower, skipsLower, upper, reverse, limit }: Params<"store.keys">): string[] =>
    statement(
      `SELECT key FROM entries WHERE space = ? AND key >${skipsLower ? "" : "="} ? AND key < ?
       ORDER BY key ${reverse ? "DESC" : ""} LIMIT ?`,
    )
      .all([space, lower, upper, limit])
      .map(({ key }: { key: string }) => key);
  const write = database.transaction(({ space, rows, expected }: Params<"store.write">) => {
    const isSo = ([key, value]: (typeof rows)[number], found = get(space, key)) =>
      found && value ? Buffer.compare(found, value) === 0 : found === value;
    if (!expected.every((row) => isSo(row))) return false;
    for (const [key, value] of rows) {
      if (value) statement("REPLACE INTO entries VALUES (?, ?, ?)").run([space, key, Buffer.from(value)]);
      else statement("DELETE FROM entries WHERE space = ? AND key = ?").run([space, key]);
    }
    return true;
  });
  return {
    "store.get": ({ space, keys }) => keys.map((key) => get(space, key)),
    "store.has": ({ space, keys }) => keys.map((key) => get(space, key) !== null),
    "store.keys": keys,
    "store.scan": (bounds) => keys(bounds).map((key) => [key, get(bounds.space, key)]),
    "store.write": (params) => write(params),
    "store.drop": ({ space }) => void statement("DELETE FROM entries WHERE space = ?").run([space]),
    "store.compact": () => void database.exec("VACUUM"),
    "store.usage": () => ({ usedBytes: fs.statSync(file).size, freeBytes: fs.statfsSync(file).bavail * 4096 }),
  } satisfies Partial<Methods>;
}

/** An end that may be the start of one of the forms is held back until the next bytes show whether it is. */
async function* blotted(body: AsyncIterable<Buffer>, forms: string[], hide: (text: string) => string) {
  let held = "";
  for await (const chunk of body) {
    const text = hide(held + chunk.toString("latin1"));
    held = text.slice(-Math.max(...forms.map(({ length }) => length)));
    while (!forms.some((form) => form.startsWith(held))) held = held.slice(1);
    yield Buffer.from(text.slice(0, text.length - held.length), "latin1");
  }
  if (held) yield Buffer.from(held, "latin1");
}

export function nodeHost(folder: string): NativeSide {
  const streams = new Map<string, Stream>();
  const secrets = new Map<string, string>();
  let person: Parameters<NativeSide["will"]>[0] = {};
  let page: { token: string; peer: Peer } | undefined;
  const add = (stream: Stream, id = randomUUID()) => {
    streams.set(id, stream);
    return { stream: id };
  };
  const find = (id: string) => streams.get(id) ?? refuse("no-stream", "The stream has been closed.");

  const methods: Methods = {
    ...storeIn(folder),
    "asset.read": ({ name }) => {
      if (!/^[\w-][\w.+-]*(\/[\w-][\w.+-]*)*$/.test(name)) refuse("bad-call", "That is no asset's name.");
      return fs.existsSync(join(ASSETS, name)) ? fs.readFileSync(join(ASSETS, name)) : null;
    },
    "stream.read": async ({ stream }) => (await find(stream).chunks?.next())?.value ?? null,
    "stream.write": async ({ stream, bytes }) => void (await find(stream).write?.(bytes)),
    "stream.end": ({ stream }) => void find(stream).end?.(),
    "stream.close": ({ stream, abort }) => {
      streams.get(stream)?.close?.(abort);
      streams.delete(stream);
    },
    "http.open": async ({ url, method, headers, body, key }, signal) => {
      if (!/^https?:/.test(url)) refuse("bad-call", "Only http and https.");
      const secret = key && url.startsWith(`${key.slot.replace(/^\w+\//, "")}/`) ? secrets.get(key.slot) : undefined;
      const basic = btoa(`x-access-token:${secret}`);
      const forms = {
        authorization: ["authorization", `Bearer ${secret}`],
        "x-api-key": ["x-api-key", secret],
        basic: ["authorization", `Basic ${basic}`],
      };
      const added = key && secret ? [forms[key.header]] : [];
      const asking = request(url, { method, headers: Object.fromEntries([...headers, ...added]), signal });
      const [answer] = await once(asking.on("error", () => {}).end(body ?? undefined), "response");
      const hide = (said: string) => (secret ? said.replaceAll(secret, "[key]").replaceAll(basic, "[key]") : said);
      const isHidden = secret && secret.length >= (answer.statusCode < 300 ? 20 : 8);
      const chunks = isHidden ? blotted(answer, [secret, basic], hide) : answer[Symbol.asyncIterator]();
      return {
        ...add({ chunks, close: () => answer.destroy() }),
        status: answer.statusCode,
        headers: Object.entries(answer.headers).map(([name, value]) => [name, hide(String(value))]),
      };
    },
    "socket.resolve": async ({ name }) => (await lookup(name, { all: true })).map(({ address }) => address),
    "socket.dial": async ({ address, port }, signal) => {
      if (!/^([\d.]+|[\da-f.]*:[\da-f:.]*)$/i.test(address)) refuse("bad-call", "That is no IP address.");
      const socket = connect({ host: address, port, allowHalfOpen: true }).on("error", () => {});
      await once(socket, "connect", { signal });
      return add({
        chunks: socket.iterator({ destroyOnReturn: false }),
        write: (bytes) => new Promise((done) => socket.write(bytes, done)),
        end: () => socket.end(),
        close: () => socket.destroy(),
      });
    },
    "socket.authorities": () => rootCertificates,
    "secret.enter": ({ slot }) => Boolean(person.type && secrets.set(slot, person.type.trim())),
    "secret.keep": ({ slot, key }) =>
      slot.startsWith("hub/") ? void secrets.set(slot, key) : refuse("bad-call", "That is no hub's slot."),
    "secret.has": ({ slot }) => secrets.has(slot),
    "secret.delete": ({ slot }) => void secrets.delete(slot),
    "picker.open": () =>
      (person.pick ?? []).map((path) => ({
        ...add({ chunks: fs.createReadStream(path, { highWaterMark: CHUNK_BYTES })[Symbol.asyncIterator]() }),
        name: basename(path),
      })),
    "picker.save": () => {
      const path = person.saveTo;
      if (!path) return null;
      fs.writeFileSync(path, "");
      return add({ write: (bytes) => fs.appendFileSync(path, bytes), close: (abort) => abort && fs.rmSync(path) });
    },
    "notice.show": (params) => void side.shown.push({ method: "notice.show", ...params }),
    "work.show": (params) => void side.shown.push({ method: "work.show", ...params }),
  };

  const serve = (method: string, params: unknown, signal: AbortSignal) => {
    const name = method as Capability;
    const parsed = Object.hasOwn(CAPABILITIES, name) && CAPABILITIES[name][0].safeParse(params).data;
    return parsed
      ? methods[name](parsed as never, signal)
      : refuse("bad-call", `There is no ${method} that takes this.`);
  };
  const side: NativeSide = {
    shown: [],
    onFrame: () => {},
    load: async () => {
      side.close();
      const token = randomBytes(16).toString("hex");
      page = { token, peer: new Peer(token, "native", (frame) => side.onFrame(frame), serve) };
      return { token, html: fs.readFileSync(join(ASSETS, "index.html"), "utf8").replace(TOKEN_MARK, token) };
    },
    receive: (text) => {
      const frame = page && readFrame(page.token, text);
      if (frame?.lane === "native") page?.peer.receive(frame);
    },
    tell: (method, params) => void page?.peer.call(method, params).catch(() => {}),
    will: (next) => {
      person = next;
    },
    close: () => {
      page?.peer.close(new Error("The page has gone."));
      for (const stream of streams.values()) stream.close?.(true);
      streams.clear();
    },
  };
  return side;
}

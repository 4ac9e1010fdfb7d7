// Fetches a page from a guest's server, and puts all that it names inside it, since its frame can load nothing.

import type { GuestServer } from "../../worker/app/terminals.ts";
import type { GuestRequest, GuestResponse } from "../../worker/sandbox/network/http.ts";
import { engine } from "../engine.ts";
import { dataUrlOf } from "../parts/pictures.ts";
import bridge from "./bridge.js?raw";

const MAX_REDIRECTS = 10;
const MAX_RESOURCES = 2000;
const CSS_ADDRESS = /(url\(\s*["']?|@import\s+["'])(?!data:|#)([^"')]+)/g;
const IMPORT = /(\b(?:from|import)\s*\(?\s*["'])(\.{0,2}\/[^"']+)/g;

export interface Answer extends GuestResponse {
  readonly url: URL;
}

export const originOf = ({ port }: GuestServer): string => `http://localhost:${port}`;
const headerOf = ({ headers }: GuestResponse, wanted: string): string | undefined =>
  headers.find(([name]) => name === wanted)?.[1];
const textOf = ({ body }: GuestResponse): string => new TextDecoder().decode(body);

/** Only this one server can be asked. */
export async function ask(
  server: GuestServer,
  url: URL,
  request: Omit<GuestRequest, "path"> = {},
  redirects = 0,
): Promise<Answer> {
  if (!["localhost", "127.0.0.1"].includes(url.hostname) || Number(url.port || 80) !== server.port) {
    throw new Error(`${url.origin} is outside the sandbox.`);
  }
  const response = await engine.terminals.request(server, { ...request, path: url.pathname + url.search });
  const next = response.status >= 300 && response.status < 400 && headerOf(response, "location");
  if (!next || redirects === MAX_REDIRECTS) return { ...response, url };
  return ask(server, new URL(next, url), response.status >= 307 ? request : {}, redirects + 1);
}

async function replaceEach(
  text: string,
  pattern: RegExp,
  replace: (address: string) => Promise<string>,
): Promise<string> {
  const replacements = await Promise.all(Array.from(text.matchAll(pattern), ([, , address = ""]) => replace(address)));
  return text.replace(pattern, (_, lead: string) => lead + replacements.shift());
}

class Packer {
  /** An import map's entries. Modules may import each other in a circle, so none can hold another. */
  readonly imports: Record<string, string> = {};
  readonly #server: GuestServer;
  #resources = 0;

  constructor(server: GuestServer) {
    this.#server = server;
  }

  /** What cannot be had is left empty, as a broken link would be. */
  async resource(address: string, base: URL): Promise<string> {
    const answer = await this.#get(address, base);
    if (!answer) return "data:,";
    const type = headerOf(answer, "content-type") ?? "";
    const content = type.startsWith("text/css") ? await this.styles(textOf(answer), answer.url) : answer.body;
    return dataUrlOf(new Blob([content as BlobPart], { type: type.replaceAll(" ", "") }));
  }

  styles(css: string, base: URL): Promise<string> {
    return replaceEach(css, CSS_ADDRESS, (address) => this.resource(address, base));
  }

  module(code: string, base: URL): Promise<string> {
    return replaceEach(code, IMPORT, async (address) => {
      const name = `guest/${new URL(address, base).href}`;
      if (name in this.imports) return name;
      this.imports[name] = "data:,";
      const answer = await this.#get(address, base);
      if (answer) {
        // Two modules with the same text must still be two.
        const code = `${await this.module(textOf(answer), answer.url)}\n//${name}`;
        this.imports[name] = await dataUrlOf(new Blob([code], { type: "text/javascript" }));
      }
      return name;
    });
  }

  async #get(address: string, base: URL): Promise<Answer | undefined> {
    if (++this.#resources > MAX_RESOURCES || !URL.canParse(address, base)) return undefined;
    const answer = await ask(this.#server, new URL(address, base)).catch(() => undefined);
    return answer && answer.status < 400 ? answer : undefined;
  }
}

/** A parsed document is inert: nothing in it loads or runs here. */
export async function pageOf(server: GuestServer, answer: Answer): Promise<string> {
  const { url } = answer;
  const type = headerOf(answer, "content-type") ?? "text/html";
  const page = new DOMParser().parseFromString(type.includes("html") ? textOf(answer) : "<!doctype html>", "text/html");
  const element = (tag: string, properties: object): HTMLElement => Object.assign(page.createElement(tag), properties);
  if (type.startsWith("image/"))
    page.body.append(element("img", { src: await dataUrlOf(new Blob([answer.body as BlobPart], { type })) }));
  else if (!type.includes("html")) page.body.append(element("pre", { textContent: textOf(answer) }));

  const packer = new Packer(server);
  const pack = async (each: Element): Promise<void> => {
    const attribute = each.localName === "link" ? "href" : "src";
    const address = each.getAttribute(attribute);
    each.removeAttribute("integrity");
    each.removeAttribute("srcset");
    if (each.localName === "style") each.textContent = await packer.styles(each.textContent, url);
    else if (each.getAttribute("type") === "module") {
      each.removeAttribute("src");
      each.textContent = await packer.module(
        address ? `import "${/^\.{0,2}\//.test(address) ? "" : "./"}${address}";` : each.textContent,
        url,
      );
    } else if (address && !address.startsWith("data:"))
      each.setAttribute(attribute, await packer.resource(address, url));
  };
  await Promise.all(
    Array.from(page.querySelectorAll("style, script, img, audio, video, source, link[rel~=stylesheet]"), pack),
  );
  const first = element("script", { textContent: bridge });
  first.dataset.address = url.href;
  page.head.prepend(
    first,
    element("script", {
      type: "importmap",
      textContent: JSON.stringify({ imports: packer.imports }).replaceAll("<", "\\u003c"),
    }),
  );
  return `<!doctype html>${page.documentElement.outerHTML}`;
}

// The page's one inline script. It opens the channel, checks all that comes in, and loads the other scripts through it.

import type { ZodMiniType } from "zod/mini";
import { CAPABILITIES, type Native } from "../channel/capabilities.ts";
import { ChannelError, type Lane, readFrame } from "../channel/frames.ts";
import { PAGE_CALLS, type PageMethods } from "../channel/page-calls.ts";
import { Peer } from "../channel/peer.ts";
import { STATIC_IMPORT } from "./imports.ts";

/** What the rest of the page is given. */
export interface Boot {
  readonly native: Native;
  readonly app: Peer;
  /** An address from which a script among the assets can be run. */
  scriptUrl(name: string): Promise<string>;
}

interface Mailbox {
  postMessage(text: string): void;
}

interface Globals {
  readonly ReactNativeWebView?: Mailbox;
  readonly BothyNative?: Mailbox;
  readonly webkit?: { readonly messageHandlers: { readonly bothy?: Mailbox } };
  bothyReceive(text: string): void;
  bothyImport(name: string): Promise<unknown>;
}

const MAILBOX_POLL_MS = 5;
const globals = globalThis as unknown as Globals;
const findMailbox = (): Mailbox | undefined =>
  globals.ReactNativeWebView?.postMessage
    ? globals.ReactNativeWebView
    : (globals.BothyNative ?? globals.webkit?.messageHandlers.bothy);

function checked<Value>(shape: ZodMiniType | undefined, value: unknown, what: string): Value {
  const result = shape?.safeParse(value);
  if (result?.success) return result.data as Value;
  throw new ChannelError("bad-call", `${what} has the wrong shape.`);
}

function scriptsOver(native: Native): Boot["scriptUrl"] {
  const urls = new Map<string, Promise<string>>();
  const read = async (name: string): Promise<string> => {
    const bytes = await native("asset.read", { name });
    if (!bytes) throw new Error(`The app's assets lack ${name}.`);
    return new TextDecoder().decode(bytes);
  };
  // The scripts that every start needs come in one call.
  const first: Promise<Record<string, string>> = read("start.json").then(JSON.parse);
  const link = async (name: string): Promise<string> => {
    const code = (await first)[name] ?? (await read(name));
    const needed = Array.from(code.matchAll(STATIC_IMPORT), ([, other]) => urlOf(other as string));
    const linked = await Promise.all(needed);
    const source = code.replace(STATIC_IMPORT, () => `"${linked.shift()}"`);
    return URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  };
  const urlOf = (name: string): Promise<string> => {
    const url = urls.get(name) ?? link(name);
    urls.set(name, url);
    return url;
  };
  return urlOf;
}

async function boot(): Promise<void> {
  const holder = document.querySelector("meta[name=token]") as HTMLMetaElement;
  const token = holder.content;
  holder.remove();
  // React Native may add its own just after the page has begun.
  while (!findMailbox()) await new Promise((resume) => setTimeout(resume, MAILBOX_POLL_MS));
  const mailbox = findMailbox() as Mailbox;
  const peerOn = (lane: Lane): Peer =>
    new Peer(
      token,
      lane,
      (text) => mailbox.postMessage(text),
      async (method, params) => {
        const shape = new Map<string, ZodMiniType>(Object.entries(PAGE_CALLS[lane])).get(method);
        const given = checked<never>(shape, params, `The call to ${method}`);
        return (await started)[method as keyof PageMethods](given);
      },
    );
  const peers = { native: peerOn("native"), app: peerOn("app") };
  const native: Native = async (name, params, signal) =>
    checked(CAPABILITIES[name][1], await peers.native.call(name, params, signal), `The answer to ${name}`);
  const scriptUrl = scriptsOver(native);
  globals.bothyReceive = (text) => {
    const frame = readFrame(token, text);
    if (frame) peers[frame.lane].receive(frame);
  };
  // react-native-webview can let a navigation through. What is called by this name cannot reach the page that follows.
  Object.assign(globals, { [token]: globals.bothyReceive });
  addEventListener("pagehide", () => peers.app.call("restart", {}));
  globals.bothyImport = async (name) => import(await scriptUrl(name));
  const started: Promise<PageMethods> = globals.bothyImport("main.js").then((main) => {
    if (!isSecureContext)
      throw new ChannelError("insecure-page", "The page must be loaded with its https base address.");
    return (main as typeof import("./main.ts")).start({ native, app: peers.app, scriptUrl });
  });
  await started.then(
    () => peers.app.call("ready", {}),
    (error: Error) => peers.app.call("failed", { message: error.message }),
  );
}

boot();

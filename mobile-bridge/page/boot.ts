// The page's one inline script. It opens the channel and loads the rest of the app's assets through it.

import { ChannelError, type Lane, readFrame } from "../channel/frames.ts";
import { Peer, type Serve } from "../channel/peer.ts";

/** What the rest of the page is given. */
export interface Boot {
  readonly peers: Readonly<Record<Lane, Peer>>;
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

const STATIC_IMPORT = /(?<=from|import)"asset:\/([^"]+)"/g;
const MAILBOX_POLL_MS = 5;
const globals = globalThis as unknown as Globals;
const findMailbox = (): Mailbox | undefined =>
  globals.ReactNativeWebView?.postMessage
    ? globals.ReactNativeWebView
    : (globals.BothyNative ?? globals.webkit?.messageHandlers.bothy);

function scriptsOver(native: Peer): Boot["scriptUrl"] {
  const urls = new Map<string, Promise<string>>();
  const link = async (name: string): Promise<string> => {
    const bytes = await native.call("asset.read", { name });
    if (!(bytes instanceof Uint8Array)) throw new Error(`The app's assets lack ${name}.`);
    const code = new TextDecoder().decode(bytes);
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
      async (...call) => (await started)[lane](...call),
    );
  const peers = { native: peerOn("native"), app: peerOn("app") };
  const scriptUrl = scriptsOver(peers.native);
  globals.bothyReceive = (text) => {
    const frame = readFrame(token, text);
    if (frame) peers[frame.lane].receive(frame);
  };
  // react-native-webview can let a navigation through. What is called by this name cannot reach the page that follows.
  Object.assign(globals, { [token]: globals.bothyReceive });
  addEventListener("pagehide", () => peers.app.call("restart", {}));
  globals.bothyImport = async (name) => import(await scriptUrl(name));
  const started: Promise<Record<Lane, Serve>> = globals.bothyImport("main.js").then((main) => {
    if (!isSecureContext)
      throw new ChannelError("insecure-page", "The page must be loaded with its https base address.");
    return (main as typeof import("./main.ts")).start({ peers, scriptUrl });
  });
  await started.then(
    () => peers.app.call("ready", {}),
    (error: Error) => peers.app.call("failed", { message: error.message }),
  );
}

boot();

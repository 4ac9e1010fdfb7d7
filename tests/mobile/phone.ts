// A phone made of a real WebView, a native side and the package's own bridge.

import type { MobileEvent } from "../../mobile-bridge/channel/device.ts";
import { Bridge } from "../../mobile-bridge/client/bridge.ts";
import type { OpenNative } from "./native.ts";
import { nodeHost } from "./node-host.ts";
import type { OpenWebView } from "./web-views.ts";

export async function openPhone(folder: string, openView: OpenWebView, openNative: OpenNative = nodeHost) {
  const native = await openNative(folder);
  const events: MobileEvent[] = [];
  /** Hears every frame, either way. */
  const taps = new Set<(frame: string) => void>();
  const tapped = (frame: string) => {
    for (const tap of taps) tap(frame);
    return frame;
  };
  const view = await openView(
    folder,
    (frame) => bridge.receive(tapped(frame)),
    () => bridge.start(),
  );
  const toPage = (frame: string) => view.post(tapped(frame));
  const load = async () => {
    const { html, token } = await native.load();
    bridge.attach(token);
    await view.load(html);
  };
  const bridge = new Bridge({ load, toPage, toNative: (frame) => native.receive(frame) });
  native.onFrame = toPage;
  bridge.listen((event) => void events.push(event));
  const engine = bridge.engine("main");

  /** Runs a command in the sandbox. */
  const shell = async (command: string) => {
    const terminal = crypto.randomUUID();
    let output = "";
    const { promise, resolve } = withResolvers<string>();
    const stop = bridge.listen((event) => {
      if (!("terminal" in event) || event.terminal !== terminal) return;
      if (event.type === "terminal-exit") resolve(output.replaceAll("\r", ""));
      else output += "text" in event ? event.text : event.message;
    });
    await engine.terminals.open(terminal, { columns: 200, rows: 24 }, command);
    return promise.finally(stop);
  };
  const close = async () => {
    bridge.stop("The test has ended.");
    await view.close();
    native.close();
  };
  return { bridge, engine, device: bridge.device, native, view, events, taps, shell, close };
}

export function withResolvers<T = void>() {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

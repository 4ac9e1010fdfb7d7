// A WebView and a native side in a process of their own, for the example's tests, which run under Jest.

import { nodeHost } from "./node-host.ts";
import { WEB_VIEWS } from "./web-views.ts";

const folder = process.argv[2] as string;
const say = (word: string, value?: unknown) => void (process.connected && process.send?.([word, value]));
const native = nodeHost(folder);
native.onFrame = (frame) => say("fromNative", frame);
const view = await WEB_VIEWS.Chromium.open(
  folder,
  (frame) => say("fromPage", frame),
  () => say("died"),
);
const orders = {
  load: async () => say("page", await native.load()),
  toNative: native.receive,
  will: native.will,
  show: view.load,
  run: (script: string) =>
    view
      .page?.()
      ?.evaluate(script)
      .catch(() => {}),
  kill: view.kill,
  read: async () =>
    say(
      "text",
      await view
        .page?.()
        .innerText("body")
        .catch(() => ""),
    ),
};
process.on("message", ([word, value]) => orders[word](value));
process.on("disconnect", () => view.close().then(() => process.exit()));
say("open");

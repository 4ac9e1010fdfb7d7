// Stands in for the two native parts, by relaying them to the real page in Chromium (tests/mobile/relay.ts).

import { fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { useEffect, useImperativeHandle } from "react";
import { DeviceEventEmitter, NativeModules, View } from "react-native";

const heard = new EventEmitter();
let relay: ReturnType<typeof fork>;

export const order = (word: string, ...values: unknown[]) => void (relay.connected && relay.send([word, ...values]));

export async function startPhone(folder: string) {
  const cwd = `${__dirname}/../../..`;
  relay = fork("tests/mobile/relay.ts", [folder], { cwd, execArgv: ["--import", "tsx"] });
  relay.on("message", ([word, value]) => heard.emit(word, value));
  await once(heard, "open");
  NativeModules.Bothy = {
    load: async () => {
      order("load");
      return (await once(heard, "page"))[0];
    },
    receive: (frame: string) => order("toNative", frame),
    close: () => {},
    addListener: () => {},
    removeListeners: () => {},
  };
}

export async function stopPhone() {
  relay.disconnect();
  await once(relay, "exit");
}

let inject = (script: string) => order("run", script);

heard.on("fromNative", (frame) => {
  if (NativeModules.Bothy?.deliver) NativeModules.Bothy.deliver(frame);
  else DeviceEventEmitter.emit("bothyFrame", frame);
});

/** The native module gives frames to the page itself, and `injectJavaScript` goes nowhere but to `onInjected`. */
export function asAndroid(onInjected: (script: string) => void) {
  inject = onInjected;
  NativeModules.Bothy.deliver = (frame: string) => order("run", `bothyReceive(${JSON.stringify(frame)})`);
}

export function WebView({ ref, ...props }) {
  useImperativeHandle(ref, () => ({
    injectJavaScript: (script: string) => inject(script),
  }));
  useEffect(() => {
    const onFrame = (data: string) => props.onMessage({ nativeEvent: { data } });
    heard.on("fromPage", onFrame).on("died", props.onRenderProcessGone);
    order("show", props.source.html);
    return () => void heard.off("fromPage", onFrame).off("died", props.onRenderProcessGone);
  }, []);
  return <View testID="web-view" {...props} />;
}

export async function pageText() {
  order("read");
  return (await once(heard, "text"))[0];
}

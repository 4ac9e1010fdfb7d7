// Holds the WebView that the engine runs in, and carries frames between it, native code and the hooks.

import { createContext, type ReactNode, useContext, useEffect, useMemo, useRef, useState } from "react";
import { Linking, NativeEventEmitter, NativeModules, View } from "react-native";
import { WebView } from "react-native-webview";
import { PAGE_ADDRESS } from "../channel/frames.ts";
import { Bridge } from "../client/bridge.ts";

interface Page {
  readonly html: string;
  readonly token: string;
}

interface NativeHost {
  /** Ends all that the last page had open. */
  load(): Promise<Page>;
  receive(frame: string): void;
  /** Android's reaches the WebView itself, since `injectJavaScript` waits there while the app is in the background. */
  deliver?(frame: string): void;
  /** No page follows, so no run is shown as at work. */
  close(): void;
}

interface Box {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

interface Measurable {
  measureInWindow(then: (left: number, top: number, width: number, height: number) => void): void;
}

interface Provided {
  readonly bridge: Bridge;
  readonly workspace: string;
  /** Lays the WebView over this view, or with none hides it. */
  cover(view: Measurable | null): void;
}

export interface BothyProviderProps {
  /** The workspace that the hooks use. One that is new is made. */
  readonly workspace?: string;
  /** The person tapped a notification, or chose a workspace on Bothy's screens. */
  readonly onOpen?: (workspace: string, run?: string) => void;
  readonly children?: ReactNode;
}

const FILL = { flex: 1 };
/** It stays in the window, since the system slows and ends a WebView that is in none. */
const HIDDEN = { position: "absolute", left: 0, top: 0, width: 1, height: 1, opacity: 0 } as const;
const Context = createContext<Provided | undefined>(undefined);

export function useProvided(): Provided {
  const provided = useContext(Context);
  if (!provided) throw new Error("Bothy's hooks need a <BothyProvider> above them.");
  return provided;
}

function nativeHost(): NativeHost {
  if (NativeModules.Bothy) return NativeModules.Bothy;
  throw new Error("The app was built without bothy-mobile's native code. Run `pod install`, and build it again.");
}

/** Only the bundled page is ever shown. A link on Bothy's screens opens in the browser. */
function mayLoad({ url }: { readonly url: string }): boolean {
  if (url === PAGE_ADDRESS || url === "about:blank") return true;
  if (/^https?:\/\//.test(url) && !url.startsWith(PAGE_ADDRESS)) Linking.openURL(url).catch(() => {});
  return false;
}

/** Put one around the whole app. */
export function BothyProvider({ workspace = "main", onOpen, children }: BothyProviderProps): ReactNode {
  const root = useRef<Measurable>(null);
  const webView = useRef<{ injectJavaScript(script: string): void }>(null);
  const [page, setPage] = useState<Page>();
  const [box, setBox] = useState<Box>();
  const [{ bridge, toPage, cover }] = useState(() => {
    let token = "";
    const toPage = (frame: string): void => {
      const host = nativeHost();
      if (host.deliver) host.deliver(frame);
      else webView.current?.injectJavaScript(`window["${token}"]?.(${JSON.stringify(frame)});true`);
    };
    const load = async (): Promise<void> => {
      setPage(undefined);
      const loaded = await nativeHost().load();
      token = loaded.token;
      bridge.attach(token);
      setPage(loaded);
    };
    let covered: Measurable | null = null;
    const cover: Provided["cover"] = (view) => {
      covered = view;
      if (!view) return setBox(undefined);
      root.current?.measureInWindow((x, y) =>
        view.measureInWindow(
          (left, top, width, height) => covered === view && setBox({ left: left - x, top: top - y, width, height }),
        ),
      );
    };
    const bridge = new Bridge({ load, toPage, toNative: (frame) => nativeHost().receive(frame) });
    return { bridge, toPage, cover };
  });
  useEffect(() => {
    const host: NativeHost | undefined = NativeModules.Bothy;
    const emitter = host && !host.deliver ? new NativeEventEmitter(NativeModules.Bothy) : undefined;
    const frames = emitter?.addListener("bothyFrame", toPage);
    const unwatch = bridge.watch(() => bridge.status.state === "failed" && host?.close());
    bridge.start();
    return () => {
      frames?.remove();
      bridge.stop("The BothyProvider has been unmounted.");
      unwatch();
    };
  }, [bridge, toPage]);
  useEffect(() => bridge.listen((event, id) => event.type === "opened" && onOpen?.(id, event.run)), [bridge, onOpen]);
  const provided = useMemo(() => ({ bridge, workspace, cover }), [bridge, workspace, cover]);
  return (
    <View ref={root as never} style={FILL} collapsable={false}>
      <Context value={provided}>{children}</Context>
      <View
        nativeID={page?.token}
        collapsable={false}
        style={box ? { position: "absolute", ...box } : HIDDEN}
        pointerEvents={box ? "auto" : "none"}
        accessibilityElementsHidden={!box}
        importantForAccessibility={box ? "auto" : "no-hide-descendants"}
      >
        {page && (
          <WebView
            key={page.token}
            ref={webView as never}
            source={{ html: page.html, baseUrl: PAGE_ADDRESS }}
            // What is not on this list is handed to other apps without asking `mayLoad`.
            originWhitelist={["*"]}
            onShouldStartLoadWithRequest={mayLoad}
            onMessage={({ nativeEvent }: { nativeEvent: { data: string } }) => bridge.receive(nativeEvent.data)}
            onContentProcessDidTerminate={() => bridge.start()}
            onRenderProcessGone={() => bridge.start()}
            setSupportMultipleWindows={false}
            allowsLinkPreview={false}
            bounces={false}
          />
        )}
      </View>
    </View>
  );
}

/** Bothy's own screens, with the editor, sheets, history and terminal, in the room that this view is given. */
export function BothyScreens(): ReactNode {
  const { bridge, workspace, cover } = useProvided();
  const view = useRef<Measurable>(null);
  const [, fail] = useState();
  useEffect(() => {
    const show = (): void => {
      if (bridge.status.state !== "ready") return;
      bridge.device.showScreens(workspace).catch((error) => {
        // The status tells of an engine that has stopped. Anything else goes to the nearest error boundary.
        if (bridge.status.state !== "ready") return;
        fail(() => {
          throw error;
        });
      });
    };
    show();
    return bridge.watch(show);
  }, [bridge, workspace]);
  useEffect(() => () => cover(null), [cover]);
  return (
    <View
      ref={view as never}
      style={FILL}
      collapsable={false}
      testID="bothy-screens"
      onLayout={() => cover(view.current)}
    />
  );
}

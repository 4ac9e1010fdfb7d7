// Draws Bothy's own screens in the WebView, over the engine that the app is using.

import "../../web/tokens.css";
import "../../web/start/start.css";
import { embed, tellScreens } from "../../web/engine.ts";
import { language } from "../../web/language.ts";
import icon from "../../web/public/icon.svg";
import { render } from "../../web/shell/render.tsx";
import { followTheme } from "../../web/theme.ts";
import type { AppEngine, EngineEvent } from "../../worker/app/engine.ts";
import type { MobileDevice } from "../channel/device.ts";
import { PAGE_ADDRESS } from "../channel/frames.ts";
import type { Phone } from "./phone.ts";
import { findWorkspace, listFrom } from "./workspace-list.ts";

let shown: string | undefined;

export async function showScreens(phone: Phone, device: MobileDevice, id: string, engine: AppEngine): Promise<void> {
  // The screens take one workspace for each load of the page. The app repeats this call to the next.
  if (shown !== undefined) return shown === id ? undefined : phone.restart();
  shown = id;
  listFrom(device);
  const [styles, workspace] = await Promise.all([fetch(`${PAGE_ADDRESS}main.css`), findWorkspace(id)]);
  document.head.append(Object.assign(document.createElement("style"), { textContent: await styles.text() }));
  embed(engine, workspace ?? { id, name: id }, {
    icon,
    enterKey: device.enterKey,
    enterGitToken: device.enterGitToken,
    joinRoom: device.joinRoom,
    save: device.save,
    open: (wanted = id) => (wanted === id ? phone.restart() : phone.emit(wanted, { type: "opened" })),
  });
  phone.listeners.add((from, event) => from === id && tellScreens(event as EngineEvent));
  followTheme();
  document.documentElement.lang = language.get();
  render(document.getElementById("root") as HTMLElement);
}

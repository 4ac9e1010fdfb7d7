// The landing page. Nothing of the app loads until a person reaches for a button.

import { language } from "../language.ts";
import { FIRST, SAMPLE } from "./address.ts";
import { button, element, logo, root } from "./elements.ts";
import { t } from "./strings.ts";

export function showLanding(onOpen: (workspace: string) => void): void {
  const switchLanguage = (): void => {
    language.set(language.get() === "en" ? "zh-CN" : "en");
    showLanding(onOpen);
  };
  const point = (title: string, about: string): HTMLElement =>
    element("li", "", element("h2", "", title), element("p", "muted", about));
  root.replaceChildren(
    element(
      "div",
      "landing",
      element("header", "row", logo(), element("b", "grow", "Bothy"), button("quiet", t.otherLanguage, switchLanguage)),
      element(
        "main",
        "",
        element("h1", "", t.headline),
        element("p", "lead muted", t.about),
        element(
          "div",
          "row",
          button("primary large", t.trySample, () => onOpen(SAMPLE)),
          button("large", t.startEmpty, () => onOpen(FIRST)),
        ),
        element("p", "muted", t.noAccount),
        element(
          "ul",
          "",
          point(t.ledger, t.ledgerAbout),
          point(t.linux, t.linuxAbout),
          point(t.offline, t.offlineAbout),
        ),
      ),
    ),
  );
}

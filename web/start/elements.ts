// The few elements of the screens that show before React has loaded.

import { t } from "./strings.ts";

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function button(className: string, label: string, onClick: () => void): HTMLElement {
  return Object.assign(element("button", `button ${className}`, label), { onclick: onClick });
}

export const logo = (): HTMLElement => Object.assign(element("img", "logo"), { src: "icon.svg", alt: "" });

export const root = document.getElementById("root") as HTMLElement;

export function showMessage(title: string, about: string, ...actions: HTMLElement[]): void {
  const words = element("div", "empty", logo(), element("h1", "", title), element("p", "", about), ...actions);
  words.role = "alert";
  root.replaceChildren(element("main", "start-message", words));
}

export const reloadButton = (): HTMLElement => button("primary", t.reload, () => location.reload());

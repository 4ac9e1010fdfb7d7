// Shortcuts, as they are pressed and as they are shown.

import type { ReactNode } from "react";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const NAMES: Readonly<Record<string, string>> = IS_APPLE
  ? { Mod: "⌘", Ctrl: "⌃", Alt: "⌥", Shift: "⇧", Enter: "↩" }
  : { Mod: "Ctrl" };
const CODES: Readonly<Record<string, string>> = { "`": "Backquote", ",": "Comma", ".": "Period" };

export function isPressed(keys: string, event: KeyboardEvent): boolean {
  const held = keys.replace("Mod", IS_APPLE ? "Meta" : "Ctrl").split("+");
  const key = held.pop() as string;
  const modifiers = { Ctrl: event.ctrlKey, Meta: event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  if (event.getModifierState("AltGraph")) return false;
  if (Object.entries(modifiers).some(([name, isDown]) => isDown !== held.includes(name))) return false;
  // Where a key types no Latin letter, under Option or in another script, its place on the keyboard decides.
  const byPlace = !/^[a-z]$/i.test(event.key) && event.code === (CODES[key] ?? `Key${key}`);
  return byPlace || event.key.toLowerCase() === key.toLowerCase();
}

export function Keys({ keys }: { readonly keys: string }): ReactNode {
  return (
    <span className="keys" aria-hidden>
      {keys.split("+").map((key) => (
        <kbd key={key}>{NAMES[key] ?? key}</kbd>
      ))}
    </span>
  );
}

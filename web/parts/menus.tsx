// Menus of actions, from a button or at a point. What draws them loads when the first one opens.

import { Ellipsis, type LucideIcon } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { IconButton } from "./icon-button.tsx";
import { lazy } from "./lazy.tsx";
import { showOverlay } from "./overlays.tsx";
import { words } from "./strings.ts";
import { attempt } from "./toasts.tsx";

const MenuPopover = lazy(() => import("./menu-popover.tsx"), null);

export interface Action {
  readonly label: string;
  readonly icon?: LucideIcon;
  /** As in `Mod+Shift+F`, where Mod is ⌘ on Apple's devices and Ctrl elsewhere. */
  readonly keys?: string;
  readonly detail?: string;
  /** Given, true or false, for one of a set of choices. */
  readonly isChosen?: boolean;
  readonly isDanger?: boolean;
  readonly run: () => unknown;
}

/** Groups, with a line between them. False stands for an action that is not on offer now. */
export type Actions = readonly (readonly (Action | false)[])[];

export async function openMenu(label: string, at: Element | { x: number; y: number }, actions: Actions): Promise<void> {
  const groups = actions.map((group) => group.filter((action) => action !== false)).filter(({ length }) => length > 0);
  const box = at instanceof Element ? at.getBoundingClientRect() : new DOMRect(at.x, at.y);
  const chosen = await showOverlay<Action>((close) => (
    <MenuPopover label={label} box={box} groups={groups} onClose={close} />
  ));
  await attempt(() => chosen?.run());
}

/** The properties that make any button open a menu. */
export function opensMenu(label: string, actions: () => Actions | Promise<Actions>): object {
  const onClick = ({ currentTarget }: MouseEvent): unknown =>
    attempt(async () => openMenu(label, currentTarget, await actions()));
  return { "aria-haspopup": "menu", onClick };
}

interface Props {
  readonly label?: string;
  readonly icon?: LucideIcon;
  readonly actions: () => Actions;
}

export function MenuButton({ label = words.more, icon = Ellipsis, actions }: Props): ReactNode {
  return <IconButton icon={icon} label={label} {...opensMenu(label, actions)} />;
}

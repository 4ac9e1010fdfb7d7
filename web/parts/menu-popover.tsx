// An open menu.

import { type ReactNode, useRef } from "react";
import { I18nProvider, Menu, MenuItem, MenuSection, Popover } from "react-aria-components";
import { language } from "../language.ts";
import { ActionRow } from "./action-row.tsx";
import type { Action } from "./menus.tsx";

interface Props {
  readonly label: string;
  /** What it opens beside. */
  readonly box: DOMRect;
  readonly groups: readonly (readonly Action[])[];
  readonly onClose: (chosen?: Action) => void;
}

export default function MenuPopover({ label, box: { left, top, width, height }, groups, onClose }: Props): ReactNode {
  const anchor = useRef<HTMLDivElement>(null);
  return (
    <I18nProvider locale={language.get()}>
      <div ref={anchor} className="menu-anchor" style={{ left, top, width, height }} />
      <Popover
        className="popover"
        aria-label={label}
        triggerRef={anchor}
        placement="bottom start"
        offset={4}
        isOpen
        onOpenChange={() => onClose()}
      >
        <Menu aria-label={label} autoFocus="first" shouldFocusWrap escapeKeyBehavior="none">
          {groups.map((group, place) => {
            const idOf = (action: Action): string => `${place}/${group.indexOf(action)}`;
            return (
              <MenuSection
                key={group[0]?.label}
                selectionMode={group.some(({ isChosen }) => isChosen !== undefined) ? "single" : "none"}
                selectedKeys={group.filter(({ isChosen }) => isChosen).map(idOf)}
              >
                {group.map((action) => (
                  <MenuItem
                    key={idOf(action)}
                    id={idOf(action)}
                    className={action.isDanger ? "option removed" : "option"}
                    textValue={action.label}
                    onAction={() => onClose(action)}
                  >
                    <ActionRow action={action} />
                  </MenuItem>
                ))}
              </MenuSection>
            );
          })}
        </Menu>
      </Popover>
    </I18nProvider>
  );
}

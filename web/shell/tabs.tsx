// The strip of open tabs, and what each shows. A tab that has been seen stays mounted, so it keeps its state.

import { type LucideIcon, MessageSquare, PanelLeft, SquareTerminal, X } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { nameOf, parentOf } from "../../worker/workspace/paths.ts";
import { viewerFor } from "../files/viewers.ts";
import { useStore } from "../hooks.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { openMenu } from "../parts/menus.tsx";
import { Guarded } from "./guarded.tsx";
import { PAGES } from "./pages.ts";
import { togglePane } from "./shell-commands.tsx";
import { t } from "./strings.ts";
import { closeTabs, unsaved } from "./unsaved.ts";
import { isShown, openTab, type PageName, pathOfTab, places, type SidePane, type Tab, view } from "./view.ts";

function describe(tab: Tab): { readonly label: string; readonly Icon: LucideIcon } {
  const path = pathOfTab(tab);
  if (path === undefined) return { label: t[tab as PageName], Icon: PAGES[tab as PageName].icon };
  return { label: nameOf(path), Icon: viewerFor(path).icon };
}

const reveal = (element: HTMLElement | null): void =>
  void element?.scrollIntoView({ inline: "nearest", block: "nearest" });

function TabHandle({ tab }: { readonly tab: Tab }): ReactNode {
  const { tabs, active } = view.get();
  const { label, Icon } = describe(tab);
  const path = pathOfTab(tab);
  const isUnsaved = useStore(unsaved).has(path ?? "");
  const others = tabs.filter((other) => other !== tab);
  const hasNamesake = path && others.some((other) => describe(other).label === label);
  const showMenu = (event: MouseEvent): void => {
    event.preventDefault();
    openMenu(label, event.currentTarget, [
      [
        { label: t.closeTab, run: () => closeTabs([tab]) },
        { label: t.closeOthers, run: () => closeTabs(others) },
      ],
    ]);
  };
  return (
    <li ref={tab === active ? reveal : undefined} className="tab" data-unsaved={isUnsaved}>
      <button
        type="button"
        title={path}
        aria-current={tab === active}
        onClick={() => openTab(tab)}
        onAuxClick={({ button }) => button === 1 && closeTabs([tab])}
        onContextMenu={showMenu}
      >
        <Icon />
        <span className="grow">{label}</span>
        {hasNamesake && <small className="muted">{nameOf(parentOf(path))}</small>}
        {isUnsaved && <span className="unseen">{t.unsaved}</span>}
      </button>
      <IconButton icon={X} label={t.closeNamed(label)} onClick={() => closeTabs([tab])} />
    </li>
  );
}

export function TabStrip(): ReactNode {
  const toggle = (pane: SidePane, icon: LucideIcon, label: string): ReactNode => (
    <IconButton
      className="wide-only"
      icon={icon}
      label={label}
      aria-expanded={isShown(pane)}
      onClick={() => togglePane(pane)}
    />
  );
  return (
    <div className="bar tab-strip">
      {!isShown("files") && toggle("files", PanelLeft, t.toggleSidebar)}
      <nav aria-label={t.tabs}>
        <ul>
          {view.get().tabs.map((tab) => (
            <TabHandle key={tab} tab={tab} />
          ))}
        </ul>
      </nav>
      {toggle("terminal", SquareTerminal, t.toggleTerminal)}
      {toggle("chat", MessageSquare, t.toggleChat)}
    </div>
  );
}

/** Renders nothing until it is first shown. */
export function OnceSeen({ isSeen, children }: { readonly isSeen: boolean; readonly children: ReactNode }): ReactNode {
  const [wasSeen, setWasSeen] = useState(isSeen);
  if (isSeen && !wasSeen) setWasSeen(true);
  return wasSeen && <Guarded>{children}</Guarded>;
}

function Content({ tab, isActive }: { readonly tab: Tab; readonly isActive: boolean }): ReactNode {
  const path = pathOfTab(tab);
  const place = useStore(places).get(path ?? "");
  if (path === undefined) {
    const { Screen } = PAGES[tab as PageName];
    return <Screen isActive={isActive} />;
  }
  const { Screen } = viewerFor(path, place?.asText);
  return <Screen path={path} isActive={isActive} place={place} />;
}

export function TabContents(): ReactNode {
  const { tabs, active } = view.get();
  return tabs.map((tab) => (
    <div key={tab} className="column" hidden={tab !== active}>
      <OnceSeen isSeen={tab === active}>
        <Content tab={tab} isActive={tab === active} />
      </OnceSeen>
    </div>
  ));
}

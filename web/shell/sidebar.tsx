// The sidebar: the workspace, the pages, the file tree, and how safely it is all kept.

import { Command } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { canHaveCrew } from "../crew/crew.ts";
import { workspace } from "../engine.ts";
import { FileTree } from "../files/file-tree.tsx";
import { OfflineStatus } from "../offline/status.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { lazy } from "../parts/lazy.tsx";
import { Switcher } from "../workspaces/switcher.tsx";
import { PAGES } from "./pages.ts";
import { goTo, openPalette } from "./shell-commands.tsx";
import { t } from "./strings.ts";
import { type PageName, view } from "./view.ts";

const HubLinks = lazy(async () => ({ default: (await import("../rooms/sidebar.tsx")).HubLinks }));
const SyncLine = lazy(async () => ({ default: (await import("../rooms/sidebar.tsx")).SyncLine }));

export function Waiting({ count }: { readonly count: number }): ReactNode {
  return (
    count > 0 && (
      <span className="badge" role="img" aria-label={t.waiting(count)}>
        {count}
      </span>
    )
  );
}

export function PageLink({ page, children }: { readonly page: PageName; readonly children?: ReactNode }): ReactNode {
  const Icon = PAGES[page].icon;
  return (
    <button type="button" className="link-row" aria-current={view.get().active === page} onClick={() => goTo(page)}>
      <Icon />
      <span className="grow">{t[page]}</span>
      {children}
    </button>
  );
}

export function Sidebar({ waiting }: { readonly waiting: number }): ReactNode {
  const link = (page: PageName): ReactNode => (
    <PageLink page={page}>{page === "inbox" && <Waiting count={waiting} />}</PageLink>
  );
  return (
    <>
      <header className="row">
        <Switcher />
        <IconButton icon={Command} label={t.palette} onClick={() => openPalette()} />
      </header>
      <nav aria-label={t.pages}>
        {link("search")}
        {link("inbox")}
        {link("history")}
        {workspace.hub?.kind !== "room" && link("git")}
        {canHaveCrew() && link("agents")}
        <Suspense>{workspace.hub && <HubLinks />}</Suspense>
      </nav>
      <FileTree />
      <footer>
        {link("trash")}
        {link("settings")}
        <OfflineStatus>
          <Suspense>{workspace.hub && <SyncLine />}</Suspense>
        </OfflineStatus>
      </footer>
    </>
  );
}

// Making a room, sharing this workspace as one, joining one, and showing a link to pass on.

import "./rooms.css";
import type { ReactNode } from "react";
import { renderSVG } from "uqr";
import type { ListedWorkspace } from "../../hosts/browser/workspace-list.ts";
import type { HubWorkspace, Me } from "../../worker/sync/api.ts";
import { type Embedder, embedder, workspace } from "../engine.ts";
import { CopyButton } from "../parts/copy-button.tsx";
import { askText, choose, showModal } from "../parts/dialogs.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import { words } from "../parts/strings.ts";
import { addressOf } from "../start/address.ts";
import { workspaceName } from "../workspaces/switcher.tsx";
import { hubClient, linkTo, signIn } from "./hub.ts";
import { t } from "./strings.ts";

function go(address: string): void {
  const isHere = new URL(address, location.href).href === location.href;
  if (isHere) location.reload();
  else location.assign(address);
}

async function makeRoom(title: string, hint: string, shared?: ListedWorkspace): Promise<void> {
  const hub = hubClient(workspace.hub?.token);
  const me = await hub.call<Me>("GET /api/me").catch(() => undefined);
  if (!me?.mayCreateRooms) return void (await choose(title, me ? t.onlyOperator : t.needsHub, []));
  if (shared?.folder) return void (await choose(title, t.shareFromTerminal, []));
  await askText(
    { title, hint, label: words.name, action: shared ? t.share : words.create, initial: shared && workspaceName.get() },
    async (name) => {
      const { id } = await (shared?.hub
        ? hub.call<HubWorkspace>("POST /api/workspaces/:workspace/share", { workspace: shared.hub.id, name })
        : hub.call<HubWorkspace>("POST /api/rooms", { name }));
      const { listed } = await signIn(hub.token as string, shared && !shared.hub ? [shared, id] : undefined);
      go(addressOf(listed.find((each) => each.hub?.id === id)?.id ?? id));
    },
  );
}

export const createRoom = (): Promise<void> => makeRoom(t.newRoom, t.newRoomAbout);

export const shareWorkspace = (): Promise<void> => makeRoom(t.shareWorkspace, t.shareAbout, workspace);

/** A native app cannot leave its page for the hub's, so what that would ask is asked here. */
async function joinThrough(app: Embedder): Promise<void> {
  let link = "";
  let joined: Awaited<ReturnType<Embedder["joinRoom"]>> = {};
  await askText({ title: t.joinRoom, label: t.linkOrCode, action: t.continue }, (typed) => {
    link = typed;
  });
  if (!link) return;
  await askText({ title: t.joinRoom, label: t.yourName, action: t.join }, async (name) => {
    joined = await app.joinRoom(link, name);
  });
  if (joined.recoveryCode) await showSecret(t.recoveryCode, t.recoveryAbout, joined.recoveryCode);
  if (joined.workspace) app.open(joined.workspace);
}

/** A link leads to its own hub's copy of the app. A bare code is taken to be for this one's. */
export function joinRoom(): Promise<void> {
  if (embedder) return joinThrough(embedder);
  return askText({ title: t.joinRoom, label: t.linkOrCode, action: t.continue }, (typed) => {
    const link = /https?:\/\/\S+#\S*(join|token)=\w+/.exec(typed)?.[0];
    if (!link && !/^\w+$/.test(typed)) throw Object.assign(new Error(t.notALink), { code: "bad-invitation" });
    go(link ?? linkTo(typed));
  });
}

function Secret({
  title,
  about,
  text,
  onClose,
}: Record<"title" | "about" | "text", string> & { readonly onClose: () => void }): ReactNode {
  return (
    <dialog ref={showModal} className="dialog" aria-label={title} onClose={onClose}>
      <form method="dialog">
        <h2>{title}</h2>
        <p className="muted">{about}</p>
        {text.startsWith("http") && (
          <img
            className="qr"
            alt={t.qrCode}
            src={`data:image/svg+xml,${encodeURIComponent(renderSVG(text, { border: 2 }))}`}
          />
        )}
        <div className="row">
          <code className="secret">{text}</code>
          <CopyButton text={text} />
        </div>
        <footer>
          <button type="submit" className="button primary">
            {t.close}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

export const showSecret = (title: string, about: string, text: string): Promise<unknown> =>
  showOverlay((close) => <Secret title={title} about={about} text={text} onClose={() => close()} />);

// Shows the pages of a web server in the sandbox, in a frame that has no origin and no network.

import "./preview.css";
import { AppWindow, RotateCw } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { GuestServer } from "../../worker/app/terminals.ts";
import type { GuestRequest } from "../../worker/sandbox/network/http.ts";
import { useStore } from "../hooks.ts";
import { Empty } from "../parts/empty.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { Problem } from "../parts/problem.tsx";
import { previewedPort, useServers } from "../terminal/servers.ts";
import { t } from "../terminal/strings.ts";
import { ask, originOf, pageOf } from "./pages.ts";

function Browser({ server, children }: { readonly server: GuestServer; readonly children: ReactNode }): ReactNode {
  const holder = useRef<HTMLIFrameElement>(null);
  const visits = useRef(0);
  const [path, setPath] = useState("/");
  const [failure, setFailure] = useState<unknown>();
  const frame = (): HTMLIFrameElement | null | undefined => holder.current?.contentDocument?.querySelector("iframe");

  const go = async (address: string, request?: Omit<GuestRequest, "path">): Promise<void> => {
    const visit = ++visits.current;
    try {
      const answer = await ask(server, new URL(address, originOf(server)), request);
      const page = await pageOf(server, answer);
      if (visit !== visits.current) return;
      frame()?.setAttribute("srcdoc", page);
      setPath(answer.url.pathname + answer.url.search);
      setFailure(undefined);
    } catch (error) {
      setFailure(error);
    }
  };
  const hear = useEffectEvent(async ({ source, data, ports: [reply] }: MessageEvent) => {
    if (!source || source !== frame()?.contentWindow) return;
    const { kind, url, method, headers, body } = Object(data);
    if (kind === "go") return go(url, { method, headers, body });
    const answer =
      URL.canParse(url) && (await ask(server, new URL(url), { method, headers, body }).catch(() => undefined));
    reply?.postMessage(answer && { ...answer, url: undefined });
  });
  useEffect(() => {
    const listener = (event: MessageEvent): unknown => hear(event);
    addEventListener("message", listener);
    return () => removeEventListener("message", listener);
  }, []);

  return (
    <>
      <div className="bar preview-bar">
        {children}
        <input
          className="field grow"
          data-workplace
          aria-label={t.address}
          spellCheck={false}
          value={path}
          onChange={({ target }) => setPath(target.value)}
          onKeyDown={({ key }) => key === "Enter" && go(path)}
        />
        <IconButton icon={RotateCw} label={t.refresh} onClick={() => go(path)} />
      </div>
      {failure !== undefined && <Problem error={failure} />}
      <iframe ref={holder} className="preview" title={t.preview} src="preview.html" onLoad={() => go(path)} />
    </>
  );
}

export default function Preview({ isActive }: { readonly isActive: boolean }): ReactNode {
  const servers = useServers(isActive);
  const wanted = useStore(previewedPort);
  const server = servers.find(({ port }) => port === wanted) ?? servers[0];
  if (!server) {
    return (
      <Empty icon={AppWindow} title={t.noServer} about={t.noServerAbout}>
        <code>python3 -m http.server</code>
      </Empty>
    );
  }
  return (
    <Browser key={`${server.terminal} ${server.port}`} server={server}>
      <select
        className="field"
        aria-label={t.port}
        value={server.port}
        onChange={({ target }) => previewedPort.set(Number(target.value))}
      >
        {[...new Set(servers.map(({ port }) => port))].map((port) => (
          <option key={port} value={port}>{`localhost:${port}`}</option>
        ))}
      </select>
    </Browser>
  );
}

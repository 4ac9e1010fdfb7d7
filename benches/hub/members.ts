// A room's members on either server, making the same edits: each sets a short text of its own.

import { hash } from "node:crypto";
import { toBytes } from "../../worker/core/bytes.ts";
import type { Pushed } from "../../worker/sync/protocol.ts";
import type { FileState } from "../../worker/workspace/file-state.ts";
import { BothyServer, socketOf, startHocuspocus, type Usage } from "./servers.ts";

/** Resolves once the server has acknowledged them all. Each text is an edit of its own. */
export type Edit = (texts: readonly string[]) => Promise<void>;

export interface Side {
  /** `onArrival` is called each time that a member gets news of others' edits. */
  room(memberCount: number, onArrival?: () => void): Promise<Edit[]>;
  usage(): Promise<Usage>;
  stop(): Promise<unknown>;
}

export async function bothySide(): Promise<Side> {
  const server = await BothyServer.start();
  const closers: (() => void)[] = [];
  let changes = 0;
  return {
    usage: () => server.usage(),
    stop: () => {
      for (const close of closers) close();
      return server.stop();
    },
    room: async (memberCount, onArrival) => {
      const { workspace, members } = await server.room(memberCount);
      const edits = members.map(async (member, index): Promise<Edit> => {
        const path = `member-${index}`;
        const socket = await socketOf(
          member,
          workspace,
          ({ news }) => news?.entries.some((each) => each.path !== path) && onArrival?.(),
        );
        closers.push(() => socket.close());
        let before: FileState | undefined;
        return async (texts) => {
          const contents: Record<string, Uint8Array> = {};
          const queued = texts.map((text) => {
            const [bytes, digest] = [toBytes(text), hash("sha256", text)];
            const edit = {
              path,
              before,
              after: { kind: "file", mode: 0o644, mtimeMs: Date.now(), sizeBytes: bytes.length, digest } as const,
            };
            [contents[digest], before] = [bytes, edit.after];
            return { id: String(++changes), reason: "Edit", edits: [edit] };
          });
          const { answers } = await socket.call<Pushed>("POST /api/workspaces/:workspace/push", {
            workspace,
            changes: queued,
            contents,
          });
          if (answers.filter(({ outcome }) => outcome === "committed").length < texts.length)
            throw new Error("An edit did not land.");
        };
      });
      return Promise.all(edits);
    },
  };
}

export async function hocuspocusSide(): Promise<Side> {
  const server = await startHocuspocus();
  return {
    usage: server.usage,
    stop: server.stop,
    room: (memberCount, onArrival) => {
      const name = crypto.randomUUID();
      const edits = Array.from({ length: memberCount }, async (_, index): Promise<Edit> => {
        const provider = await server.connect(name);
        const map = provider.document.getMap("files");
        map.observe((_event, { local }) => local || onArrival?.());
        let onAcknowledged = (): void => {};
        provider.on("unsyncedChanges", ({ number }: { number: number }) => number === 0 && onAcknowledged());
        return (texts) =>
          new Promise((resolve) => {
            onAcknowledged = resolve;
            for (const text of texts) map.set(`member-${index}`, text);
          });
      });
      return Promise.all(edits);
    },
  };
}

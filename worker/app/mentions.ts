// Files and ranges of lines that a message names with `@`, as attachments.

import type { AttachedFile } from "../agent/attachments.ts";
import { toBytes } from "../core/bytes.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import { isBinary } from "../workspace/rebase.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";
import { MAX_EDITED_BYTES } from "./files.ts";

/** Punctuation after a bare name belongs to the sentence. */
const MENTION = /(?<![\w@])@(?:"([^"\n]+)"|([^\s"，。；：！？、）]*[^\s".,;:!?)，。；：！？、）]))/gu;
const LINES = /^(.+?)(?::(\d+)(?:-(\d+))?)?$/;
const MAX_MENTIONS = 8;
const MAX_CHARACTERS = 60_000;

async function contentOf(view: WorkspaceView, named: string): Promise<string | undefined> {
  const [, typed = "", first, last = first] = LINES.exec(named) ?? [];
  const path = await view.resolve(typed).catch(() => undefined);
  if (path === undefined || isSecret(path) || (await view.stat(path))?.kind !== "file") return undefined;
  const bytes = await view.peek.read(path, 0, MAX_EDITED_BYTES);
  if (isBinary(bytes)) return undefined;
  const text = new TextDecoder().decode(bytes);
  const [from, to] = [Number(first), Number(last)].sort((a, b) => a - b) as [number, number];
  return first
    ? text
        .split(/(?<=\n)/)
        .slice(Math.max(0, from - 1), to)
        .join("")
    : text;
}

/** Whatever is secret, large, not text or not there stays only a name, which the agent can follow with its tools. */
export async function mentionedIn(view: WorkspaceView, message: string): Promise<AttachedFile[]> {
  const files: AttachedFile[] = [];
  for (const name of new Set(Array.from(message.matchAll(MENTION), ([, quoted, bare]) => quoted ?? bare ?? ""))) {
    const text = files.length < MAX_MENTIONS ? await contentOf(view, name) : undefined;
    if (text?.trim() && text.length <= MAX_CHARACTERS) files.push({ name, bytes: toBytes(text) });
  }
  return files;
}

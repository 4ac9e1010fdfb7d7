// Turns the files that a person attaches to a task into what a model can be sent, and keeps that by its digest.

import { toBytes, toHex, toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Logs } from "../ledger/logs.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import { isBinary } from "../workspace/rebase.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { AgentHost, ImageType } from "./host.ts";
import { type Attachment, type Entry, journalOf } from "./journal.ts";
import type { Redactor } from "./secrets.ts";

export const MAX_ATTACHED_BYTES = 32 * 2 ** 20;
const MAX_ATTACHMENTS = 20;
const MAX_TEXT_CHARACTERS = 200_000;
/** Twenty of these, in base64, stay within the 32 MB that the Messages API takes in one request. */
const MAX_PNG_BYTES = 2 ** 20;
/** Providers scale a larger image down themselves, so more would only cost time. */
const MAX_IMAGE_SIDE = 1568;
const IMAGE_START = /^(?:89504e47|ffd8ff|474946383[79]61|52494646.{8}57454250)/;

export interface AttachedFile {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** What a model is sent of an attachment: its text, or an image in base64. */
interface Content {
  readonly mediaType: Attachment["mediaType"];
  readonly data: string;
}

const logOf = (digest: string): string => `attached/${digest}`;

export const attachmentsIn = (journal: readonly Entry[]): Attachment[] =>
  journal.flatMap((entry) => (entry.type === "task" && entry.attachments) || []);

async function textOfPdf(bytes: Uint8Array): Promise<string> {
  const { extractText, getDocumentProxy } = await import("unpdf");
  // The reader takes the bytes for its own, and would print its warnings among a command's results.
  const { text } = await extractText(await getDocumentProxy(Uint8Array.from(bytes), { verbosity: 0 }));
  return text.join("\n\n");
}

/** A screenshot keeps its sharp edges as a PNG, unless that would be large. */
async function fitImage(image: Uint8Array, redraw: NonNullable<AgentHost["redraw"]>): Promise<Content> {
  const png = image[0] === 0xff ? undefined : await redraw(image, MAX_IMAGE_SIDE, "image/png");
  const mediaType: ImageType = png && png.length <= MAX_PNG_BYTES ? "image/png" : "image/jpeg";
  const bytes = png && mediaType === "image/png" ? png : await redraw(image, MAX_IMAGE_SIDE, mediaType);
  return { mediaType, data: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

/** Windows saves text as UTF-16, with a mark that says so. */
function textOf(bytes: Uint8Array): string | undefined {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[toHex(bytes.subarray(0, 2))];
  return encoding || !isBinary(bytes) ? new TextDecoder(encoding).decode(bytes) : undefined;
}

/** Gives the reason when the file will not do. */
async function convert(
  { name, bytes }: AttachedFile,
  { redact }: Redactor,
  host: AgentHost,
): Promise<Content | string> {
  if (isSecret(name)) return "it is a secret file";
  if (bytes.length > MAX_ATTACHED_BYTES) return "it is over 32 MiB";
  if (IMAGE_START.test(toHex(bytes.subarray(0, 12)))) {
    return host.redraw ? fitImage(bytes, host.redraw) : "this host cannot read images";
  }
  const text = toText(bytes.subarray(0, 5)) === "%PDF-" ? await textOfPdf(bytes) : textOf(bytes);
  if (text === undefined) return "it is not text, a PDF, or a PNG, JPEG, WebP or GIF image";
  if (text.trim() === "") return "it holds no text";
  if (text.length > MAX_TEXT_CHARACTERS) return "it has over 200,000 characters";
  return { mediaType: "text/plain", data: redact(text).toWellFormed() };
}

/** Stores all of them or, if one will not do, none. Those that were stored before pass through. */
export async function storeAttachments(
  { logs, core }: Workspace,
  files: readonly (AttachedFile | Attachment)[],
  redactor: Redactor,
  host: AgentHost,
): Promise<Attachment[]> {
  if (files.length > MAX_ATTACHMENTS)
    throw new BothyError("bad-attachment", `A task takes at most ${MAX_ATTACHMENTS} attachments.`);
  const contents = new Map<string, Content>();
  const describe = async (file: AttachedFile): Promise<Attachment> => {
    const content = await convert(file, redactor, host).catch(() => "it is damaged, or needs a password");
    if (typeof content === "string")
      throw new BothyError("bad-attachment", `${file.name} cannot be attached: ${content}.`);
    const bytes = bytesOf(content);
    const digest = core.sha256(bytes);
    contents.set(digest, content);
    return { name: file.name, digest, mediaType: content.mediaType, sizeBytes: bytes.length };
  };
  const attachments: Attachment[] = [];
  for (const file of files) attachments.push("digest" in file ? file : await describe(file));
  for (const [digest, content] of contents) await logs.appendAt(logOf(digest), 0, content);
  return attachments;
}

function bytesOf({ mediaType, data }: Content): Uint8Array {
  return mediaType === "text/plain" ? toBytes(data) : Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0));
}

async function contentOf(logs: Logs, digest: string): Promise<Content> {
  const [content] = await logs.read<Content>(logOf(digest));
  if (!content) throw new BothyError("damaged", `The attachment ${digest.slice(0, 12)} is missing.`);
  return content;
}

/** What the model was given: a PDF's text, or an image as it was scaled down. */
export const readAttachment = async (logs: Logs, digest: string): Promise<Uint8Array> =>
  bytesOf(await contentOf(logs, digest));

/** Text, or base64, by digest. */
export async function loadAttachments(logs: Logs, attachments: readonly Attachment[]): Promise<Map<string, string>> {
  const loaded = new Map<string, string>();
  for (const { digest } of attachments) loaded.set(digest, (await contentOf(logs, digest)).data);
  return loaded;
}

/** Those that no conversation names any longer. */
export async function removeLooseAttachments(logs: Logs): Promise<void> {
  const loose = new Set(await logs.names(logOf("")));
  for (const name of await logs.names(journalOf(""))) {
    if (loose.size === 0) return;
    for (const { digest } of attachmentsIn(await logs.read<Entry>(name))) loose.delete(logOf(digest));
  }
  for (const name of loose) await logs.remove(name);
}

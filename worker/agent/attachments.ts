// Turns the files that a person attaches to a task into what a model can be sent.

import { toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import { isBinary } from "../workspace/rebase.ts";
import { cleanImage } from "./images.ts";
import type { Attachment } from "./journal.ts";
import type { Redactor } from "./secrets.ts";

export const MAX_ATTACHED_BYTES = 32 * 2 ** 20;
const MAX_ATTACHMENTS = 20;
const MAX_TEXT_CHARACTERS = 200_000;
/** The least that any of the providers takes: 5 MB once it is in base64. */
const MAX_IMAGE_BYTES = 3_750_000;
const MAX_IMAGE_SIDE = 8000;

export interface AttachedFile {
  readonly name: string;
  readonly bytes: Uint8Array;
}

async function textOfPdf(bytes: Uint8Array): Promise<string> {
  const { extractText, getDocumentProxy } = await import("unpdf");
  // The reader takes the bytes for its own, and would print its warnings among a command's results.
  const { text } = await extractText(await getDocumentProxy(Uint8Array.from(bytes), { verbosity: 0 }));
  return text.join("\n\n");
}

/** Gives the reason when the file will not do. */
async function convert({ name, bytes }: AttachedFile, { redact }: Redactor): Promise<Attachment | string> {
  if (isSecret(name)) return "it is a secret file";
  const image = cleanImage(bytes);
  if (image) {
    if (image.bytes.length > MAX_IMAGE_BYTES || image.longestSide > MAX_IMAGE_SIDE)
      return "it is over 3.75 MB or 8,000 pixels a side";
    return {
      name,
      mediaType: image.mediaType,
      base64: btoa(Array.from(image.bytes, (byte) => String.fromCharCode(byte)).join("")),
    };
  }
  const isPdf = toText(bytes.subarray(0, 5)) === "%PDF-";
  if (!isPdf && isBinary(bytes)) return "it is not UTF-8 text, a PDF, a PNG or a JPEG";
  const text = isPdf ? await textOfPdf(bytes) : toText(bytes);
  if (text.trim() === "") return "it holds no text";
  if (text.length > MAX_TEXT_CHARACTERS) return "it has over 200,000 characters";
  return { name, text: redact(text).toWellFormed() };
}

export async function prepareAttachments(files: readonly AttachedFile[], redactor: Redactor): Promise<Attachment[]> {
  if (files.length > MAX_ATTACHMENTS)
    throw new BothyError("bad-attachment", `A task takes at most ${MAX_ATTACHMENTS} attachments.`);
  const attachments: Attachment[] = [];
  for (const file of files) {
    const converted = await convert(file, redactor).catch(() => "it is damaged, or needs a password");
    if (typeof converted === "string")
      throw new BothyError("bad-attachment", `${file.name} cannot be attached: ${converted}.`);
    attachments.push(converted);
  }
  return attachments;
}

// Environments that `bothy env export` wrote and a web server serves.

import { BothyError } from "../errors.ts";
import { checkChunk, type Source } from "./shelf.ts";

/** Every chunk is checked against its digest as it arrives. */
export function siteSource(address: string | URL): Source {
  const root = new URL(address);
  if (!root.pathname.endsWith("/")) root.pathname += "/";

  const download = async (file: string): Promise<Uint8Array | undefined> => {
    const response = await fetch(new URL(file, root));
    // The server of a single-page app answers with its page for any file that it lacks.
    if (response.status === 404 || response.headers.get("content-type")?.startsWith("text/html")) return undefined;
    if (!response.ok) throw new Error(`It answered ${response.status}.`);
    return new Uint8Array(await response.arrayBuffer());
  };

  const source: Source = {
    location: root.origin + root.pathname,
    async get(file): Promise<Uint8Array | undefined> {
      const content = await download(file).catch((cause: unknown) => {
        const message = `The environments at ${source.location} could not be reached.`;
        throw new BothyError("environment-unreachable", message, { cause });
      });
      return file.startsWith("chunks/") ? checkChunk(source, file, content) : content;
    },
  };
  return source;
}

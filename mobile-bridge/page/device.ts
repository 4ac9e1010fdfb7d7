// The phone's own abilities, as an app asks for them.

import type { AttachedFile } from "../../worker/agent/attachments.ts";
import { slotOf } from "../../worker/agent/models/keyed-fetch.ts";
import { endpointOf } from "../../worker/agent/models/providers.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Native } from "../channel/capabilities.ts";
import type { MobileDevice } from "../channel/device.ts";
import { joined } from "../channel/values.ts";
import type { Phone } from "./phone.ts";
import { recordsOf } from "./store.ts";
import { bufferedWriter, chunksOf, closeStream } from "./streams.ts";
import type { Workspaces } from "./workspaces.ts";

const MAX_PICKED_BYTES = 256 * 2 ** 20;

async function pick(native: Native, kind: "document" | "photo"): Promise<AttachedFile[]> {
  const picked = await native("picker.open", { kind });
  const files: AttachedFile[] = [];
  let totalBytes = 0;
  try {
    for (const { stream, name } of picked) {
      const chunks: Uint8Array[] = [];
      for await (const chunk of chunksOf(native, stream)) {
        totalBytes += chunk.length;
        if (totalBytes > MAX_PICKED_BYTES) throw new BothyError("too-large", "What was picked is over 256 MiB.");
        chunks.push(chunk);
      }
      files.push({ name, bytes: joined(chunks) });
    }
    return files;
  } finally {
    for (const { stream } of picked.slice(files.length)) closeStream(native, stream);
  }
}

/** A file that could not be finished is not left behind. */
async function save<T>(
  native: Native,
  name: string,
  fill: (write: (bytes: Uint8Array) => Promise<void>) => Promise<T>,
): Promise<T | undefined> {
  const { stream } = (await native("picker.save", { name })) ?? {};
  if (stream === undefined) return undefined;
  try {
    const { write, flush } = bufferedWriter(native, stream);
    const result = await fill(write);
    await flush();
    await native("stream.end", { stream });
    closeStream(native, stream);
    return result;
  } catch (error) {
    closeStream(native, stream, true);
    // iOS asks for the place last.
    if (Object(error).code === "cancelled") return undefined;
    throw error;
  }
}

export function mobileDevice(phone: Phone, workspaces: Workspaces): MobileDevice {
  const { native } = phone;
  const { muted } = workspaces.notices;
  const device: MobileDevice = {
    workspaces: () => workspaces.list(),
    putWorkspace: ({ id, name }) => workspaces.put({ id, name }),
    joinRoom: async (link, name) => (await import("./rooms.ts")).joinRoom(native, workspaces, link, name),
    deleteWorkspace: (id) => workspaces.delete(id),
    exportWorkspace: async (id) => {
      const { upkeep } = (await workspaces.open(id)).host.workspace;
      return save(native, `${id}.bothy`, (write) => upkeep.export(write));
    },
    importWorkspace: async (id) => {
      const { upkeep } = (await workspaces.open(id)).host.workspace;
      const [archive, ...others] = await native("picker.open", { kind: "document" });
      try {
        if (others.length > 0) throw new BothyError("bad-archive", "Pick one archive.");
        return archive && (await upkeep.import(chunksOf(native, archive.stream)));
      } finally {
        for (const { stream } of archive ? [archive, ...others] : []) closeStream(native, stream);
      }
    },
    pick: (kind) => pick(native, kind),
    save: async (name, bytes) => (await save(native, name, (write) => write(bytes).then(() => true))) ?? false,
    enterKey: async (model) => {
      const isEntered = await native("secret.enter", { slot: slotOf(endpointOf(model)) });
      for (const { id } of isEntered ? await workspaces.list() : []) phone.emit(id, { type: "settings" });
      return isEntered;
    },
    enterGitToken: async (address) => (await import("./git.ts")).enterGitToken(native, address),
    isMuted: async (workspace, run) => (await muted.get(`${workspace}/${run}`)) === true,
    mute: async (workspace, run, isMuted) => {
      await muted.set(`${workspace}/${run}`, isMuted || undefined);
      phone.emit(workspace, { type: "device" });
    },
    setEnvironmentSite: async (address) => {
      if (address !== undefined && !(/^https?:\/\//.test(address) && URL.canParse(address))) {
        throw new BothyError("usage", `${address} is not an http or https address.`);
      }
      await recordsOf<string>(native, "sites").set("environments", address);
    },
    showScreens: async (id) => {
      const { engine } = await workspaces.open(id);
      await (await import("./screens.ts")).showScreens(phone, device, id, engine);
    },
  };
  return device;
}

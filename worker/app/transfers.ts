// Brings files, folders and zips into a workspace, and packs a folder as a zip. Git's metadata goes neither way.

import { Workspace } from "../workspace/workspace.ts";
import type { EngineListener } from "./engine.ts";
import { type Arrival, type Destination, type Imported, importInto } from "./import.ts";
import { progressOf } from "./progress.ts";
import { unzip } from "./unzip.ts";
import { type Zipped, zipFolder } from "./zip-folder.ts";

export interface IncomingFile {
  /** One that ends in `/` is a folder. */
  readonly path: string;
  readonly bytes: Uint8Array;
}

export interface ImportOptions extends Destination {
  /** Each file is a zip, whose contents are what is wanted. */
  readonly unzips?: boolean;
}

export interface AppTransfers {
  /** All of it lands in one commit, or none does. */
  import(files: readonly IncomingFile[], options: ImportOptions): Promise<Imported>;
  zip(folder: string): Promise<Zipped>;
}

function arrivalOf({ path, bytes }: IncomingFile): Arrival {
  return path.endsWith("/") ? { kind: "folder", path: path.slice(0, -1) } : { kind: "file", path, read: () => bytes };
}

export function appTransfers(workspace: Workspace, emit?: EngineListener): AppTransfers {
  return {
    import: async (files, options) => {
      const arrivals = options.unzips ? files.flatMap(({ path, bytes }) => unzip(path, bytes)) : files.map(arrivalOf);
      const leavesOutSecrets = Workspace.engineOf(workspace).privacy !== undefined;
      return importInto(await workspace.view(), arrivals, { ...options, leavesOutSecrets }, progressOf("import", emit));
    },
    zip: async (folder) => zipFolder((await workspace.view()).peek, folder, progressOf("zip", emit)),
  };
}

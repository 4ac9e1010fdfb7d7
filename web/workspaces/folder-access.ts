// A person's leave to use a folder of theirs, in the browsers that can open one.

const MODE = { mode: "readwrite" } as const;

declare global {
  interface FileSystemHandle {
    queryPermission(options: typeof MODE): Promise<PermissionState>;
    requestPermission(options: typeof MODE): Promise<PermissionState>;
  }
  function showDirectoryPicker(options: typeof MODE): Promise<FileSystemDirectoryHandle>;
}

export const canOpenFolders = (): boolean => "showDirectoryPicker" in window;

/** Undefined when the person cancels. */
export const pickFolder = (): Promise<FileSystemDirectoryHandle | undefined> =>
  showDirectoryPicker(MODE).catch((error: Error) => (error.name === "AbortError" ? undefined : Promise.reject(error)));

export const hasAccess = async (folder: FileSystemHandle): Promise<boolean> =>
  (await folder.queryPermission(MODE)) === "granted";

export const askForAccess = async (folder: FileSystemHandle): Promise<boolean> =>
  (await folder.requestPermission(MODE)) === "granted";

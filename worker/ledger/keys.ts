// The key of every row in a workspace's store.

/** Pads a number so that keys sort as their numbers do. */
export function padded(number: number): string {
  return String(number).padStart(10, "0");
}

export const PREFIX = {
  commit: "commit/",
  element: "element/",
  blob: "blob/",
  proposal: "proposal/",
  seen: "seen/",
  answer: "answer/",
  undone: "undone/",
  log: "log/",
  logName: "logs/",
  backup: "backup/",
  run: "run/",
  gathering: "gathering/",
  identities: "identities/",
  upload: "upload/",
  /** A replica's own state: see worker/sync/replica-rows.ts. */
  sync: "sync/",
} as const;

export const KEY = {
  format: "format",
  locks: "locks",
  landing: "landing",
  /** Changes when the history is replaced or erased, which the number of the head alone may not show. */
  generation: "generation",
  retentionDays: "retention-days",
  /** Keys the digests of secret files. It never leaves the device. */
  deviceKey: "device-key",
  /** When every tracked file was last compared with the folder. */
  checked: "checked",
  /** The first commit whose old contents are still kept. */
  retainedFrom: "retained-from",
  /** Set when the history came from an archive, and so lacks the contents that stay on their device. */
  imported: "imported",
  commit: (number: number): string => PREFIX.commit + padded(number),
  /** The last slash is doubled, so that a folder's own entries share a prefix that nothing deeper has. */
  element: (name: string): string => {
    const slash = name.lastIndexOf("/") + 1;
    return `${PREFIX.element}${name.slice(0, slash)}/${name.slice(slash)}`;
  },
  answer: (id: string): string => PREFIX.answer + id,
  chunks: (digest: string): string => `${PREFIX.blob}${digest}/`,
  chunk: (digest: string, index: number): string => `${PREFIX.blob}${digest}/${index}`,
  upload: (sender: string, digest: string, index: number): string => `${PREFIX.upload}${digest}/${index}/${sender}`,
  /** In a room, the member whose private run it is. */
  runOwner: (run: string): string => `run-owner/${run}`,
  /** In a room, a content that is one member's so far. */
  withheld: (digest: string): string => `withheld/${digest}`,
  /** Of the parts of one content of one file. */
  identities: (digest: string, fileId: string): string => `${PREFIX.identities}${digest}/${fileId}`,
  runCommits: (run: string): string => `${PREFIX.run}${encodeURIComponent(run)}/`,
  runCommit: (run: string, number: number): string => KEY.runCommits(run) + padded(number),
  undoneBy: (number: number): string => PREFIX.undone + padded(number),
  proposal: (id: string): string => PREFIX.proposal + id,
  gathering: (run: string): string => PREFIX.gathering + run,
  seen: (run: string, path = ""): string => `${PREFIX.seen}${encodeURIComponent(run)}/${path}`,
  logName: (name: string): string => PREFIX.logName + name,
  logEntries: (name: string): string => `${PREFIX.log}${encodeURIComponent(name)}/`,
  logEntry: (name: string, index: number): string => KEY.logEntries(name) + padded(index),
} as const;

export function elementOfKey(key: string): string {
  const slash = key.lastIndexOf("/");
  return key.slice(PREFIX.element.length, slash) + key.slice(slash + 1);
}

export function numberOfKey(key: string): number {
  return Number(key.slice(key.lastIndexOf("/") + 1));
}

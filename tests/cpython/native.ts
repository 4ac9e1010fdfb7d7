// Runs the environment's own files on this machine's Linux, in namespaces that hold nothing but loopback.

import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Tree } from "../../worker/ports/tree.ts";

async function unpack(tree: Tree, path: string, root: string): Promise<void> {
  const entry = await tree.stat(path);
  if (!entry) return;
  const target = join(root, path);
  if (entry.kind === "link") return symlinkSync(entry.target ?? "", target);
  if (entry.kind === "file") writeFileSync(target, await tree.read(path, 0, entry.sizeBytes));
  else {
    mkdirSync(target, { recursive: true });
    for (const { name } of await tree.list(path)) await unpack(tree, join(path, name), root);
  }
  chmodSync(target, entry.mode);
  // Python's bytecode is valid only for a source of the same time.
  utimesSync(target, new Date(entry.mtimeMs), new Date(entry.mtimeMs));
}

export async function unpackOnce(tree: Tree, root: string): Promise<void> {
  if (existsSync(root)) return;
  rmSync(`${root}.part`, { recursive: true, force: true });
  await unpack(tree, "", `${root}.part`);
  renameSync(`${root}.part`, root);
}

const LOOPBACK_UP =
  "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 0x41))";

const SCRIPT = `
set -e
cd "$1"; workspace=$2; shift 2
mkdir -p workspace; mount --bind "$workspace" workspace
for folder in tmp dev; do mount -t tmpfs tmpfs $folder; done
for device in null zero full random urandom tty; do touch dev/$device; mount --bind /dev/$device dev/$device; done
mkdir dev/pts dev/shm; mount -t devpts -o ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx; ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin; ln -s fd/1 dev/stdout; ln -s fd/2 dev/stderr
mount -t proc proc proc
hostname bothy
chroot . python3 -c "${LOOPBACK_UP}"
chroot . env -i PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 TERM=dumb "$@"
`;

export function nativeCommand(root: string, workspace: string, argv: readonly string[]): string[] {
  const namespaces = ["--map-root-user", "--net", "--mount", "--ipc", "--uts", "--pid", "--kill-child"];
  return ["unshare", ...namespaces, "sh", "-c", SCRIPT, "native", root, workspace, ...argv];
}

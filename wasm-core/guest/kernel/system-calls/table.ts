// Every system call of x86-64 Linux: how far it is supported, and what handles it. missing.ts lists the rest.
// docs/compatibility.md is generated from this table.

import { Errno } from "../abi/errno";
import { AT_FDCWD, At, Open } from "../abi/files";
import { Signal } from "../abi/signals";
import { ClockId } from "../abi/time";
import { Call } from "../call";
import * as attributes from "../fs/attributes";
import * as extended from "../fs/extended-attributes";
import { getdents } from "../fs/folder-file";
import { Inode } from "../fs/inode";
import { inotifyAddWatch, inotifyInit, inotifyRemoveWatch } from "../fs/inotify";
import { flock } from "../fs/locks";
import { readPath } from "../fs/lookup";
import * as names from "../fs/names";
import { memfdCreate, open } from "../fs/open";
import { rename } from "../fs/rename";
import * as descriptors from "../io/descriptors";
import { epollControl, epollCreate, epollWait } from "../io/epoll";
import * as events from "../io/event-files";
import { pipe } from "../io/pipe";
import * as polling from "../io/poll";
import { copyFileRange, explicit, lseek, read, sendfile, splice, tee, vmsplice, write } from "../io/read-write";
import { guestBuffer, guestVectors } from "../io/transfer";
import * as queues from "../ipc/queues";
import * as semaphores from "../ipc/semaphores";
import * as segments from "../ipc/shared-memory";
import * as sockets from "../net/calls";
import * as messages from "../net/messages";
import { getsockopt, setsockopt } from "../net/options";
import * as credentials from "../process/credentials";
import { IdKind } from "../process/credentials";
import { execve } from "../process/exec";
import { exitProcess, exitThread } from "../process/exit";
import { Clone, clone, clone3 } from "../process/fork";
import { futex, getRobustList, setExitFutex, setRobustList } from "../process/futex";
import { getrusage, prlimit, times } from "../process/limits";
import * as machine from "../process/machine-facts";
import * as mappings from "../process/mappings";
import * as pidfds from "../process/pidfd";
import * as settings from "../process/settings";
import * as clocks from "../process/time";
import { wait4, waitid } from "../process/wait";
import { yieldToOthers } from "../scheduler";
import * as signals from "../signals/calls";
import { sigreturn } from "../signals/frame";
import { kill, queueSignal, tgkill } from "../signals/send";
import * as timers from "../signals/timers";
import { registerMissing } from "./missing";
import { full, partial } from "./registry";

const IN_MEMORY = "Files are in memory until their changes land, so it only checks its arguments.";
const NO_SWAP = "Nothing is ever swapped out, so it only checks its arguments.";
const USER_ONLY = "Only `user.` attributes, which last as long as the sandbox and do not land.";
const FLAGS_THAT_TUNE = "RWF_HIPRI, DSYNC and SYNC change nothing, and other flags are refused.";
const TUNING_FLAGS: u32 = 7;
const HOSTS_CLOCK = "The clock is the host's, so setting it is refused.";
const IO_PRIORITY = "Of one process. It is stored and changes nothing.";
const ONE_POLICY = "Only the default policy exists.";
const OWN_OWNERS = "Owners last only as long as the sandbox.";

function at(path: u64): Inode | null {
  return attributes.inodeAt(AT_FDCWD, path, 0);
}

function linkAt(path: u64): Inode | null {
  return attributes.inodeAt(AT_FDCWD, path, At.SYMLINK_NOFOLLOW);
}

function opened(fd: u64): Inode | null {
  return attributes.inodeOf(i32(fd));
}

function registerFiles(): void {
  const unnamed =
    "O_TMPFILE, O_PATH and named pipes work; O_DIRECT and O_SYNC change nothing. Names in /workspace must be UTF-8.";
  partial(2, "open", unnamed, (a, b, c) => open(AT_FDCWD, readPath(a), i32(b), i32(c)));
  partial(257, "openat", unnamed, (a, b, c, d) => open(i32(a), readPath(b), i32(c), i32(d)));
  full(85, "creat", (a, b) => open(AT_FDCWD, readPath(a), Open.CREAT | Open.WRONLY | Open.TRUNC, i32(b)));
  full(319, "memfd_create", (a, b) => memfdCreate(readPath(a), i32(b)));
  full(4, "stat", (a, b) => attributes.stat(at(a), b));
  full(5, "fstat", (a, b) => attributes.stat(opened(a), b));
  full(6, "lstat", (a, b) => attributes.stat(linkAt(a), b));
  full(262, "newfstatat", (a, b, c, d) => attributes.stat(attributes.inodeAt(i32(a), b, i32(d)), c));
  partial(332, "statx", "The basic fields only.", (a, b, c, _, e) =>
    attributes.statx(attributes.inodeAt(i32(a), b, i32(c)), e),
  );
  full(137, "statfs", (a, b) => attributes.statfs(at(a), b));
  full(138, "fstatfs", (a, b) => attributes.statfs(opened(a), b));
  full(21, "access", (a, b) => attributes.access(AT_FDCWD, a, i32(b), 0));
  full(269, "faccessat", (a, b, c) => attributes.access(i32(a), b, i32(c), 0));
  full(439, "faccessat2", (a, b, c, d) => attributes.access(i32(a), b, i32(c), i32(d)));
  full(90, "chmod", (a, b) => attributes.chmod(at(a), i32(b)));
  full(91, "fchmod", (a, b) => attributes.chmod(opened(a), i32(b)));
  full(268, "fchmodat", (a, b, c) => attributes.chmod(attributes.inodeAt(i32(a), b, 0), i32(c)));
  full(452, "fchmodat2", (a, b, c, d) => attributes.chmod(attributes.inodeAt(i32(a), b, i32(d)), i32(c)));
  partial(92, "chown", OWN_OWNERS, (a, b, c) => attributes.chown(at(a), u32(b), u32(c)));
  partial(93, "fchown", OWN_OWNERS, (a, b, c) => attributes.chown(opened(a), u32(b), u32(c)));
  partial(94, "lchown", OWN_OWNERS, (a, b, c) => attributes.chown(linkAt(a), u32(b), u32(c)));
  partial(260, "fchownat", OWN_OWNERS, (a, b, c, d, e) =>
    attributes.chown(attributes.inodeAt(i32(a), b, i32(e)), u32(c), u32(d)),
  );
  full(132, "utime", (a, b) => attributes.utime(a, b));
  full(235, "utimes", (a, b) => attributes.futimesat(AT_FDCWD, a, b));
  full(261, "futimesat", (a, b, c) => attributes.futimesat(i32(a), b, c));
  full(280, "utimensat", (a, b, c, d) => attributes.utimensat(i32(a), b, c, i32(d)));
  full(76, "truncate", (a, b) => attributes.truncate(at(a), b));
  full(77, "ftruncate", (a, b) => attributes.ftruncate(i32(a), b));
  partial(
    285,
    "fallocate",
    "The only flags are those that punch a hole, which zeroes it and frees nothing.",
    (a, b, c, d) => attributes.fallocate(i32(a), i32(b), c, d),
  );
  partial(74, "fsync", IN_MEMORY, (a) => attributes.checkStored(i32(a), Errno.INVAL));
  partial(75, "fdatasync", IN_MEMORY, (a) => attributes.checkStored(i32(a), Errno.INVAL));
  partial(162, "sync", IN_MEMORY, () => 0);
  partial(187, "readahead", IN_MEMORY, (a) => attributes.checkStored(i32(a), Errno.INVAL));
  partial(221, "fadvise64", IN_MEMORY, (a) => attributes.checkStored(i32(a), Errno.SPIPE));
  partial(277, "sync_file_range", IN_MEMORY, (a) => attributes.checkStored(i32(a), Errno.SPIPE));
  partial(306, "syncfs", IN_MEMORY, (a) => attributes.checkStored(i32(a), Errno.NONE));
  partial(188, "setxattr", USER_ONLY, (a, b, c, d, e) => extended.setAttribute(at(a), b, c, d, i32(e)));
  partial(189, "lsetxattr", USER_ONLY, (a, b, c, d, e) => extended.setAttribute(linkAt(a), b, c, d, i32(e)));
  partial(190, "fsetxattr", USER_ONLY, (a, b, c, d, e) => extended.setAttribute(opened(a), b, c, d, i32(e)));
  partial(191, "getxattr", USER_ONLY, (a, b, c, d) => extended.getAttribute(at(a), b, c, d));
  partial(192, "lgetxattr", USER_ONLY, (a, b, c, d) => extended.getAttribute(linkAt(a), b, c, d));
  partial(193, "fgetxattr", USER_ONLY, (a, b, c, d) => extended.getAttribute(opened(a), b, c, d));
  partial(194, "listxattr", USER_ONLY, (a, b, c) => extended.listAttributes(at(a), b, c));
  partial(195, "llistxattr", USER_ONLY, (a, b, c) => extended.listAttributes(linkAt(a), b, c));
  partial(196, "flistxattr", USER_ONLY, (a, b, c) => extended.listAttributes(opened(a), b, c));
  partial(197, "removexattr", USER_ONLY, (a, b) => extended.removeAttribute(at(a), b));
  partial(198, "lremovexattr", USER_ONLY, (a, b) => extended.removeAttribute(linkAt(a), b));
  partial(199, "fremovexattr", USER_ONLY, (a, b) => extended.removeAttribute(opened(a), b));
  full(73, "flock", (a, b) => flock(i32(a), i32(b)));
  full(253, "inotify_init", () => inotifyInit(0));
  full(294, "inotify_init1", (a) => inotifyInit(i32(a)));
  partial(254, "inotify_add_watch", "It sees only what the guest does.", (a, b, c) =>
    inotifyAddWatch(i32(a), readPath(b), i32(c)),
  );
  full(255, "inotify_rm_watch", (a, b) => inotifyRemoveWatch(i32(a), i32(b)));
}

function registerNames(): void {
  const separate = "In /workspace, each name lands as a file of its own.";
  const noDevices = "No devices. Pipes and sockets in /workspace do not land.";
  full(217, "getdents64", (a, b, c) => getdents(i32(a), b, u32(c)));
  full(79, "getcwd", (a, b) => names.getcwd(a, b));
  full(80, "chdir", (a) => names.chdir(readPath(a)));
  full(81, "fchdir", (a) => names.fchdir(i32(a)));
  full(161, "chroot", (a) => names.chroot(readPath(a)));
  full(82, "rename", (a, b) => rename(AT_FDCWD, readPath(a), AT_FDCWD, readPath(b), 0));
  full(264, "renameat", (a, b, c, d) => rename(i32(a), readPath(b), i32(c), readPath(d), 0));
  partial(316, "renameat2", "No RENAME_WHITEOUT.", (a, b, c, d, e) =>
    rename(i32(a), readPath(b), i32(c), readPath(d), i32(e)),
  );
  full(83, "mkdir", (a, b) => names.mkdir(AT_FDCWD, readPath(a), i32(b)));
  full(258, "mkdirat", (a, b, c) => names.mkdir(i32(a), readPath(b), i32(c)));
  full(84, "rmdir", (a) => names.unlink(AT_FDCWD, readPath(a), At.REMOVEDIR));
  full(87, "unlink", (a) => names.unlink(AT_FDCWD, readPath(a), 0));
  full(263, "unlinkat", (a, b, c) => names.unlink(i32(a), readPath(b), i32(c)));
  partial(86, "link", separate, (a, b) => names.link(AT_FDCWD, readPath(a), AT_FDCWD, readPath(b), 0));
  partial(265, "linkat", separate, (a, b, c, d, e) => names.link(i32(a), readPath(b), i32(c), readPath(d), i32(e)));
  full(88, "symlink", (a, b) => names.symlink(readPath(a), AT_FDCWD, readPath(b)));
  full(266, "symlinkat", (a, b, c) => names.symlink(readPath(a), i32(b), readPath(c)));
  full(89, "readlink", (a, b, c) => names.readlink(AT_FDCWD, readPath(a), b, i32(c)));
  full(267, "readlinkat", (a, b, c, d) => names.readlink(i32(a), readPath(b), c, i32(d)));
  partial(133, "mknod", noDevices, (a, b) => names.mknod(AT_FDCWD, readPath(a), i32(b)));
  partial(259, "mknodat", noDevices, (a, b, c) => names.mknod(i32(a), readPath(b), i32(c)));
}

function registerDescriptors(): void {
  full(0, "read", (a, b, c) => read(i32(a), guestBuffer(b, c)));
  full(1, "write", (a, b, c) => write(i32(a), guestBuffer(b, c)));
  full(17, "pread64", (a, b, c, d) => read(i32(a), guestBuffer(b, c), explicit(d)));
  full(18, "pwrite64", (a, b, c, d) => write(i32(a), guestBuffer(b, c), explicit(d)));
  full(19, "readv", (a, b, c) => read(i32(a), guestVectors(b, c)));
  full(20, "writev", (a, b, c) => write(i32(a), guestVectors(b, c)));
  full(295, "preadv", (a, b, c, d) => read(i32(a), guestVectors(b, c), explicit(d)));
  full(296, "pwritev", (a, b, c, d) => write(i32(a), guestVectors(b, c), explicit(d)));
  partial(327, "preadv2", FLAGS_THAT_TUNE, (a, b, c, d, _, f) =>
    u32(f) & ~TUNING_FLAGS ? Errno.OPNOTSUPP : read(i32(a), guestVectors(b, c), d),
  );
  partial(328, "pwritev2", FLAGS_THAT_TUNE, (a, b, c, d, _, f) =>
    u32(f) & ~TUNING_FLAGS ? Errno.OPNOTSUPP : write(i32(a), guestVectors(b, c), d),
  );
  partial(8, "lseek", "A file has holes only until it lands.", (a, b, c) => lseek(i32(a), b, i32(c)));
  full(40, "sendfile", (a, b, c, d) => sendfile(i32(a), i32(b), c, d));
  partial(275, "splice", "The source is a file or a pipe.", (a, b, c, d, e, f) =>
    splice(i32(a), b, i32(c), d, e, i32(f)),
  );
  full(276, "tee", (a, b, c, d) => tee(i32(a), i32(b), c, i32(d)));
  full(278, "vmsplice", (a, b, c, d) => vmsplice(i32(a), guestVectors(b, c), i32(d)));
  full(326, "copy_file_range", (a, b, c, d, e, f) => copyFileRange(i32(a), b, i32(c), d, e, i32(f)));
  full(3, "close", (a) => descriptors.close(i32(a)));
  full(436, "close_range", (a, b, c) => descriptors.closeRange(u32(a), u32(b), i32(c)));
  full(32, "dup", (a) => descriptors.dup(i32(a)));
  full(33, "dup2", (a, b) => descriptors.dup2(i32(a), i32(b)));
  full(292, "dup3", (a, b, c) => descriptors.dup3(i32(a), i32(b), i32(c)));
  partial(72, "fcntl", "No leases, folder notices or deadlock detection. SIGIO tells only of input.", (a, b, c) =>
    descriptors.fcntl(i32(a), i32(b), c),
  );
  partial(16, "ioctl", "Terminals, network interfaces, FIONREAD, FIONBIO, FIOASYNC and FIOCLEX.", (a, b, c) =>
    descriptors.ioctl(i32(a), i32(b), c),
  );
  full(22, "pipe", (a) => pipe(a, 0));
  partial(293, "pipe2", "No O_DIRECT.", (a, b) => pipe(a, i32(b)));
  full(7, "poll", (a, b, c) => polling.poll(a, u32(b), polling.fromMillisecondsOrNever(i32(c))));
  full(271, "ppoll", (a, b, c, d) => polling.ppoll(a, u32(b), c, d));
  full(23, "select", (a, b, c, d, e) => polling.select(i32(a), b, c, d, e));
  full(270, "pselect6", (a, b, c, d, e, f) => polling.pselect(i32(a), b, c, d, e, f));
  full(213, "epoll_create", (a) => (i32(a) > 0 ? epollCreate(0) : Errno.INVAL));
  full(291, "epoll_create1", (a) => epollCreate(i32(a)));
  full(233, "epoll_ctl", (a, b, c, d) => epollControl(i32(a), i32(b), i32(c), d));
  full(232, "epoll_wait", (a, b, c, d) => epollWait(i32(a), b, i32(c), polling.fromMillisecondsOrNever(i32(d)), 0));
  full(281, "epoll_pwait", (a, b, c, d, e) => epollWait(i32(a), b, i32(c), polling.fromMillisecondsOrNever(i32(d)), e));
  full(441, "epoll_pwait2", (a, b, c, d, e) => epollWait(i32(a), b, i32(c), polling.readTimeout(d), e));
  full(284, "eventfd", (a) => events.eventfd(u32(a), 0));
  full(290, "eventfd2", (a, b) => events.eventfd(u32(a), i32(b)));
  full(282, "signalfd", (a, b) => events.signalfd(i32(a), b, 0));
  full(289, "signalfd4", (a, b, _, d) => events.signalfd(i32(a), b, i32(d)));
  full(283, "timerfd_create", (a, b) => events.timerfdCreate(i32(a), i32(b)));
  full(286, "timerfd_settime", (a, b, c, d) => events.timerfdSet(i32(a), i32(b), c, d));
  full(287, "timerfd_gettime", (a, b) => events.timerfdGet(i32(a), b));
}

function registerSockets(): void {
  const noUrgentData =
    "A read does not stop at urgent data. Of control messages, only descriptors, credentials, and IPv6's hop limit and traffic class.";
  partial(41, "socket", "Unix, TCP and UDP; and netlink, to list the one interface.", (a, b, c) =>
    sockets.socket(i32(a), i32(b), i32(c)),
  );
  full(53, "socketpair", (a, b, c, d) => sockets.socketpair(i32(a), i32(b), i32(c), d));
  partial(42, "connect", "Outside the guest, only TCP to the hosts that were allowed.", (a, b, c) =>
    sockets.connect(i32(a), b, u32(c)),
  );
  full(49, "bind", (a, b, c) => sockets.bind(i32(a), b, u32(c)));
  full(50, "listen", (a, b) => sockets.listen(i32(a), u32(b)));
  full(43, "accept", (a, b, c) => sockets.accept(i32(a), b, c, 0));
  full(288, "accept4", (a, b, c, d) => sockets.accept(i32(a), b, c, i32(d)));
  full(48, "shutdown", (a, b) => sockets.shutdown(i32(a), i32(b)));
  full(51, "getsockname", (a, b, c) => sockets.socketName(i32(a), false, b, c));
  full(52, "getpeername", (a, b, c) => sockets.socketName(i32(a), true, b, c));
  partial(54, "setsockopt", "Options that tune a network are stored and change nothing.", (a, b, c, d, e) =>
    setsockopt(i32(a), i32(b), u32(c), d, i32(e)),
  );
  partial(55, "getsockopt", "No TCP_INFO or other statistics.", (a, b, c, d, e) =>
    getsockopt(i32(a), i32(b), u32(c), d, e),
  );
  partial(44, "sendto", noUrgentData, (a, b, c, d, e, f) =>
    messages.sendto(i32(a), guestBuffer(b, c), i32(d), e, u32(f)),
  );
  partial(45, "recvfrom", noUrgentData, (a, b, c, d, e, f) =>
    messages.recvfrom(i32(a), guestBuffer(b, c), i32(d), e, f),
  );
  partial(46, "sendmsg", noUrgentData, (a, b, c) => messages.sendmsg(i32(a), b, i32(c)));
  partial(47, "recvmsg", noUrgentData, (a, b, c) => messages.recvmsg(i32(a), b, i32(c)));
  partial(299, "recvmmsg", "It waits only for the first message.", (a, b, c, d) =>
    messages.moveBatch(i32(a), b, u32(c), i32(d), false),
  );
  partial(307, "sendmmsg", "It waits only for the first message.", (a, b, c, d) =>
    messages.moveBatch(i32(a), b, u32(c), i32(d), true),
  );
}

function registerMemory(): void {
  partial(9, "mmap", "No huge pages, and MAP_GROWSDOWN does not grow.", (a, b, c, d, e, f) =>
    mappings.mmap(a, b, u32(c), i32(d), i32(e), f),
  );
  full(10, "mprotect", (a, b, c) => mappings.mprotect(a, b, u32(c)));
  full(11, "munmap", (a, b) => mappings.munmap(a, b));
  full(12, "brk", (a) => mappings.brk(a));
  partial(25, "mremap", "No MREMAP_DONTUNMAP.", (a, b, c, d, e) => mappings.mremap(a, b, c, i32(d), e));
  partial(26, "msync", IN_MEMORY, (a, b) => mappings.checkMapped(a, b));
  full(27, "mincore", (a, b, c) => mappings.mincore(a, b, c));
  partial(28, "madvise", "MADV_REMOVE, DONTFORK and WIPEONFORK are refused.", (a, b, c) =>
    mappings.madvise(a, b, i32(c)),
  );
  partial(149, "mlock", NO_SWAP, (a, b) => mappings.checkMapped(mappings.pageStart(a), b));
  partial(150, "munlock", NO_SWAP, (a, b) => mappings.checkMapped(mappings.pageStart(a), b));
  partial(151, "mlockall", NO_SWAP, () => 0);
  partial(152, "munlockall", NO_SWAP, () => 0);
  partial(325, "mlock2", NO_SWAP, (a, b) => mappings.checkMapped(mappings.pageStart(a), b));
}

function registerProcesses(): void {
  const noNamespaces = "No namespaces. Only threads share a current folder.";
  const noSetuid = "Set-user-ID bits are ignored.";
  const enforced = "CPU, FSIZE, STACK, NOFILE, NPROC and AS are enforced.";
  partial(56, "clone", noNamespaces, (a, b, c, d, e) => clone(u32(a), b, c, d, e));
  partial(435, "clone3", noNamespaces, (a, b) => clone3(a, b));
  full(57, "fork", () => clone(Signal.CHLD, 0, 0, 0, 0));
  full(58, "vfork", () => clone(Clone.VM | Clone.VFORK | Signal.CHLD, 0, 0, 0, 0));
  partial(59, "execve", noSetuid, (a, b, c) => execve(AT_FDCWD, readPath(a), b, c, 0));
  partial(322, "execveat", noSetuid, (a, b, c, d, e) => execve(i32(a), readPath(b), c, d, i32(e)));
  full(60, "exit", (a) => exitThread(i32(u8(a)) << 8));
  full(231, "exit_group", (a) => exitProcess(i32(u8(a)) << 8));
  full(61, "wait4", (a, b, c, d) => wait4(i32(a), b, i32(c), d));
  full(247, "waitid", (a, b, c, d, e) => waitid(i32(a), i32(b), c, i32(d), e));
  partial(202, "futex", "No requeueing onto a lock that passes on priority.", (a, b, c, d, e, f) =>
    futex(a, i32(b), i32(c), d, e, i32(f)),
  );
  full(218, "set_tid_address", (a) => setExitFutex(a));
  full(273, "set_robust_list", (a) => setRobustList(a));
  full(274, "get_robust_list", (a, b, c) => getRobustList(i32(a), b, c));
  full(324, "membarrier", (a, b) => machine.membarrier(i32(a), i32(b)));
  full(434, "pidfd_open", (a, b) => pidfds.pidfdOpen(i32(a), i32(b)));
  full(424, "pidfd_send_signal", (a, b, c, d) => pidfds.pidfdSendSignal(i32(a), i32(b), c, i32(d)));
  full(438, "pidfd_getfd", (a, b, c) => pidfds.pidfdGetfd(i32(a), i32(b), i32(c)));
  full(310, "process_vm_readv", (a, b, c, d, e, f) => (f ? Errno.INVAL : pidfds.moveMemory(i32(a), b, c, d, e, false)));
  full(311, "process_vm_writev", (a, b, c, d, e, f) => (f ? Errno.INVAL : pidfds.moveMemory(i32(a), b, c, d, e, true)));
  full(39, "getpid", () => Call.process.id);
  full(110, "getppid", () => Call.process.parentId);
  full(186, "gettid", () => Call.thread.id);
  full(109, "setpgid", (a, b) => settings.setpgid(i32(a), i32(b)));
  full(111, "getpgrp", () => settings.getpgid(0));
  full(121, "getpgid", (a) => settings.getpgid(i32(a)));
  full(112, "setsid", () => settings.setsid());
  full(124, "getsid", (a) => settings.getsid(i32(a)));
  full(95, "umask", (a) => settings.umask(i32(a)));
  partial(157, "prctl", "Names, the parent's death signal, subreapers, dumpable and no_new_privs.", (a, b) =>
    settings.prctl(i32(a), b),
  );
  partial(158, "arch_prctl", "FS and GS.", (a, b) => settings.archPrctl(i32(a), b));
  partial(135, "personality", "It is stored. Addresses are never randomised.", (a) => settings.personality(u32(a)));
  partial(97, "getrlimit", enforced, (a, b) => prlimit(0, i32(a), 0, b));
  partial(160, "setrlimit", enforced, (a, b) => prlimit(0, i32(a), b, 0));
  partial(302, "prlimit64", enforced, (a, b, c, d) => prlimit(i32(a), i32(b), c, d));
  partial(
    98,
    "getrusage",
    "Time, all of it as the user's; and the caller's own peak memory, sampled at each call.",
    (a, b) => getrusage(i32(a), b),
  );
  partial(100, "times", "All time is the user's.", (a) => times(a));
  full(24, "sched_yield", () => yieldToOthers());
  full(140, "getpriority", (a, b) => settings.getpriority(u32(a), i32(b)));
  partial(141, "setpriority", "It is stored; all threads get equal turns.", (a, b, c) =>
    settings.setpriority(u32(a), i32(b), i32(c)),
  );
  partial(251, "ioprio_set", IO_PRIORITY, (a, b, c) => settings.setIoPriority(u32(a), i32(b), u32(c)));
  partial(252, "ioprio_get", IO_PRIORITY, (a, b) => settings.getIoPriority(u32(a), i32(b)));
  partial(142, "sched_setparam", ONE_POLICY, (a, b) => settings.setScheduling(i32(a), 0, b));
  full(143, "sched_getparam", (a, b) => settings.getScheduling(i32(a), b));
  partial(144, "sched_setscheduler", ONE_POLICY, (a, b, c) => settings.setScheduling(i32(a), i32(b), c));
  full(145, "sched_getscheduler", (a) => settings.getScheduling(i32(a), 0));
  full(146, "sched_get_priority_max", (a) => settings.priorityBound(i32(a), 99));
  full(147, "sched_get_priority_min", (a) => settings.priorityBound(i32(a), 1));
  full(148, "sched_rr_get_interval", (a, b) => settings.timeSlice(i32(a), b));
  full(203, "sched_setaffinity", (a, _, c) => machine.setAffinity(i32(a), c));
  full(204, "sched_getaffinity", (a, b, c) => machine.getAffinity(i32(a), u32(b), c));
  full(309, "getcpu", (a, b) => machine.getcpu(a, b));
  full(63, "uname", (a) => machine.uname(a));
  full(170, "sethostname", (a, b) => machine.sethostname(a, b));
  partial(99, "sysinfo", "No load averages.", (a) => machine.sysinfo(a));
  full(318, "getrandom", (a, b, c) => machine.getrandom(a, b, i32(c)));
}

function registerSystemV(): void {
  const oneByOne = "No listing, no count of waiters, and of what IPC_SET sets only the owner and the mode.";
  partial(29, "shmget", "All segments together may take half of the memory limit.", (a, b, c) =>
    segments.shmget(i32(a), b, i32(c)),
  );
  full(30, "shmat", (a, b, c) => segments.shmat(i32(a), b, i32(c)));
  full(67, "shmdt", (a) => segments.shmdt(a));
  partial(31, "shmctl", oneByOne, (a, b, c) => segments.shmctl(i32(a), i32(b), c));
  full(64, "semget", (a, b, c) => semaphores.semget(i32(a), u32(b), i32(c)));
  full(65, "semop", (a, b, c) => semaphores.semtimedop(i32(a), b, u32(c), 0));
  full(220, "semtimedop", (a, b, c, d) => semaphores.semtimedop(i32(a), b, u32(c), d));
  partial(66, "semctl", oneByOne, (a, b, c, d) => semaphores.semctl(i32(a), i32(b), i32(c), d));
  full(68, "msgget", (a, b) => queues.msgget(i32(a), i32(b)));
  full(69, "msgsnd", (a, b, c, d) => queues.msgsnd(i32(a), b, c, i32(d)));
  partial(70, "msgrcv", "No MSG_COPY.", (a, b, c, d, e) => queues.msgrcv(i32(a), b, c, d, i32(e)));
  partial(71, "msgctl", oneByOne, (a, b, c) => queues.msgctl(i32(a), i32(b), c));
}

function registerCredentials(): void {
  const followsEffective = "The id for files is always the effective one.";
  full(102, "getuid", () => Call.process.credentials.user);
  full(104, "getgid", () => Call.process.credentials.group);
  full(107, "geteuid", () => Call.process.credentials.effectiveUser);
  full(108, "getegid", () => Call.process.credentials.effectiveGroup);
  full(105, "setuid", (a) => credentials.setId(IdKind.USER, u32(a)));
  full(106, "setgid", (a) => credentials.setId(IdKind.GROUP, u32(a)));
  full(113, "setreuid", (a, b) => credentials.setRealAndEffectiveIds(IdKind.USER, u32(a), u32(b)));
  full(114, "setregid", (a, b) => credentials.setRealAndEffectiveIds(IdKind.GROUP, u32(a), u32(b)));
  full(117, "setresuid", (a, b, c) => credentials.setAllIds(IdKind.USER, u32(a), u32(b), u32(c)));
  full(119, "setresgid", (a, b, c) => credentials.setAllIds(IdKind.GROUP, u32(a), u32(b), u32(c)));
  full(118, "getresuid", (a, b, c) => credentials.getAllIds(IdKind.USER, a, b, c));
  full(120, "getresgid", (a, b, c) => credentials.getAllIds(IdKind.GROUP, a, b, c));
  partial(122, "setfsuid", followsEffective, () => Call.process.credentials.effectiveUser);
  partial(123, "setfsgid", followsEffective, () => Call.process.credentials.effectiveGroup);
  full(115, "getgroups", (a, b) => credentials.getgroups(i32(a), b));
  full(116, "setgroups", (a, b) => credentials.setgroups(u32(a), b));
  partial(125, "capget", "Root has every capability, and others have none.", (a, b) => credentials.capget(a, b));
}

function registerSignalsAndTime(): void {
  full(13, "rt_sigaction", (a, b, c, d) => signals.sigaction(i32(a), b, c, d));
  full(14, "rt_sigprocmask", (a, b, c, d) => signals.sigprocmask(i32(a), b, c, d));
  full(15, "rt_sigreturn", () => sigreturn());
  full(127, "rt_sigpending", (a) => signals.sigpending(a));
  full(128, "rt_sigtimedwait", (a, b, c) => signals.sigtimedwait(a, b, c));
  full(130, "rt_sigsuspend", (a) => (a ? signals.sigsuspend(a) : Errno.FAULT));
  full(34, "pause", () => signals.sigsuspend(0));
  partial(131, "sigaltstack", "No SS_AUTODISARM.", (a, b) => signals.sigaltstack(a, b));
  full(62, "kill", (a, b) => kill(i32(a), i32(b)));
  full(200, "tkill", (a, b) => tgkill(-1, i32(a), i32(b)));
  full(234, "tgkill", (a, b, c) => tgkill(i32(a), i32(b), i32(c)));
  full(129, "rt_sigqueueinfo", (a, b, c) => queueSignal(i32(a), 0, i32(b), c));
  full(297, "rt_tgsigqueueinfo", (a, b, c, d) => queueSignal(i32(a), i32(b), i32(c), d));
  full(37, "alarm", (a) => timers.alarm(u32(a)));
  full(36, "getitimer", (a, b) => timers.getitimer(i32(a), b));
  full(38, "setitimer", (a, b, c) => timers.setitimer(i32(a), b, c));
  partial(222, "timer_create", "Not on CPU clocks.", (a, b, c) => timers.timerCreate(i32(a), b, c));
  full(223, "timer_settime", (a, b, c, d) => timers.timerSet(i32(a), i32(b), c, d));
  full(224, "timer_gettime", (a, b) => timers.timerGet(i32(a), b));
  full(225, "timer_getoverrun", (a) => timers.timerOverruns(i32(a)));
  full(226, "timer_delete", (a) => timers.timerDelete(i32(a)));
  full(35, "nanosleep", (a, b) => clocks.nanosleep(ClockId.MONOTONIC, 0, a, b));
  partial(230, "clock_nanosleep", "Not on CPU clocks.", (a, b, c, d) => clocks.nanosleep(i32(a), i32(b), c, d));
  full(96, "gettimeofday", (a, b) => clocks.gettimeofday(a, b));
  partial(164, "settimeofday", HOSTS_CLOCK, () => Errno.PERM);
  partial(227, "clock_settime", HOSTS_CLOCK, () => Errno.PERM);
  full(201, "time", (a) => clocks.time(a));
  full(228, "clock_gettime", (a, b) => clocks.clockGettime(i32(a), b));
  full(229, "clock_getres", (a, b) => clocks.clockGetres(i32(a), b));
}

export function registerSystemCalls(): void {
  registerFiles();
  registerNames();
  registerDescriptors();
  registerSockets();
  registerMemory();
  registerProcesses();
  registerSystemV();
  registerCredentials();
  registerSignalsAndTime();
  registerMissing();
}

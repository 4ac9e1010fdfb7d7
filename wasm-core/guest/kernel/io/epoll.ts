// epoll. Each wait looks at every member, which is cheap at the sizes that a sandbox sees.

import { Errno } from "../abi/errno";
import { Open, Poll } from "../abi/files";
import { Call } from "../call";
import { maskForThisCall } from "../signals/calls";
import { readI32, readI64, writeI32, writeI64 } from "../user-memory";
import { block, isWaitOver, limitWait, WaitQueue } from "../waiting";
import { fileAt, install } from "./descriptors";
import { AnonymousInode, File } from "./file";

const ONESHOT = 1 << 30;
const EDGE_TRIGGERED = 1 << 31;
/** `struct epoll_event` is packed: four bytes of events, then eight of data. */
const EVENT_BYTES = 12;
const MAX_NESTING = 4;

const enum Operation {
  ADD = 1,
  DELETE = 2,
  MODIFY = 3,
}

class Member {
  events: i32 = 0;
  data: i64 = 0;
  /** Nothing was reported since it was added or changed. */
  isFresh: bool = true;
  private readableEdges: u32 = 0;
  private writableEdges: u32 = 0;

  constructor(
    public fd: i32,
    public file: File,
  ) {}

  ready(): i32 {
    const file = this.file;
    if (file.isClosed || this.events === 0) return 0;
    const events = file.poll() & this.events;
    if (!(this.events & EDGE_TRIGGERED) || this.isFresh || file instanceof Epoll) return events;
    const queue = file.queue!;
    const hasNewInput = queue.readableEdges !== this.readableEdges && (events & ~Poll.WRITABLE) !== 0;
    const hasNewRoom = queue.writableEdges !== this.writableEdges && (events & Poll.OUT) !== 0;
    return hasNewInput || hasNewRoom ? events : 0;
  }

  noteReported(): void {
    const queue = this.file.queue!;
    this.readableEdges = queue.readableEdges;
    this.writableEdges = queue.writableEdges;
    this.isFresh = false;
    if (this.events & ONESHOT) this.events = 0;
  }
}

export class Epoll extends File {
  private members: Member[] = [];
  /** Where the next look begins, so that a small buffer starves no member. */
  private next: i32 = 0;

  poll(): i32 {
    return this.members.some((member: Member): bool => member.ready() !== 0) ? Poll.READABLE : 0;
  }

  watchMembers(): void {
    for (let i = 0; i < this.members.length; i++) {
      const file = this.members[i].file;
      file.queue!.add(Call.thread);
      if (file instanceof Epoll) (file as Epoll).watchMembers();
    }
  }

  close(): void {
    this.members = [];
  }

  control(operation: i32, fd: i32, file: File, events: i32, data: i64): i64 {
    this.members = this.members.filter((member: Member): bool => !member.file.isClosed);
    const members = this.members;
    let index = 0;
    while (index < members.length && (members[index].fd !== fd || members[index].file !== file)) index++;
    if (operation === Operation.ADD) {
      if (index < members.length) return Errno.EXIST;
      if (file instanceof Epoll && (file as Epoll).leadsTo(this, 1)) return Errno.LOOP;
      members.push(new Member(fd, file));
    } else if (index === members.length) {
      return Errno.NOENT;
    } else if (operation === Operation.DELETE) {
      members.splice(index, 1);
      return 0;
    }
    members[index].events = events | Poll.ERR | Poll.HUP;
    members[index].data = data;
    members[index].isFresh = true;
    this.queue!.wake(Poll.IN);
    return 0;
  }

  report(out: u64, capacity: i32): i32 {
    const members = this.members;
    const first = this.next;
    let count = 0;
    for (let i = 0; i < members.length && count < capacity; i++) {
      const index = (first + i) % members.length;
      const events = members[index].ready();
      if (events === 0) continue;
      const address = out + u64(count) * EVENT_BYTES;
      if (!writeI32(address, events) || !writeI64(address + 4, members[index].data)) break;
      members[index].noteReported();
      if (++count === capacity) this.next = index + 1;
    }
    if (count > 0) Call.fault = Errno.NONE;
    return count;
  }

  /** Also true when the nesting is too deep. */
  private leadsTo(other: Epoll, depth: i32): bool {
    if (this === other || depth > MAX_NESTING) return true;
    for (let i = 0; i < this.members.length; i++) {
      const file = this.members[i].file;
      if (file instanceof Epoll && (file as Epoll).leadsTo(other, depth + 1)) return true;
    }
    return false;
  }
}

export function epollCreate(flags: i32): i64 {
  if (flags & ~Open.CLOEXEC) return Errno.INVAL;
  const epoll = new Epoll(new AnonymousInode("[eventpoll]"), Open.RDWR);
  epoll.queue = new WaitQueue();
  return install(epoll, flags);
}

export function epollControl(epollFd: i32, operation: i32, fd: i32, event: u64): i64 {
  const epoll = fileAt(epollFd);
  const file = fileAt(fd);
  if (!epoll || !file) return Errno.BADF;
  if (!file.queue) return Errno.PERM;
  const isKnown = operation >= Operation.ADD && operation <= Operation.MODIFY;
  if (!(epoll instanceof Epoll) || epoll === file || !isKnown) return Errno.INVAL;
  const events = operation === Operation.DELETE ? 0 : readI32(event);
  const data = operation === Operation.DELETE ? 0 : readI64(event + 4);
  return Call.fault ? Call.fault : (epoll as Epoll).control(operation, fd, file, events, data);
}

export function epollWait(fd: i32, out: u64, capacity: i32, timeout: i64, mask: u64): i64 {
  const file = fileAt(fd);
  if (!file) return Errno.BADF;
  maskForThisCall(mask);
  if (Call.fault || !(file instanceof Epoll) || capacity <= 0) return Errno.INVAL;
  limitWait(timeout);
  const epoll = file as Epoll;
  const count = epoll.report(out, capacity);
  if (count > 0 || isWaitOver()) return count;
  epoll.watchMembers();
  return block(epoll.queue, Errno.INTR);
}

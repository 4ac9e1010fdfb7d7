// System V's message queues.

import { Errno } from "../abi/errno";
import { Access } from "../abi/files";
import { Call } from "../call";
import { blank, copyIn, copyOut, put, readI64, writeI64 } from "../user-memory";
import { IpcCommand, IpcFlag, IpcObject, IpcStatus, IpcTable, nowSeconds } from "./objects";

const enum Receive {
  NOERROR = 0o10000,
  EXCEPT = 0o20000,
}

/** Linux's defaults. */
const MAX_MESSAGE_BYTES: u64 = 8192;
const QUEUE_BYTES = 16384;
/** In all queues, since an empty message takes memory too. */
const MAX_MESSAGES = 1 << 18;
const TYPE_BYTES = 8;

const queues = new IpcTable();
let messageCount = 0;

@unmanaged
class QueueStatus extends IpcStatus {
  sendSeconds: i64;
  receiveSeconds: i64;
  changeSeconds: i64;
  heldBytes: u64;
  count: u64;
  capacityBytes: u64;
  senderPid: i32;
  receiverPid: i32;
  unused2: u64;
  unused3: u64;
}

class Message {
  constructor(
    public type: i64,
    public text: ArrayBuffer,
  ) {}
}

class Queue extends IpcObject {
  messages: Message[] = [];
  heldBytes: i32 = 0;
  sendSeconds: i64 = 0;
  receiveSeconds: i64 = 0;
  senderPid: i32 = 0;
  receiverPid: i32 = 0;

  size(): u64 {
    return 0;
  }

  remove(): void {
    messageCount -= this.messages.length;
    queues.objects.delete(this.id);
  }

  /** A type of 0 is any, and a negative one asks for the lowest up to its magnitude. -1 when there is none. */
  indexOf(type: i64, isExcepted: bool): i32 {
    let lowest = -1;
    for (let i = 0; i < this.messages.length; i++) {
      const own = this.messages[i].type;
      if (type === 0 || (type > 0 && (own === type) !== isExcepted)) return i;
      if (type < 0 && -own >= type && (lowest < 0 || own < this.messages[lowest].type)) lowest = i;
    }
    return lowest;
  }
}

export function msgget(key: i32, flags: i32): i64 {
  return queues.get(key, 0, flags, (): IpcObject | null => new Queue());
}

export function msgsnd(id: i32, address: u64, sizeBytes: u64, flags: i32): i64 {
  const type = readI64(address);
  if (Call.fault || type < 1 || sizeBytes > MAX_MESSAGE_BYTES) return Errno.INVAL;
  const queue = queues.at(id, Access.WRITE) as Queue | null;
  if (!queue) return Call.error;
  if (queue.heldBytes + i32(sizeBytes) > QUEUE_BYTES || queue.messages.length >= QUEUE_BYTES) {
    return flags & IpcFlag.NOWAIT ? Errno.AGAIN : queue.wait();
  }
  if (messageCount >= MAX_MESSAGES) return Errno.NOMEM;
  const text = new ArrayBuffer(i32(sizeBytes));
  if (!copyIn(changetype<usize>(text), address + TYPE_BYTES, text.byteLength)) return Call.fault;
  queue.messages.push(new Message(type, text));
  messageCount++;
  queue.heldBytes += text.byteLength;
  queue.sendSeconds = nowSeconds();
  queue.senderPid = Call.process.id;
  queue.changed.wake();
  return 0;
}

export function msgrcv(id: i32, address: u64, capacityBytes: i64, type: i64, flags: i32): i64 {
  if (capacityBytes < 0 || flags & ~(IpcFlag.NOWAIT | Receive.NOERROR | Receive.EXCEPT)) return Errno.INVAL;
  const queue = queues.at(id, Access.READ) as Queue | null;
  if (!queue) return Call.error;
  const index = queue.indexOf(type, (flags & Receive.EXCEPT) !== 0);
  if (index < 0) return flags & IpcFlag.NOWAIT ? Errno.NOMSG : queue.wait();
  const message = queue.messages[index];
  if (message.text.byteLength > capacityBytes && !(flags & Receive.NOERROR)) return Errno.TOOBIG;
  const sizeBytes = i32(min<i64>(capacityBytes, message.text.byteLength));
  writeI64(address, message.type);
  if (Call.fault || !copyOut(address + TYPE_BYTES, changetype<usize>(message.text), sizeBytes)) return Call.fault;
  queue.messages.splice(index, 1);
  messageCount--;
  queue.heldBytes -= message.text.byteLength;
  queue.receiveSeconds = nowSeconds();
  queue.receiverPid = Call.process.id;
  queue.changed.wake();
  return sizeBytes;
}

export function msgctl(id: i32, command: i32, address: u64): i64 {
  const queue = queues.at(id, command === IpcCommand.STAT ? Access.READ : 0) as Queue | null;
  if (!queue) return Call.error;
  if (command !== IpcCommand.STAT) return queue.control(command, address);
  const status = blank<QueueStatus>();
  queue.describe(status);
  status.sendSeconds = queue.sendSeconds;
  status.receiveSeconds = queue.receiveSeconds;
  status.changeSeconds = queue.changeSeconds;
  status.heldBytes = queue.heldBytes;
  status.count = queue.messages.length;
  status.capacityBytes = QUEUE_BYTES;
  status.senderPid = queue.senderPid;
  status.receiverPid = queue.receiverPid;
  put<QueueStatus>(address, status);
  return 0;
}

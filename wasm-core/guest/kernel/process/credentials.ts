// Who a process acts as. A job starts as root, and may give that up as on Linux.

import { Errno } from "../abi/errno";
import { Call } from "../call";
import { readI32, writeI32, writeI64 } from "../user-memory";

const UNCHANGED = u32.MAX_VALUE;
const MAX_GROUPS: u32 = 65536;
const CAPABILITY_VERSION = 0x20080522;
const ALL_CAPABILITIES: u64 = (u64(1) << 41) - 1;

/** A real, an effective and a saved id. */
class Ids {
  constructor(
    readonly real: u32,
    readonly effective: u32,
    readonly saved: u32,
  ) {}

  allows(id: u32): bool {
    return id === UNCHANGED || id === this.real || id === this.effective || id === this.saved;
  }
}

/** Never changed once made, so that processes can share it. */
export class Credentials {
  constructor(
    readonly users: Ids = new Ids(0, 0, 0),
    readonly groups: Ids = new Ids(0, 0, 0),
    readonly otherGroups: u32[] = [],
  ) {}

  get user(): u32 {
    return this.users.real;
  }

  get effectiveUser(): u32 {
    return this.users.effective;
  }

  get group(): u32 {
    return this.groups.real;
  }

  get effectiveGroup(): u32 {
    return this.groups.effective;
  }

  get isRoot(): bool {
    return this.users.effective === 0;
  }

  isInGroup(group: u32): bool {
    return group === this.groups.effective || this.otherGroups.includes(group);
  }
}

export const enum IdKind {
  USER,
  GROUP,
}

function idsOf(kind: IdKind): Ids {
  return kind === IdKind.USER ? Call.process.credentials.users : Call.process.credentials.groups;
}

function orElse(id: u32, current: u32): u32 {
  return id === UNCHANGED ? current : id;
}

export function setAllIds(kind: IdKind, real: u32, effective: u32, saved: u32): i64 {
  const old = Call.process.credentials;
  const ids = idsOf(kind);
  if (!old.isRoot && !(ids.allows(real) && ids.allows(effective) && ids.allows(saved))) return Errno.PERM;
  const next = new Ids(orElse(real, ids.real), orElse(effective, ids.effective), orElse(saved, ids.saved));
  const isUser = kind === IdKind.USER;
  Call.process.credentials = new Credentials(isUser ? next : old.users, isUser ? old.groups : next, old.otherGroups);
  return 0;
}

export function setRealAndEffectiveIds(kind: IdKind, real: u32, effective: u32): i64 {
  const ids = idsOf(kind);
  const savesEffective = real !== UNCHANGED || (effective !== UNCHANGED && effective !== ids.real);
  return setAllIds(kind, real, effective, savesEffective ? orElse(effective, ids.effective) : UNCHANGED);
}

export function setId(kind: IdKind, id: u32): i64 {
  if (id === UNCHANGED) return Errno.INVAL;
  return Call.process.credentials.isRoot ? setAllIds(kind, id, id, id) : setAllIds(kind, UNCHANGED, id, UNCHANGED);
}

export function getAllIds(kind: IdKind, real: u64, effective: u64, saved: u64): i64 {
  const ids = idsOf(kind);
  writeI32(real, ids.real);
  writeI32(effective, ids.effective);
  writeI32(saved, ids.saved);
  return 0;
}

export function getgroups(capacity: i32, out: u64): i64 {
  const groups = Call.process.credentials.otherGroups;
  if (capacity === 0) return groups.length;
  if (capacity < groups.length) return Errno.INVAL;
  for (let i = 0; i < groups.length; i++) writeI32(out + u64(i) * 4, groups[i]);
  return groups.length;
}

export function setgroups(count: u32, address: u64): i64 {
  const old = Call.process.credentials;
  if (!old.isRoot) return Errno.PERM;
  if (count > MAX_GROUPS) return Errno.INVAL;
  const groups: u32[] = [];
  for (let i: u32 = 0; i < count; i++) groups.push(readI32(address + u64(i) * 4));
  if (!Call.fault) Call.process.credentials = new Credentials(old.users, old.groups, groups);
  return 0;
}

/** Root has every capability, and others have none. */
export function capget(header: u64, out: u64): i64 {
  if (readI32(header) !== CAPABILITY_VERSION) {
    writeI32(header, CAPABILITY_VERSION);
    return out ? Errno.INVAL : 0;
  }
  const held = Call.process.credentials.isRoot ? ALL_CAPABILITIES : 0;
  // Two halves, each of the effective, the permitted and the inheritable set.
  for (let half: u64 = 0; out && half < 2; half++) {
    const bits = u64(u32(held >> (half * 32)));
    writeI64(out + half * 12, bits | (bits << 32));
    writeI32(out + half * 12 + 8, 0);
  }
  return 0;
}

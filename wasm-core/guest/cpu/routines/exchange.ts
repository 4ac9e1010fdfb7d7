// `cmpxchg8b` and `cmpxchg16b`.

import { Access } from "../../memory/fault";
import { setStatusFlags, statusFlags, ZF } from "../flags";
import { readGuest, writeGuest } from "../guest-access";
import { Op, sizeMask } from "../ir";
import { getSlot, Slot, setSlot } from "../state";

const PAIR: usize = memory.data(16, 16);

/** On two halves of `size` at the address in slot a. */
export function compareAndExchangePair(op: Op): bool {
  const address = getSlot(op.a);
  const size: u32 = op.size;
  const mask = sizeMask(size);
  if (!readGuest(address, PAIR, size * 2, Access.Write)) return false;
  const low = load<u64>(PAIR) & mask;
  const high = load<u64>(PAIR + size) & mask;
  if (low !== (getSlot(Slot.Rax) & mask) || high !== (getSlot(Slot.Rdx) & mask)) {
    setSlot(Slot.Rax, low);
    setSlot(Slot.Rdx, high);
    setStatusFlags(statusFlags() & ~ZF);
    return true;
  }
  store<u64>(PAIR, getSlot(Slot.Rbx));
  store<u64>(PAIR + size, getSlot(Slot.Rcx));
  setStatusFlags(statusFlags() | ZF);
  return writeGuest(address, PAIR, size * 2);
}

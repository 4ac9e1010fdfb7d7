// Moves frames so that neighbouring pages are neighbours on the host too.
//
// Translated code checks several nearby accesses at once, and that check fails wherever they cross between frames that
// are apart. The interpreter then does the work, correctly but slowly, so a boundary that keeps failing is closed.

import { AddressSpace, filePageOf } from "./address-space";
import { Access } from "./fault";
import { CHUNK_FRAMES, claimFrame, isSharedFrame, openChunk, PAGE_BITS, PAGE_BYTES } from "./frames";
import { Tlb } from "./tlb";

/** Moves a page's frame to a free one, unless it is absent or another table holds it too. */
function relocate(space: AddressSpace, page: u64, to: usize): void {
  const mapping = space.mappings.at(page << PAGE_BITS);
  if (!mapping) return;
  const pages = mapping.pages;
  const inFile = pages !== null && !space.frames.get(page);
  const table = inFile ? pages!.frames : space.frames;
  const index = inFile ? filePageOf(mapping, page) : page;
  const frame = table.get(index);
  if (!frame || isSharedFrame(frame)) return;
  memory.copy(claimFrame(to), frame, PAGE_BYTES);
  table.set(index, to);
  // A file's frame may be mapped at other addresses as well.
  if (inFile) Tlb.flush();
}

/** Brings a page in; as the process's own copy where it may have one, since a frame shared with a fork cannot move. */
function settle(space: AddressSpace, page: u64): bool {
  const mapping = space.mappings.at(page << PAGE_BITS);
  if (!mapping) return false;
  const own = !mapping.shared && mapping.allows(Access.Write) && !mapping.allows(Access.Execute);
  return space.resolve(page << PAGE_BITS, own ? Access.Write : Access.Read) !== 0;
}

/** Makes a page of the running process adjacent to the next, and as many around them as fit one chunk. */
export function joinPages(space: AddressSpace, page: u64): void {
  if (!settle(space, page) || !settle(space, page + 1)) return;
  if (
    space.resolve(page << PAGE_BITS, Access.Read) + PAGE_BYTES ===
    space.resolve((page + 1) << PAGE_BITS, Access.Read)
  )
    return;
  const chunk = openChunk();
  if (!chunk) return;
  // Aligned groups never undo each other's work. Only a boundary between two of them needs one that overlaps.
  const lastOfGroup = (page + 1) % CHUNK_FRAMES === 0;
  const first = lastOfGroup ? page : page - (page % CHUNK_FRAMES);
  const count: u32 = lastOfGroup ? 2 : CHUNK_FRAMES;
  for (let step: u32 = 0; step < count; step++) relocate(space, first + step, chunk + step * PAGE_BYTES);
  Tlb.forget(first, first + count);
}

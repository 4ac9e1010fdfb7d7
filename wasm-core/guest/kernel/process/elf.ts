// Checks an x86-64 ELF file and maps it into an address space.

import { AddressSpace } from "../../memory/address-space";
import { Access } from "../../memory/fault";
import { PAGE_MASK } from "../../memory/frames";
import { ADDRESS_LIMIT, LOWEST_ADDRESS, MAPPINGS_TOP } from "../../memory/layout";
import { Errno } from "../abi/errno";
import { PATH_MAX } from "../abi/files";
import { stringOf } from "../bytes";
import { refuse } from "../call";
import { Regular, ZEROS } from "../fs/regular";
import { kernelBuffer } from "../io/transfer";
import { errorOfFault, SCRATCH } from "../user-memory";
import { homeOf, pageEnd, pageStart } from "./mappings";

const MAGIC: u32 = 0x464c457f;
const CLASS_64 = 2;
const X86_64 = 62;
const MAX_SEGMENTS = 1024;

const enum FileKind {
  FIXED = 2,
  MOVABLE = 3,
}

const enum SegmentKind {
  LOAD = 1,
  INTERPRETER = 3,
  STACK = 0x6474e551,
}

const enum SegmentFlag {
  EXECUTE = 1,
  WRITE = 2,
  READ = 4,
}

@unmanaged
class Header {
  magic: u32;
  wordClass: u8;
  padding: u64;
  kind: u16;
  machine: u16;
  version: u32;
  entry: u64;
  segmentsOffset: u64;
  sectionsOffset: u64;
  flags: u32;
  headerBytes: u16;
  segmentBytes: u16;
  segmentCount: u16;
}

@unmanaged
class Segment {
  kind: i32;
  flags: i32;
  offset: u64;
  address: u64;
  physicalAddress: u64;
  fileBytes: u64;
  memoryBytes: u64;
  alignment: u64;
}

export const SEGMENT_BYTES = offsetof<Segment>();

/** Reads exactly that part of a file, or fails. */
function readPart(file: Regular, offset: u64, destination: usize, sizeBytes: i32): Errno {
  if (offset > u64(file.size())) return Errno.NOEXEC;
  const into = kernelBuffer(destination, sizeBytes);
  const error = file.read(into, offset);
  return error ? error : into.remaining > 0 ? Errno.NOEXEC : Errno.NONE;
}

export class Elf {
  /** The path of its dynamic linker, or empty. */
  interpreter: string = "";
  hasExecutableStack: bool = false;
  /** What loading added to each address in the file. */
  bias: u64 = 0;
  private lowest: u64 = u64.MAX_VALUE;
  private highest: u64 = 0;
  private segments: ArrayBuffer;

  private constructor(
    private file: Regular,
    public isMovable: bool,
    private entryInFile: u64,
    private segmentsOffset: u64,
    public segmentCount: i32,
  ) {
    this.segments = new ArrayBuffer(segmentCount * i32(SEGMENT_BYTES));
  }

  static read(file: Regular): Elf | null {
    const header = changetype<Header>(SCRATCH);
    let error = readPart(file, 0, SCRATCH, offsetof<Header>());
    if (error) return refuse<Elf>(error);
    const kind: i32 = header.kind;
    const count: i32 = header.segmentCount;
    const isForUs = header.magic === MAGIC && header.wordClass === CLASS_64 && header.machine === X86_64;
    const hasSegments = usize(header.segmentBytes) === SEGMENT_BYTES && count > 0 && count <= MAX_SEGMENTS;
    if (!isForUs || !hasSegments || (kind !== FileKind.FIXED && kind !== FileKind.MOVABLE))
      return refuse<Elf>(Errno.NOEXEC);
    const elf = new Elf(file, kind === FileKind.MOVABLE, header.entry, header.segmentsOffset, count);
    error = readPart(file, elf.segmentsOffset, changetype<usize>(elf.segments), elf.segments.byteLength);
    for (let i = 0; i < count && !error; i++) error = elf.study(elf.segment(i));
    if (!error && (elf.highest <= elf.lowest || (!elf.isMovable && elf.lowest < LOWEST_ADDRESS))) error = Errno.NOEXEC;
    return error ? refuse<Elf>(error) : elf;
  }

  get entry(): u64 {
    return this.entryInFile + this.bias;
  }

  get end(): u64 {
    return this.highest + this.bias;
  }

  /** Where the table of segments lies once loaded. */
  segmentsAddress(): u64 {
    for (let i = 0; i < this.segmentCount; i++) {
      const segment = this.segment(i);
      const within = this.segmentsOffset - segment.offset;
      if (segment.kind === SegmentKind.LOAD && within < segment.fileBytes) return segment.address + within + this.bias;
    }
    return 0;
  }

  load(space: AddressSpace): Errno {
    const spanBytes = this.highest - this.lowest;
    let start = this.isMovable ? homeOf(this.file.pages, spanBytes) : this.lowest;
    if (this.isMovable && (!start || !space.mappings.isFree(start, start + spanBytes))) {
      start = space.mappings.findFree(spanBytes, MAPPINGS_TOP);
    }
    if (!start || !space.mappings.isFree(start, start + spanBytes)) return Errno.NOMEM;
    this.bias = start - this.lowest;
    for (let i = 0; i < this.segmentCount; i++) {
      const segment = this.segment(i);
      const error = segment.kind === SegmentKind.LOAD && segment.memoryBytes ? this.map(space, segment) : Errno.NONE;
      if (error) return error;
    }
    return Errno.NONE;
  }

  private segment(index: i32): Segment {
    return changetype<Segment>(changetype<usize>(this.segments) + usize(index) * SEGMENT_BYTES);
  }

  private study(segment: Segment): Errno {
    if (segment.kind === SegmentKind.STACK) this.hasExecutableStack = (segment.flags & SegmentFlag.EXECUTE) !== 0;
    if (segment.kind === SegmentKind.INTERPRETER) {
      if (segment.fileBytes < 2 || segment.fileBytes > u64(PATH_MAX)) return Errno.NOEXEC;
      const error = readPart(this.file, segment.offset, SCRATCH, i32(segment.fileBytes));
      if (!error) this.interpreter = stringOf(SCRATCH, i32(segment.fileBytes)).split("\0")[0];
      return error;
    }
    if (segment.kind !== SegmentKind.LOAD || segment.memoryBytes === 0) return Errno.NONE;
    const fits = segment.address < ADDRESS_LIMIT && segment.memoryBytes <= ADDRESS_LIMIT - segment.address;
    const isInFile = segment.fileBytes <= segment.memoryBytes && segment.offset < ADDRESS_LIMIT;
    if (!fits || !isInFile || (segment.address ^ segment.offset) & PAGE_MASK) return Errno.NOEXEC;
    this.lowest = min(this.lowest, pageStart(segment.address));
    this.highest = max(this.highest, pageEnd(segment.address + segment.memoryBytes));
    return Errno.NONE;
  }

  private map(space: AddressSpace, segment: Segment): Errno {
    const protection =
      (segment.flags & SegmentFlag.READ ? Access.Read : 0) |
      (segment.flags & SegmentFlag.WRITE ? Access.Write : 0) |
      (segment.flags & SegmentFlag.EXECUTE ? Access.Execute : 0);
    const start = segment.address + this.bias;
    const dataEnd = start + segment.fileBytes;
    const zerosStart = segment.fileBytes ? pageEnd(dataEnd) : pageStart(start);
    const end = pageEnd(start + segment.memoryBytes);
    if (segment.fileBytes)
      space.map(pageStart(start), zerosStart, protection, this.file.pages, pageStart(segment.offset));
    if (end > zerosStart) space.map(zerosStart, end, protection);
    if (segment.memoryBytes === segment.fileBytes || zerosStart <= dataEnd || !(protection & Access.Write))
      return Errno.NONE;
    const fault = space.write(dataEnd, ZEROS, usize(zerosStart - dataEnd));
    return !fault ? Errno.NONE : errorOfFault(fault) === Errno.FAULT ? Errno.NOEXEC : errorOfFault(fault);
  }
}

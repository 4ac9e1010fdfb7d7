// Where things go in a guest's address space. The TLB repeats every GiB, and these start far apart in it.

export const LOWEST_ADDRESS: u64 = 0x1_0000;
/** The heap of a position-independent program. Any other's follows its data. */
export const HEAP_START: u64 = 0x8100_0000;
/** Programs and libraries load below 2 GiB, where an address fits in a machine instruction's constant. */
export const HOME_START: u64 = 0x4a00_0000;
export const HOME_END: u64 = 0x7f00_0000;
/** Other mappings are placed downwards from here. */
export const MAPPINGS_TOP: u64 = 0x7ff0_3f00_0000;
export const STACK_TOP: u64 = 0x7fff_ffff_f000;
export const ADDRESS_LIMIT: u64 = 0x7fff_ffff_f000;

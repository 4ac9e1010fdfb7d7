// The kernel's strings hold one byte in each code unit, since names on Linux are bytes in no fixed encoding.

export function stringOf(pointer: usize, sizeBytes: i32): string {
  const text = __new(usize(sizeBytes) << 1, idof<string>());
  for (let i: usize = 0; i < usize(sizeBytes); i++) store<u16>(text + (i << 1), load<u8>(pointer + i));
  return changetype<string>(text);
}

export function storeString(pointer: usize, text: string): void {
  for (let i: usize = 0, end = usize(text.length); i < end; i++) {
    store<u8>(pointer + i, load<u16>(changetype<usize>(text) + (i << 1)));
  }
}

/** The bytes, then a NUL. They are good until the host next collects garbage, so for the rest of this call. */
export function bytesOf(text: string): usize {
  const buffer = changetype<usize>(new ArrayBuffer(text.length + 1));
  storeString(buffer, text);
  return buffer;
}

export function isUtf8(text: string): bool {
  for (let i = 0; i < text.length; ) {
    const lead = text.charCodeAt(i++);
    if (lead < 0x80) continue;
    if (lead < 0xc2 || lead > 0xf4) return false;
    const following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    let point = lead & (0x3f >> following);
    for (let n = 0; n < following; n++) {
      const next = text.charCodeAt(i++);
      if ((next & 0xc0) !== 0x80) return false;
      point = (point << 6) | (next & 0x3f);
    }
    const lowest = following === 1 ? 0x80 : following === 2 ? 0x800 : 0x10000;
    if (point < lowest || point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) return false;
  }
  return true;
}

/** The number that the whole text spells in decimal, else -1. */
export function decimalOf(text: string): i32 {
  if (text.length === 0 || text.length > 9) return -1;
  let value = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 0x30;
    if (u32(digit) > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

export function removeFrom<T>(items: T[], item: T): void {
  const index = items.indexOf(item);
  if (index < 0) return;
  for (let i = index + 1; i < items.length; i++) items[i - 1] = items[i];
  items.pop();
}

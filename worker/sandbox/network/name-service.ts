// Answers the guest's DNS questions (RFC 1035) without asking anyone. An allowed name gets a stand-in address, which
// tells the host what name a connection is for; so no question can carry data out, and no real address is trusted.

const HEADER_BYTES = 12;
const TYPE_AND_CLASS_BYTES = 4;
const MAX_LABEL_BYTES = 63;
const TYPE_ADDRESS = 1;
const CODE = { found: 0, failed: 2, noSuchName: 3 } as const;
/** Stand-ins lie in 198.18.0.0/16, which is reserved and never public. */
const STAND_IN = [198, 18] as const;
const MAX_NAMES = 0xfffe;

interface Question {
  readonly name: string;
  readonly type: number;
  /** The name, type and class, as they were sent. */
  readonly bytes: Uint8Array;
}

function questionOf(message: Uint8Array): Question | undefined {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = message[at++]; length !== 0; length = message[at++]) {
    if (length === undefined || length > MAX_LABEL_BYTES) return undefined;
    labels.push(String.fromCharCode(...message.subarray(at, at + length)));
    at += length;
  }
  if (at + TYPE_AND_CLASS_BYTES > message.length) return undefined;
  const type = new DataView(message.buffer, message.byteOffset).getUint16(at);
  return {
    name: labels.join(".").toLowerCase(),
    type,
    bytes: message.subarray(HEADER_BYTES, at + TYPE_AND_CLASS_BYTES),
  };
}

function reply(message: Uint8Array, question: Question, code: number, address?: readonly number[]): Uint8Array {
  const flags = [0x81, 0x80 | code];
  const counts = [0, 1, 0, address ? 1 : 0, 0, 0, 0, 0];
  // A pointer to the question's name, its type and class, a minute to live, and the address after its length.
  const record = address ? [0xc0, HEADER_BYTES, 0, TYPE_ADDRESS, 0, 1, 0, 0, 0, 60, 0, address.length, ...address] : [];
  return Uint8Array.of(...message.subarray(0, 2), ...flags, ...counts, ...question.bytes, ...record);
}

export class NameService {
  readonly #numbers = new Map<string, number>();
  readonly #names = new Map<string, string>();

  /** The name that a stand-in address was given for. */
  nameAt(address: string): string | undefined {
    return this.#names.get(address);
  }

  /** Empty for what is no question. `isAllowed` also learns whether an IPv4 address is wanted. */
  answer(message: Uint8Array, isAllowed: (name: string, wantsAddress: boolean) => boolean): Uint8Array {
    const question = questionOf(message);
    if (!question) return new Uint8Array();
    const { name, type } = question;
    const isName = /^[a-z0-9_-]+(\.[a-z0-9_-]+)*$/.test(name);
    if (!isName || !isAllowed(name, type === TYPE_ADDRESS)) return reply(message, question, CODE.noSuchName);
    if (type !== TYPE_ADDRESS) return reply(message, question, CODE.found);
    const number = this.#numbers.get(name) ?? this.#numbers.size + 1;
    if (number > MAX_NAMES) return reply(message, question, CODE.failed);
    const address = [...STAND_IN, number >> 8, number & 0xff];
    this.#numbers.set(name, number);
    this.#names.set(address.join("."), name);
    return reply(message, question, CODE.found, address);
  }
}

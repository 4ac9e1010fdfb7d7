// The hash chain. A commit is stored as one record: a header, a salt, then its change set as JSON.

import { sameBytes } from "../bytes/compare";
import { input, output } from "../bytes/exchange";
import { DIGEST_BYTES, sha256 } from "../hash/sha256";

const FORMAT: u16 = 1;
const SALT_BYTES: usize = 16;

/** The chain covers only this, and this holds only a salted digest of the body, so a body can be erased. */
@unmanaged
class Header {
  format: u16;
  /** Not covered by the hash: 1 once the body has been replaced. */
  erased: u16;
  number: i32;
  timeMs: f64;

  @inline get previous(): usize {
    return changetype<usize>(this) + offsetof<Header>();
  }

  @inline get bodyDigest(): usize {
    return this.previous + DIGEST_BYTES;
  }

  @inline get hash(): usize {
    return this.bodyDigest + DIGEST_BYTES;
  }

  @inline get salt(): usize {
    return this.hash + DIGEST_BYTES;
  }

  digestInto(digest: usize): void {
    const erased = this.erased;
    this.erased = 0;
    sha256
      .begin()
      .update(changetype<usize>(this), this.hash - changetype<usize>(this))
      .finish(digest);
    this.erased = erased;
  }
}

const HEADER_BYTES: usize = offsetof<Header>() + 3 * DIGEST_BYTES;
const computed = memory.data(64);
const headHash = memory.data(64);
export let headNumber = 0;

function copyDigest(to: usize, from: usize): void {
  v128.store(to, v128.load(from));
  v128.store(to, v128.load(from, 16), 16);
}

function moveHead(header: Header): void {
  headNumber = header.number;
  copyDigest(headHash, header.hash);
}

/** Takes the record in the input as the head. An empty input stands for an empty ledger. */
export function takeHead(): void {
  headNumber = 0;
  memory.fill(headHash, 0, DIGEST_BYTES);
  if (input.size) moveHead(changetype<Header>(input.start));
}

/** Outputs the record that follows the head, which it then becomes. */
export function seal(body: usize, bodyBytes: usize, timeMs: f64, saltLow: u64, saltHigh: u64): void {
  const header = changetype<Header>(output.reset(HEADER_BYTES + SALT_BYTES + bodyBytes));
  header.format = FORMAT;
  header.erased = 0;
  header.number = headNumber + 1;
  header.timeMs = timeMs;
  copyDigest(header.previous, headHash);
  store<u64>(header.salt, saltLow);
  store<u64>(header.salt, saltHigh, 8);
  memory.copy(header.salt + SALT_BYTES, body, bodyBytes);
  sha256
    .begin()
    .update(header.salt, SALT_BYTES + bodyBytes)
    .finish(header.bodyDigest);
  header.digestInto(header.hash);
  moveHead(header);
}

/** The engine words each of these, in this order. */
export const enum Damage {
  None,
  Unreadable,
  Header,
  Link,
  Body,
}

/** Checks the record in the input as the one after the head, and moves on to it, so one fault is reported once. */
export function ledgerCheckNext(): Damage {
  const header = changetype<Header>(input.start);
  if (input.size < HEADER_BYTES + SALT_BYTES || header.format !== FORMAT) return Damage.Unreadable;
  const isLinked = header.number === headNumber + 1 && sameBytes(header.previous, headHash, DIGEST_BYTES);
  moveHead(header);
  header.digestInto(computed);
  if (!sameBytes(computed, header.hash, DIGEST_BYTES) || header.erased > 1) return Damage.Header;
  if (!isLinked) return Damage.Link;
  if (header.erased) return Damage.None;
  sha256
    .begin()
    .update(header.salt, input.end - header.salt)
    .finish(computed);
  return sameBytes(computed, header.bodyDigest, DIGEST_BYTES) ? Damage.None : Damage.Body;
}

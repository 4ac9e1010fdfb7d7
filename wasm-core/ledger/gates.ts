// Decides whether a change set lands. Every way into the ledger comes through here.

import { Buffer } from "../bytes/buffer";
import { sameBytes } from "../bytes/compare";
import { input, output } from "../bytes/exchange";
import { Fault } from "../json/fault";
import { jsonScan } from "../json/scanner";
import { Kind, Node, root } from "../json/tape";
import { headNumber, seal, takeHead } from "./chain";
import { elementAt, elementCount, forgetElements, numberOf, UNKNOWN } from "./elements";

const MAX_DEPTH = 64;
const MAX_NODES = 50_000_000;

/** The engine names each of these, in this order. */
export const enum Verdict {
  Accepted,
  Malformed,
  /** No verdict yet: the host must teach the core some versions, and ask again. */
  VersionsNeeded,
  Repeated,
  IdReused,
  Role,
  Lock,
  Protection,
  Review,
  Conflict,
}

/** What the host knows of the author, as bits. */
const enum Standing {
  MayWrite = 1,
  /** An agent that no person has approved. */
  Unattended = 2,
  InReview = 4,
}

/** By operation: its element's number, its base, and whether it is protected. */
const numbers = new Buffer();
const bases = new Buffer();
const protections = new Buffer();
let operationCount = 0;
let decision: u32 = 1;
let acceptedBytes: usize = 0;

function scanInput(): Node | null {
  return jsonScan(input.size, MAX_DEPTH, MAX_NODES) === Fault.None ? root() : null;
}

/** Starts again from the record in the input, knowing no versions. */
export function ledgerReset(): void {
  forgetElements();
  takeHead();
  acceptedBytes = 0;
}

export function ledgerKnownElements(): i32 {
  return elementCount();
}

/** The input is an object of versions by element. */
export function ledgerLearn(): void {
  const versions = scanInput()!;
  for (let key = versions.first; key !== versions.next; key = key.first.next) {
    elementAt(numberOf(key)).version = key.first.count;
  }
}

/** The input is an array of the elements that others have locked. It holds for the next decision only. */
export function ledgerLock(): void {
  const names = scanInput()!;
  for (let name = names.first; name !== names.next; name = name.next) elementAt(numberOf(name)).lockedIn = decision + 1;
}

/** The first gate. The input is the digest of what an id asked for the first time, then of what it asks for now. */
export function ledgerRepeat(firstBytes: usize): Verdict {
  const isSame = input.size === 2 * firstBytes && sameBytes(input.start, input.start + firstBytes, firstBytes);
  return isSame ? Verdict.Repeated : Verdict.IdReused;
}

function readOperations(changeSet: Node): bool {
  const operations = changeSet.member("operations");
  if (!operations || operations.kind !== Kind.Array) return false;
  numbers.size = bases.size = protections.size = 0;
  operationCount = <i32>operations.size;
  for (let operation = operations.first; operation !== operations.next; operation = operation.next) {
    const name = operation.member("element");
    const base = operation.member("base");
    const version = base ? base.count : -1;
    if (!name || !name.isString || version < 0) return false;
    const number = numberOf(name);
    // An element twice in one change set would have two bases.
    if (elementAt(number).namedIn === decision) return false;
    elementAt(number).namedIn = decision;
    const protection = operation.member("protected");
    numbers.push<i32>(number);
    bases.push<i32>(version);
    protections.push<i32>(<i32>(protection !== null && protection.kind === Kind.True));
  }
  return true;
}

function isStoppedBy(gate: Verdict, index: i32): bool {
  const element = elementAt(numbers.int(index));
  if (gate === Verdict.Lock) return element.lockedIn === decision;
  if (gate === Verdict.Protection) return protections.int(index) !== 0;
  return gate === Verdict.VersionsNeeded ? element.version === UNKNOWN : element.version !== bases.int(index);
}

/** Outputs the index and current version of each operation that the gate stops. */
function stopsAny(gate: Verdict): bool {
  output.size = 0;
  for (let index = 0; index < operationCount; index++) {
    if (!inline.always(isStoppedBy(gate, index))) continue;
    output.push<i32>(index);
    output.push<i32>(elementAt(numbers.int(index)).version);
  }
  return output.size !== 0;
}

/** The gates after the first, for the change set at the start of the input. It changes no version. */
export function ledgerDecide(sizeBytes: usize, standing: i32): Verdict {
  decision++;
  acceptedBytes = output.size = 0;
  if (jsonScan(sizeBytes, MAX_DEPTH, MAX_NODES) !== Fault.None || !readOperations(root())) return Verdict.Malformed;
  // Role comes first, so that a stranger learns no versions. Versions come last, because waiting can change them.
  if (!(standing & Standing.MayWrite)) return Verdict.Role;
  if (stopsAny(Verdict.VersionsNeeded)) return Verdict.VersionsNeeded;
  if (stopsAny(Verdict.Lock)) return Verdict.Lock;
  if (standing & Standing.Unattended && stopsAny(Verdict.Protection)) return Verdict.Protection;
  if (standing & Standing.InReview) return Verdict.Review;
  if (stopsAny(Verdict.Conflict)) return Verdict.Conflict;
  acceptedBytes = sizeBytes;
  return Verdict.Accepted;
}

/** Commits the change set that was just accepted, and outputs its record. */
export function ledgerCommit(timeMs: f64, salt0: u32, salt1: u32, salt2: u32, salt3: u32): void {
  assert(acceptedBytes, "only an accepted change set can be committed");
  seal(input.start, acceptedBytes, timeMs, ((<u64>salt0) << 32) | salt1, ((<u64>salt2) << 32) | salt3);
  for (let index = 0; index < operationCount; index++) elementAt(numbers.int(index)).version = headNumber;
  acceptedBytes = 0;
}

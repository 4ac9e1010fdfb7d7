// The exports that a workspace needs. Built alone they are a tenth of the core, so the app opens on just these.

export { outputSize, outputStart, reserveInput } from "./bytes/exchange";
export { diffTexts } from "./diff/edits";
export { mergeTexts } from "./diff/merge";
export { sha256Begin, sha256Finish, sha256OfOutput, sha256State, sha256Update } from "./hash/sha256";
export { jsonCanonical } from "./json/canonical";
export { jsonFaultOffset, jsonScan } from "./json/scanner";
export { ledgerCheckNext } from "./ledger/chain";
export {
  ledgerCommit,
  ledgerDecide,
  ledgerKnownElements,
  ledgerLearn,
  ledgerLock,
  ledgerRepeat,
  ledgerReset,
} from "./ledger/gates";

/** Reserves bytes for the host to fill or read. */
export function allocate(sizeBytes: usize): usize {
  return heap.alloc(sizeBytes);
}

export function release(pointer: usize): void {
  heap.free(pointer);
}

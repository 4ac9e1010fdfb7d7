// What the tests in Chromium load.

export { openIndexedDbStore } from "../../hosts/browser/indexeddb-store.ts";
export { openWorkspace } from "../../hosts/browser/open-workspace.ts";
export { PREFIX } from "../../worker/ledger/keys.ts";
export { storeContract } from "../store/contract.ts";
export * from "./actors.ts";
export { runCase } from "./contract/index.ts";

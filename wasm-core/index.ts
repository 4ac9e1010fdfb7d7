// Everything that core.wasm exports.

export { enableTranslator } from "./guest/cpu/translate/queue";
export * from "./guest/kernel/exports";
export { reportProfile, startProfile } from "./guest/profile/report";
export * from "./without-guest";

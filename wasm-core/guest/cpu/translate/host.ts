// The translator's one port. The other side is worker/sandbox/translations.ts.

/** Compiles and starts a module that fills the function table up to `tableLength`. */
export declare function installModule(bytes: usize, sizeBytes: u32, tableLength: u32): void;

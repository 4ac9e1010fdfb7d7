// The translator's one port. The other side is worker/sandbox/translations.ts.

/**
 * Compiles and starts a module that fills the function table up to `tableLength`. What it exports under a number goes
 * there in the table, and later modules may import what it exports under any other name.
 */
export declare function installModule(bytes: usize, sizeBytes: u32, tableLength: u32): void;

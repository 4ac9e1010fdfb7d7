// The profile's ports. The other side is worker/sandbox/profile.ts.

export declare function monotonicMs(): f64;
/** One line of the report: a `Table`, and a name in ASCII. */
export declare function profileRow(table: i32, name: usize, nameBytes: i32, count: f64, timeMs: f64): void;

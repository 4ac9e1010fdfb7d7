// The routines' one port. The other side is worker/sandbox/machine.ts.

export declare function monotonicMs(): f64;

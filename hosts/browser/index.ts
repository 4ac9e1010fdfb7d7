// The library, for browsers.

export { BothyError, type ErrorCode } from "../../worker/errors.ts";

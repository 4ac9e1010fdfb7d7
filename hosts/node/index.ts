// The library, for Node.

export { BothyError, type ErrorCode } from "../../worker/errors.ts";

// The closed list of failures that Bothy reports, each with what to do next.

const NEXT_STEPS = {
  usage: "Run `bothy --help` to see what each command takes.",
  "core-missing": "Check the connection, and that core.wasm is served with the app.",
  "outside-workspace": "Use a path inside the workspace.",
} as const;

export type ErrorCode = keyof typeof NEXT_STEPS;

/** A failure that a person can act on. Its message is one sentence; `hint` says what to do next. */
export class BothyError extends Error {
  override readonly name = "BothyError";
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.hint = NEXT_STEPS[code];
  }
}

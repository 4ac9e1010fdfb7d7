// The closed list of failures that Bothy reports, each with what to do next.

const NEXT_STEPS = {
  usage: "Run `bothy --help` to see what each command takes.",
  "core-missing": "Check the connection, and that core.wasm is served with the app.",
  "insecure-page": "Open it over HTTPS, or on localhost.",
  "no-folder": "Check the path that `-C` names.",
  "bad-path": "Use another name.",
  "path-taken": "Use another name.",
  "bad-pattern": "Put a backslash before a character that is meant as itself.",
  "bad-zip": "Unpack it yourself, and import the folder.",
  "folder-lapsed": "Allow access to the folder again.",
  "waits-for-review": "Decide on it among the proposals.",
  "secret-file": "Ask the person for what you need from it.",
  "file-refused": "Check the file's permissions, and try again.",
  "disk-full": "Free some space, and try again.",
  "store-failed": "Check that BOTHY_HOME, or the browser's storage, can be written to.",
  "unknown-outcome": "Look in the history before trying again.",
  busy: "Try again in a moment.",
  damaged: "Run `bothy verify` to see what is affected. Your files are not.",
  "damaged-database": "Put back a backup of it, or move it aside to start a new history. Your files are not affected.",
  "newer-format": "Update Bothy.",
  "not-in-history": "Run `bothy log` to see what has happened here.",
  "no-proposal": "Run `bothy review list` to see what is waiting.",
  "not-allowed": "Ask an owner of the workspace.",
  unconfirmed: "Look at what would be destroyed again, and confirm that.",
  "bad-archive": "Import a whole archive from `bothy export` into an empty folder.",
  "bad-json": "Mend the text at that place.",
  "no-file": "Check the path.",
  "stale-read": "Read it again, and redo the change.",
  "stale-comment": "Look at the document again.",
  "bad-cell": "Nothing was changed.",
  "bad-workbook": "Open it in the program that made it, and save it as .xlsx or .csv, without a password.",
  "bad-csv": "Mend that line, or name the separator with --separator.",
  "csv-encoding": "Name its encoding, as in --encoding windows-1252, or save it as UTF-8.",
  "too-large": "Split it into smaller pieces.",
  "environment-unknown": "Run `bothy env list` to see the environments, or give a Debian package's exact name.",
  "environment-missing": "Put it there with `bothy env export`.",
  "environment-unreachable": "Check the connection. An environment works offline once it has been downloaded.",
  "environment-damaged": "Remove the environment and add it again, or export it again.",
  "environment-set-up": "Run it again with BOTHY_DEBUG=1 to see what the scripts printed.",
  "mirror-unreachable": "Check the connection, or set BOTHY_MIRROR to the address of another Debian mirror.",
  "mirror-untrusted": "Try again later, or set BOTHY_MIRROR to the address of another Debian mirror.",
  "registry-failed": "Check the connection, or name a registry with `bothy network mirror npm ADDRESS`.",
  "model-choice": "Name one as PROVIDER/ID with --model or BOTHY_MODEL, or give its id and --base-url.",
  "model-key":
    "Store one with `bothy key set`, or set the provider's variable (BOTHY_API_KEY for another service). In the app, open the model settings.",
  "model-unreachable": "Check the address and the connection, and that the service is running.",
  "model-refused": "Check the model's name, the address and the account.",
  "model-declined": "Put the task another way, or choose another model.",
  "model-context": "Rewind the message and send less, or resume the run with a model that holds more.",
  "model-failed": "Resume the run in a while, or choose another model.",
  "no-price": "Give it one with `bothy model add NAME MODEL --price INPUT,OUTPUT`.",
  "no-keychain": "Unlock it, or put the key in the provider's variable (BOTHY_API_KEY for another service).",
  "bad-settings": "Mend that file, or delete it.",
  "bad-attachment":
    "Attach a smaller copy as text, PDF or an image, or leave it in the workspace for the agent's tools.",
  "port-taken": "Choose another with --port, or 0 for any that is free.",
  "no-grant": "Run `bothy policy RUN` to see its grants.",
  untrusted: "Run `bothy trust` to see what it asks for.",
  "other-provider": "Agree when asked, or pass --switch-provider, or start a new conversation.",
  "run-taken-over": "Follow it there.",
  "no-agent": "List them with `bothy crew status`.",
  "no-gate": "See where it stands with `bothy crew status NAME`.",
  "gate-moved": "Look at it again with `bothy crew diff NAME`, once it waits at its gate.",
  "crew-failed": "`bothy crew status NAME` says more, and `bothy doctor` checks the set-up.",
  "no-repository": "Run it in a Git repository that has a commit.",
  "no-issue": "List them with `bothy crew backlog`.",
  "forge-failed": "`bothy doctor` checks the forge and its token.",
  "no-run": "List them with `bothy runs`, or start one with `bothy run TASK`.",
  "root-missing": "Give `--root` an unpacked Linux tree, or leave it out to use an environment.",
  "no-network": "Add what the guest needs as an environment or as files.",
  "installed-damaged": "Run `bothy env reset`, and install it again.",
  "host-refused": "Allow only hosts that you trust with the workspace's files.",
  "host-unknown": "Check the name and the connection.",
  "forward-failed": "Choose another port, or 0 for any that is free.",
  "service-failed": "Check that the server has started, and on which port.",
  "sandbox-stopped": "Start a new sandbox.",
  "no-hub": "Check the connection, and that `bothy serve` is running.",
  "database-failed": "Check the database's address, and that it is running.",
  "hub-running": "Use that one, or stop it first.",
  "unknown-token": "Open the address that `bothy serve` printed, an invitation, or use your recovery code.",
  "bad-request": "See /api/openapi.json for what each route takes.",
  "no-route": "See /api/openapi.json for the routes.",
  "bad-origin": "Start the hub with --origin and the address at which you reach it.",
  "bad-invitation": "Ask an owner of the room for a new one.",
  "name-taken": "Choose another name.",
  "too-fast": "Wait a few seconds.",
  "hub-full": "Wait a few seconds, or raise the limit in the hub's settings.",
  "hub-failed": "Try again. The hub's own output says what went wrong.",
  "spending-cap": "An owner of the room can raise it.",
  "no-window": "Open the app first.",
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

// A `bothy` command that is started under a crew's harness acts as that agent. That stops mistakes, and is no wall.

export interface Harnessed {
  readonly address: string;
  readonly crew: string;
  readonly secret: string;
}

/** What decides for a person, or loosens what agents may do. The crew's own commands are refused by the hub. */
const PERSONAL = [
  ...["review approve", "review reject", "run", "git", "crew stop"],
  ...["trust", "policy allow", "network allow", "network mirror", "key", "model add", "model remove", "mcp add"],
  ...["purge", "forget", "gc", "import"],
  ...["serve", "hub", "share", "join", "invite", "unshare"],
];

export function harnessed(): Harnessed | undefined {
  const [address, crew = "", secret = ""] = process.env.BOTHY_AGENT?.split(" ") ?? [];
  return address ? { address, crew, secret } : undefined;
}

export const isPersonal = (command: string): boolean => PERSONAL.some((words) => `${command} `.startsWith(`${words} `));

// The environments that have a name of their own. Any other name is a Debian package's.

import { BothyError } from "../errors.ts";

export interface Preset {
  readonly description: string;
  readonly packages: readonly string[];
  /** A shell script that runs once they are set up. */
  readonly finish?: string;
}

export const BASE = "base";
/** The one environment that does not come from Debian. */
export const BUN = "bun";

const PYTHON = ["python3", "python-is-python3", "python3-pip", "python3-venv", "python3-pytest"];

/** Go compiles its own library on first use, which would take each workspace and each run a minute. */
const GO_CACHE = `mkdir /tmp/go; cd /tmp/go; go mod init first
echo 'package main; import (_ "encoding/json"; _ "fmt"; _ "log"; _ "os/exec"); func main() {}' > main.go
echo 'package main; import "testing"; func TestNothing(*testing.T) {}' > main_test.go
go test -count=1; rm -rf /root/.config`;

export const PRESETS: ReadonlyMap<string, Preset> = new Map([
  [
    BASE,
    {
      description: "bash, coreutils, grep, sed, awk, find, tar, jq and other everyday tools",
      // Besides these, it holds every package that Debian marks Essential.
      packages: "apt bc bzip2 file jq less mawk nano netbase patch procps unzip xz-utils zip".split(" "),
      // Otherwise each install tries three ways of asking questions, and complains of each.
      finish: "echo debconf debconf/frontend select Noninteractive | debconf-set-selections",
    },
  ],
  [
    "python",
    {
      description: "Python 3 with pip, venv and pytest",
      packages: PYTHON,
    },
  ],
  [
    "data",
    { description: "Python 3 with pandas and openpyxl", packages: [...PYTHON, "python3-pandas", "python3-openpyxl"] },
  ],
  ["node", { description: "Node.js with npm", packages: ["nodejs", "npm"] }],
  [BUN, { description: "Bun", packages: [] }],
  ["go", { description: "Go", packages: ["golang-go"], finish: GO_CACHE }],
  ["rust", { description: "rustc and Cargo", packages: ["rustc", "cargo"] }],
  ["java", { description: "OpenJDK", packages: ["default-jdk-headless"] }],
  ["c", { description: "gcc, make and the C library's headers", packages: ["gcc", "libc6-dev", "make"] }],
  ["git", { description: "Git", packages: ["git"] }],
]);

/** The programs that people look for in each. */
const PROGRAMS = {
  python: ["python", "python3", "pip", "pip3", "pytest"],
  node: ["node", "npm", "npx"],
  [BUN]: ["bun", "bunx"],
  go: ["go", "gofmt"],
  rust: ["rustc", "cargo"],
  java: ["java", "javac", "jar"],
  c: ["cc", "gcc", "make"],
  git: ["git"],
};

export const environmentWith = (program: string): string | undefined =>
  Object.entries(PROGRAMS).find(([, programs]) => programs.includes(program))?.[0];

/** Debian's rule for package names, which also keeps a name safe inside a path or a URL. */
export function checkName(name: string): string {
  if (/^[a-z0-9][a-z0-9+.-]{0,99}$/.test(name)) return name;
  throw new BothyError("environment-unknown", `${JSON.stringify(name)} cannot name an environment or a package.`);
}

/** The layers for these names, lowest first. The order in which they were named makes no difference. */
export function layersFor(names: readonly string[]): string[] {
  return [...new Set([BASE, ...names.map(checkName).sort()])];
}

// `bothy site`: writes the app and its environments as static files, for any web server and any path.

import { cpSync, existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { BothyError } from "../../../worker/errors.ts";
import { APP_FOLDER } from "../../node/app-server.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { print, printJson } from "../output.ts";
import { exportEnvironments } from "./env.ts";

/** Only a site that this command wrote has these. */
const MARKS = ["preview.html", "environments"];

export async function site({
  folder,
  args: [target = ""],
  options,
}: Invocation<{ readonly with?: readonly string[] }>): Promise<number> {
  const destination = resolve(folder, target);
  const there = existsSync(destination) ? readdirSync(destination).filter((name) => !name.startsWith(".")) : [];
  if (there.some((name) => name !== "environments") && !MARKS.every((name) => there.includes(name))) {
    throw new BothyError("usage", `${target} holds other files. Name an empty folder, or a site that Bothy wrote.`);
  }
  const names = ["python", ...(options.with?.flatMap((given) => given.split(",")) ?? [])];
  const environments = (await exportEnvironments(join(destination, "environments"), names)).map(({ name }) => name);
  // An earlier version's files stay, for the tabs that still run it.
  cpSync(APP_FOLDER, destination, { recursive: true });
  if (options.json) printJson({ folder: destination, environments });
  else
    print(
      `The app is in ${destination}, with ${environments.join(", ")}. Serve that folder over https, under any path.`,
    );
  return EXIT.done;
}

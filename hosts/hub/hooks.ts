// Activity hooks: addresses that are opened or called when the operator turns to a window or a builder.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { z } from "zod";
import { openerOf } from "../node/opener.ts";
import type { Setting } from "../node/settings.ts";
import type { Hub } from "./hub.ts";
import type { Served } from "./served.ts";

export const ACTIVITIES = ["window-focus", "builder-active"] as const;
export type Activity = (typeof ACTIVITIES)[number];

const TIMEOUT_MS = 5000;
const PAUSE_MS = 5 * 60_000;

const filled = (template: string, values: Readonly<Record<string, string>>): string =>
  template.replace(/\{(workspace|builder)\}/g, (_, name: string) =>
    encodeURIComponent(values[name]?.toWellFormed() ?? ""),
  );

const template = z
  .string()
  .refine((given) => URL.canParse(filled(given, { workspace: "a", builder: "b" })), "it is no URL");
const HOOK = z.union([
  z.strictObject({ on: z.enum(ACTIVITIES), open: template }),
  z.strictObject({
    on: z.enum(ACTIVITIES),
    call: template.regex(/^https?:/),
    method: z.enum(["GET", "POST"]).default("POST"),
  }),
]);
type Hook = z.output<typeof HOOK>;

const SETTING: Setting<Hook[]> = { key: "hooks", schema: z.array(HOOK).max(32).default([]), isPersonal: true };

async function perform(hook: Hook, url: string): Promise<void> {
  if ("call" in hook) {
    const response = await fetch(url, {
      method: hook.method,
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return;
  }
  // In the background, or it would take the very focus that it reports.
  const [program, args] = openerOf(url, true);
  const child = spawn(program, args, { stdio: "ignore", detached: true });
  child.unref();
  const [status] = await once(child, "exit");
  if (status !== 0) throw new Error(`${program} ended with status ${status}`);
}

export class Hooks {
  readonly #hub: Hub;
  readonly #latest = new Map<Activity, string>();
  /** By hook, so that editing one ends its pause. */
  readonly #pausedUntilMs = new Map<string, number>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** `{workspace}` is a folder's path or a room's id. The same activity twice in a row counts once. */
  async fire(activity: Activity, { id, folder }: Served, builder = "", links?: string[]): Promise<void> {
    const values = { workspace: folder ?? id, builder };
    if (this.#latest.get(activity) === JSON.stringify(values)) return;
    this.#latest.set(activity, JSON.stringify(values));
    for (const hook of await this.#hub.settings.read(SETTING, folder)) {
      const name = JSON.stringify(hook);
      const address = "call" in hook ? hook.call : hook.open;
      if (hook.on !== activity || Date.now() < (this.#pausedUntilMs.get(name) ?? 0)) continue;
      // An editor opens them itself, where its person is.
      if ("open" in hook && links?.push(filled(address, values))) continue;
      perform(hook, filled(address, values)).then(
        () => this.#pausedUntilMs.delete(name),
        (error: Error) => {
          const why = (error.cause as Error | undefined)?.message ?? error.message;
          // Its query may hold a secret.
          if (!this.#pausedUntilMs.has(name))
            this.#hub.warn(`The hook ${address.split("?")[0]} failed, and is paused: ${why}.`);
          this.#pausedUntilMs.set(name, Date.now() + PAUSE_MS);
        },
      );
    }
  }
}

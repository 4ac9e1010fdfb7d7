// What the forges do alike: finding an issue by its number, and merging once that is possible.

import { BothyError } from "../errors.ts";
import type { PullRequest } from "./forge.ts";
import type { Refusal, Service } from "./service.ts";

/** About two minutes in all. */
const MERGE_WAITS_MS = [250, 500, 1000, 2000, 4000, ...Array<number>(22).fill(5000)];
/** GitLab and Gitea take titles of 255 characters, and GitHub bodies of 65,536. */
const MAX_TITLE_CHARACTERS = 250;
const MAX_BODY_CHARACTERS = 60_000;

export const noIssue = ({ name }: Service, id: string): BothyError =>
  new BothyError("no-issue", `${name} has no issue ${id} in this project.`);

/** Only digits reach an address. */
export function numberOf(service: Service, id: string): string {
  const digits = /^#?(\d{1,15})$/.exec(id.trim())?.[1];
  if (digits === undefined) throw noIssue(service, id);
  return digits;
}

export function onIssue<T>(service: Service, id: string, work: (number: string) => Promise<T>): Promise<T> {
  return (async () => work(numberOf(service, id)))().catch((error: Refusal) => {
    throw error.status === 404 || error.status === 410 ? noIssue(service, id) : error;
  });
}

export const segments = (project: string): string => project.split("/").map(encodeURIComponent).join("/");

/**
 * Cuts a pull request's words to what every forge takes.
 * The body keeps its end, which names the issue that it closes.
 */
export function fitted(title: string, body: string): { title: string; body: string } {
  const half = MAX_BODY_CHARACTERS / 2;
  const short = title.length > MAX_TITLE_CHARACTERS ? `${title.slice(0, MAX_TITLE_CHARACTERS)}…` : title;
  const ends = body.length > MAX_BODY_CHARACTERS ? `${body.slice(0, half)}\n\n[…]\n\n${body.slice(-half)}` : body;
  return { title: short.toWellFormed(), body: ends.toWellFormed() };
}

export interface Merging {
  /** `obstacle` is the forge's own word for what stands in the way. */
  look(): Promise<PullRequest & { readonly isChecking?: boolean; readonly obstacle?: string }>;
  merge(): Promise<unknown>;
  /** Whether a refusal only means that it is too soon. */
  isEarly(refusal: Refusal): boolean;
}

export async function mergeWhenReady(service: Service, head: string, { look, merge, isEarly }: Merging): Promise<void> {
  for (const [round, waitMs] of MERGE_WAITS_MS.entries()) {
    const { id, state, head: tip, isChecking, obstacle } = await look();
    // Just after a push, a forge can still show the tip from before it.
    if (tip !== head && (state !== "open" || (!isChecking && round >= 4)))
      throw service.failure(`has pull request ${id} at ${tip.slice(0, 7)}, and not at ${head.slice(0, 7)}`);
    if (state === "merged") return;
    if (state === "closed") throw service.failure(`has closed pull request ${id}`);
    if (tip === head && !isChecking) {
      try {
        return void (await merge());
      } catch (error) {
        const refusal = error as Refusal;
        // Its answer may have been lost.
        const now = refusal.status === 0 || refusal.status >= 500 ? await look() : undefined;
        if (now?.state === "merged" && now.head === head) return;
        if (!isEarly(refusal))
          throw obstacle ? new BothyError("forge-failed", `${refusal.message} Its status is ${obstacle}.`) : refusal;
      }
    }
    await service.sleep(waitMs);
  }
  throw service.failure("is still checking the pull request after two minutes");
}

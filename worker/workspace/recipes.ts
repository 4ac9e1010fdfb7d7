// How recent versions of sheets were made. Another device that has what went into one can make it again in a few
// milliseconds, where fetching and reading the file would take hundreds.
// The digest shows whether that came out the same.

import type { Json } from "../core/json.ts";
import { BothyError } from "../errors.ts";
import type { FileState } from "./file-state.ts";
import type { Version } from "./format.ts";
import type { Workings } from "./operations.ts";
import { hasParts, Versions } from "./versions.ts";

const MAX_RECIPES = 512;
const MAX_CHAIN = 32;
const MAX_STEPS_CHARACTERS = 32 * 1024;

/** Steps on `base`, or a merge of two versions that came from it. */
export type Recipe = { readonly digest: string; readonly base: FileState } & (
  | { readonly steps: Json; readonly ours?: undefined }
  | { readonly steps?: undefined; readonly ours: FileState; readonly theirs: FileState }
);

/** By the digest of what each makes. They are only a short cut, so they are kept in memory. */
export class Recipes extends Map<string, Recipe> {
  note(recipe: Recipe): void {
    if (JSON.stringify(recipe.steps ?? "").length > MAX_STEPS_CHARACTERS) return;
    this.delete(recipe.digest);
    this.set(recipe.digest, recipe);
    if (this.size > MAX_RECIPES) this.delete(this.keys().next().value as string);
  }

  /** In order, those that lead to a version from an earlier one, or else from before the last merges. */
  leadingTo(digest: string | undefined, from?: string): Recipe[] | undefined {
    const chain: Recipe[] = [];
    for (let at = digest; at !== from && chain.length < MAX_CHAIN; ) {
      const recipe = this.get(at ?? "");
      if (!recipe || (from === undefined && !recipe.ours && chain.length > 0)) break;
      const ours = recipe.ours && this.get(recipe.ours.digest ?? "");
      chain.unshift(...(ours ? [ours, recipe] : [recipe]));
      at = (recipe.ours ? recipe.theirs : recipe.base).digest;
    }
    return chain.length > 0 ? chain : undefined;
  }
}

/** Stores the version and gives its state, unless it cannot be made here. */
export async function follow(
  workings: Workings,
  path: string,
  recipe: Recipe,
  current?: FileState,
): Promise<FileState | undefined> {
  const { engine, contents } = workings;
  if (!hasParts(path)) return undefined;
  try {
    const versions = await Versions.of(workings, path);
    const { format } = versions;
    // With the current version beside it, one that is new here gets identities that agree with that one's.
    const [base, ours, theirs] = await versions.openAll(
      recipe.base,
      ...(recipe.ours ? [recipe.ours, recipe.theirs] : [current]),
    );
    const merged = (): Version | undefined => base && ours && theirs && format.merge(base, ours, theirs).version;
    const made = recipe.ours ? merged() : base && format.replay(base, recipe.steps);
    const state = made && (await versions.hold(made, recipe.base));
    if (state?.digest !== recipe.digest) return undefined;
    await contents.keep([state]);
    engine.recipes.note(recipe);
    return state;
  } catch (error) {
    if (error instanceof BothyError && !/store|disk|database|busy/.test(error.code)) return undefined;
    throw error;
  }
}

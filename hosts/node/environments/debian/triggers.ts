// dpkg's triggers, after deb-triggers(5): who is interested in what, and which file triggers a package's paths activate.

/** A line for one of dpkg's files, by its name in the folder `triggers`. */
export type TriggerRecord = readonly [file: string, line: string];

/** `directives` are the words of each line of the package's `triggers`. dpkg itself acts on `activate`. */
export function interestsOf(name: string, directives: readonly string[][]): TriggerRecord[] {
  return directives.flatMap(([directive = "", trigger = ""]): TriggerRecord[] => {
    if (!directive.startsWith("interest")) return [];
    const interested = directive.endsWith("-noawait") ? `${name}/noawait` : name;
    return [trigger.startsWith("/") ? ["File", `${trigger} ${interested}\n`] : [trigger, `${interested}\n`]];
  });
}

/**
 * What dpkg will take up when it next starts. `watched` holds the lines of `File` for the packages that are already
 * configured: any other finds these paths in place when its turn comes. Paths are compared as text, as in dpkg.
 */
export function activationsBy(name: string, paths: readonly string[], watched: readonly string[]): TriggerRecord[] {
  const triggers = new Set(watched.map((line) => line.slice(0, line.indexOf(" "))));
  const isTouched = (trigger: string): boolean =>
    paths.some((path) => path === trigger || path.startsWith(`${trigger}/`));
  return [...triggers].filter(isTouched).map((trigger) => ["Unincorp", `${trigger} ${name}\n`]);
}

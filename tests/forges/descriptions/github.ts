// Cuts one of GitHub's OpenAPI files down to issues and pull requests, with all that those refer to.

import { readFileSync } from "node:fs";

const WANTED = /^\/search\/issues$|^\/repos\/\{owner\}\/\{repo\}\/(issues|pulls)(\/\{\w+\}(\/comments|\/merge)?)?$/;
const REFERENCE = /"\$ref":"#\/components\/([^"/]+)\/([^"]+)"/g;

export function githubExcerpt(file: string) {
  const whole = JSON.parse(readFileSync(file, "utf8"));
  const paths = Object.fromEntries(Object.entries(whole.paths).filter(([path]) => WANTED.test(path)));
  const components = {};
  const keepReferredTo = (value: unknown) => {
    for (const [, kind, name] of JSON.stringify(value).matchAll(REFERENCE)) {
      components[kind] ??= {};
      if (components[kind][name]) continue;
      components[kind][name] = whole.components[kind][name];
      keepReferredTo(components[kind][name]);
    }
  };
  keepReferredTo(paths);
  return { info: whole.info, paths, components };
}

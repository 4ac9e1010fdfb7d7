// Keeps V8's bytecode for the built files that every command loads. Node 20 would compile them again at each start.

import { readFileSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { parseSync } from "rolldown/utils";

/** Bytecode suits only the Node that made it. Any other finds none under its own name, and compiles the source. */
const ENDING = `.${process.version}-${process.platform}-${process.arch}.v8`;

const LOADER = `const { existsSync, readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const filename = __filename + ".source";
const bytecode = __filename + "." + [process.version, process.platform, process.arch].join("-") + ".v8";
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
script.runInThisContext()(exports, require, module, __filename, __dirname);
`;

/** V8 leaves each function until its first call, unless told. The flag must be as usual when the bytecode is taken. */
function bytecodeOf(source: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** Puts a loader in place of a CommonJS file, with its source and bytecode beside it. */
export function precompile(file: string): void {
  const text = readFileSync(file, "utf8");
  if (parseSync(file, text).module.dynamicImports.length > 0)
    throw new Error(`${file} uses import(), which a precompiled script cannot.`);
  const source = `(function (exports, require, module, __filename, __dirname) {${text}\n})`;
  writeFileSync(`${file}.source`, source);
  writeFileSync(file + ENDING, bytecodeOf(source));
  writeFileSync(file, LOADER);
}

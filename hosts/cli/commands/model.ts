// `bothy model`: edits the catalogue of models.

import { endpointOf, type ModelChoice, type Price } from "../../../worker/agent/models/providers.ts";
import { BothyError } from "../../../worker/errors.ts";
import { readCatalogue, writeCatalogue } from "../../node/catalogue.ts";
import { countOf, type ModelFlags } from "../agent-flags.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, oneLine, paint, print, printJson } from "../output.ts";

interface Flags extends ModelFlags {
  readonly price?: string;
  readonly context?: string;
  readonly default?: boolean;
}

function priceOf(typed: string): Price {
  if (!/^\d*\.?\d+(,\d*\.?\d+){1,3}$/.test(typed)) {
    throw new BothyError("usage", `--price takes INPUT,OUTPUT and optionally CACHE_READ,CACHE_WRITE, not ${typed}.`);
  }
  const [input = 0, output = 0, cacheRead, cacheWrite] = typed.split(",").map(Number);
  return { input, output, cacheRead, cacheWrite };
}

export async function add({ args: [name = "", model = name], options }: Invocation<Flags>): Promise<number> {
  const { baseUrl, api, thinking } = options;
  const price = options.price === undefined ? undefined : priceOf(options.price);
  const choice: ModelChoice = {
    model,
    baseUrl,
    api,
    thinking,
    price,
    contextTokens: countOf("context", options.context),
  };
  endpointOf(choice);
  const catalogue = readCatalogue();
  catalogue.models.set(name, choice);
  if (options.default) catalogue.default = name;
  writeCatalogue(catalogue);
  print(`\`bothy run ${options.default ? "" : `--model ${oneLine(name)} `}TASK\` now uses ${oneLine(model)}.`);
  return EXIT.done;
}

export async function remove({ args: [name = ""] }: Invocation): Promise<number> {
  const catalogue = readCatalogue();
  if (!catalogue.models.delete(name)) throw new BothyError("model-choice", `The catalogue has no model ${name}.`);
  if (catalogue.default === name) catalogue.default = undefined;
  writeCatalogue(catalogue);
  print(`Removed ${oneLine(name)}. Runs that used it can still be read and resumed.`);
  return EXIT.done;
}

export async function list({ options }: Invocation): Promise<number> {
  const catalogue = readCatalogue();
  const rows = [...catalogue.models].map(([name, choice]) => ({
    name,
    isDefault: name === catalogue.default,
    ...choice,
  }));
  if (options.json) printJson(rows);
  else if (rows.length === 0) notice("The catalogue is empty. Add to it with `bothy model add NAME PROVIDER/ID`.");
  else {
    for (const { name, isDefault, model, baseUrl, price } of rows) {
      const facts = [model, baseUrl, price && `${price.input} in, ${price.output} out`, isDefault && "(default)"];
      print(`${paint("bold", oneLine(name))}  ${oneLine(facts.filter(Boolean).join("  "))}`);
    }
  }
  return EXIT.done;
}

// What mobile-bridge/wasmtime/example.py does, for any JavaScript engine: it needs nothing but WebAssembly.

export interface Work {
  commits: { changeSet: string; timeMs: number; salt: string }[];
  json: string;
  before: string;
  after: string;
}

const [ACCEPTED, VERSIONS_NEEDED, CONFLICT] = [0, 2, 9];
const utf8 = (text: string) => Uint8Array.from(unescape(encodeURIComponent(text)), (unit) => unit.charCodeAt(0));
const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

export async function replay(wasm: Uint8Array, { commits, json, before, after }: Work) {
  const traps = new Proxy(
    {},
    {
      get: (_, name: string) => () => {
        throw new Error(`The core called ${name}.`);
      },
    },
  );
  const core = (await WebAssembly.instantiate(wasm, { host: traps, wasi_snapshot_preview1: traps })).instance.exports;
  const read = (start: number, size: number) => new Uint8Array(core.memory.buffer, start, size);
  const put = (bytes: Uint8Array) => {
    read(core.reserveInput(bytes.length), bytes.length).set(bytes);
    return bytes.length;
  };
  const output = () => read(core.outputStart(), core.outputSize()).slice();
  const integers = (count: number, all = [...new Int32Array(output().buffer)]) =>
    Array.from({ length: all.length / count }, (_, at) => all.slice(at * count, (at + 1) * count));
  const sha256 = (bytes: Uint8Array) => {
    core.sha256Begin();
    put(bytes);
    core.sha256Update();
    core.sha256Finish();
    return hex(read(core.sha256State(), 32));
  };
  core._initialize();
  put(utf8(""));
  core.ledgerReset();

  const hashes = commits.map(({ changeSet, timeMs, salt }) => {
    const decide = () => core.ledgerDecide(put(utf8(changeSet)), 1);
    if (decide() === VERSIONS_NEEDED) {
      const { operations } = JSON.parse(changeSet);
      put(utf8(JSON.stringify(Object.fromEntries(integers(2).map(([index]) => [operations[index].element, 0])))));
      core.ledgerLearn();
    }
    const verdict = decide();
    if (verdict !== ACCEPTED) return verdict === CONFLICT ? "conflict" : verdict;
    const words = new Int32Array(Uint8Array.from(salt.match(/../g), (pair) => Number.parseInt(pair, 16)).buffer);
    core.ledgerCommit(timeMs, words[1], words[0], words[3], words[2]);
    return hex(output().subarray(80, 112));
  });
  core.jsonScan(put(utf8(json)), 512, 1e6);
  core.jsonCanonical(0);
  const canonical = sha256(output());
  put(utf8(before + after));
  core.diffTexts(utf8(before).length, utf8(after).length, 0);
  return { commits: hashes, json: canonical, edits: integers(8), text: sha256(utf8(after)) };
}

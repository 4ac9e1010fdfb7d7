"""core.wasm under wasmtime: the ledger, JSON, diff and hashing. docs/mobile-core.md describes each export."""

import json
import struct

import wasmtime

VERDICTS = "accepted malformed versions-needed repeated id-reused role lock protection review conflict".split()
MAY_WRITE = 1
MAX_DEPTH, MAX_NODES = 512, 20_000_000
HASH_IN_RECORD = slice(80, 112)


class Core:
    def __init__(self, path):
        self._store = wasmtime.Store()
        self._store.set_wasi(wasmtime.WasiConfig())
        module = wasmtime.Module.from_file(self._store.engine, path)
        linker = wasmtime.Linker(self._store.engine)
        linker.define_wasi()
        # The rest are the sandbox's, and nothing here calls them.
        linker.define_unknown_imports_as_traps(module)
        self._exports = linker.instantiate(self._store, module).exports(self._store)
        self._call("_initialize")
        self._put(b"")
        self._call("ledgerReset")

    def sha256(self, data):
        self._call("sha256Begin")
        self._put(data)
        self._call("sha256Update")
        self._call("sha256Finish")
        return self._read(self._call("sha256State"), 32).hex()

    def canonical_json(self, text):
        self._put(text)
        if fault := self._call("jsonScan", len(text), MAX_DEPTH, MAX_NODES):
            raise ValueError(f"Fault {fault} at byte {self._call('jsonFaultOffset')}")
        self._call("jsonCanonical", 0)
        return self._output()

    def diff_lines(self, before, after):
        """Each edit is the first line, the count of lines, and the start and end in bytes: before, and then after."""
        self._put(before + after)
        self._call("diffTexts", len(before), len(after), 0)
        return list(struct.iter_unpack("<8i", self._output()))

    def commit(self, change_set, time_ms, salt):
        """Gives the verdict and, if it is `accepted`, the record to store. `salt` is 16 random bytes."""
        verdict = self._decide(change_set)
        if verdict == "versions-needed":
            # This ledger has seen every commit, so an element that it does not know is new.
            operations = json.loads(change_set)["operations"]
            unknown = {operations[index]["element"]: 0 for index, _ in struct.iter_unpack("<2i", self._output())}
            self._put(json.dumps(unknown).encode())
            self._call("ledgerLearn")
            verdict = self._decide(change_set)
        if verdict != "accepted":
            return verdict, None
        second, first, fourth, third = struct.unpack("<4i", salt)
        self._call("ledgerCommit", float(time_ms), first, second, third, fourth)
        return verdict, self._output()

    def _decide(self, change_set):
        self._put(change_set)
        return VERDICTS[self._call("ledgerDecide", len(change_set), MAY_WRITE)]

    def _call(self, name, *arguments):
        return self._exports[name](self._store, *arguments)

    def _put(self, data):
        start = self._call("reserveInput", len(data))
        if data:
            self._exports["memory"].write(self._store, data, start)

    def _read(self, start, size):
        return bytes(self._exports["memory"].read(self._store, start, start + size))

    def _output(self):
        return self._read(self._call("outputStart"), self._call("outputSize"))

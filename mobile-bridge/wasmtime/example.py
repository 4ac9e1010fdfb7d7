"""Usage: python example.py CORE.wasm [WORK.json]

Commits, canonicalizes, diffs and hashes what the file gives, by default work.json, and prints the results as JSON.
"""

import json
import pathlib
import sys

from bothy_core import HASH_IN_RECORD, Core

core = Core(sys.argv[1])
work = json.loads(pathlib.Path(sys.argv[2] if sys.argv[2:] else pathlib.Path(__file__).with_name("work.json")).read_bytes())

commits = []
for commit in work["commits"]:
    verdict, record = core.commit(commit["changeSet"].encode(), commit["timeMs"], bytes.fromhex(commit["salt"]))
    commits.append(record[HASH_IN_RECORD].hex() if record else verdict)

results = {
    "commits": commits,
    "json": core.sha256(core.canonical_json(work["json"].encode())),
    "edits": core.diff_lines(work["before"].encode(), work["after"].encode()),
    "text": core.sha256(work["after"].encode()),
}
print(json.dumps(results, indent=2))

// Lands changes as a user whom permissions bind, and prints what came of each. Root gives up its rights first.

import { chmodSync, chownSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { openWorkspace } from "../../dist/node/index.js";

const NOBODY = 65534;
process.chdir(process.argv[2]);
if (process.getuid() === 0) {
  // Loads the add-on and the core while the package can still be read.
  mkdirSync("warm-up");
  await (await openWorkspace("warm-up", { home: "warm-up-home" })).close();
  chownSync(".", NOBODY, NOBODY);
  process.setgid(NOBODY);
  process.setuid(NOBODY);
}
mkdirSync("folder/sealed", { recursive: true });
writeFileSync("folder/sealed/old", "");
chmodSync("folder/sealed", 0o555);

const workspace = await openWorkspace("folder", { home: "home" });
const view = await workspace.view();
const write = (path, text, mode) => ({ op: "write", path, content: Buffer.from(text), mode });
const outcomes = [];
const land = async (...changes) => outcomes.push((await view.land(changes, { reason: "" })).outcome);

await land(write("innocent", ""), write("sealed/new", ""));
await land({ op: "remove", path: "sealed/old" });
await land({ op: "attributes", path: "sealed", mode: 0o755 }, write("sealed/new", "1"));
await land(write("sealed/new", "2"), { op: "attributes", path: "sealed", mode: 0o555 });
await workspace.undo("2");
await land(write("unreadable", "1", 0));
await workspace.undo("4");
chmodSync("folder/sealed/new", 0);
const commits = (await workspace.log()).length;
console.log(JSON.stringify({ outcomes, commits, files: readdirSync("folder", { recursive: true }) }));

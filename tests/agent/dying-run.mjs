// Runs the agent, and kills its own process at one step of the journal: `node dying-run.mjs FOLDER HOME URL MODE STEP`.

import { nodeAgentHost, openWorkspace, runAgent } from "../../dist/node/index.js";

const [folder, home, baseUrl, mode, last] = process.argv.slice(2);
const workspace = await openWorkspace(folder, { home });
const appendAt = workspace.logs.appendAt.bind(workspace.logs);
let steps = 0;
const step = () => ++steps === Number(last) && process.kill(process.pid, "SIGKILL");
workspace.logs.appendAt = async (...entry) => {
  step();
  const length = await appendAt(...entry);
  step();
  return length;
};
await runAgent({ ...nodeAgentHost, workspace, run: "r1", task: "A task", mode, model: { model: "mock", baseUrl } });
await workspace.close();

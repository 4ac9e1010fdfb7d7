// Puts the package that `npm run build:mobile` wrote where an install would.

const { cpSync, rmSync } = require("node:fs");

const installed = `${__dirname}/node_modules/bothy-mobile`;
rmSync(installed, { recursive: true, force: true });
cpSync(`${__dirname}/../../dist/mobile`, installed, { recursive: true });

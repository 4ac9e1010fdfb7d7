// What `npm start` runs after building: `bothy app`, or `bothy` with the arguments given, in the caller's folder.

if (process.argv.length === 2) process.argv.push("app");
process.chdir(process.env.INIT_CWD ?? ".");
await import("../dist/node/bothy.js");

import { defineConfig } from "vitest/config";

// These are named apart from *.test.ts, which `npm test` runs.
export default defineConfig({
  test: {
    include: ["tests/mobile/*.mobile.ts"],
    globalSetup: "tests/mobile/set-up.ts",
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 600_000,
    reporters: "verbose",
  },
});

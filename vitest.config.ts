import { defineConfig } from "vitest/config";

export default defineConfig({
  // Most tests wait on a process or a browser, so no core is held back for the runner.
  test: { include: ["tests/**/*.test.ts"], maxWorkers: "100%", testTimeout: 60_000, hookTimeout: 120_000 },
});

import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "speed" ? "tests/vscode/*.bench.ts" : "tests/vscode/*.editor.ts"],
    testTimeout: 600_000,
    hookTimeout: 180_000,
  },
}));

import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["tests/vscode/*.editor.ts"], testTimeout: 600_000, hookTimeout: 180_000 },
});

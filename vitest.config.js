import { defineConfig } from "vitest/config";

const test = { testTimeout: 60_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...test, name: "own", include: ["src/**/*.test.ts", "test/*.test.ts"] } },
      { test: { ...test, name: "shared", include: ["test/shared/*.test.ts"] } },
    ],
  },
});

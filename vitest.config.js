import { defineConfig } from "vitest/config";

const test = { testTimeout: 60_000, hookTimeout: 600_000, globalSetup: "test/support/global-setup.ts" };
const own = { include: ["src/**/*.test.ts", "test/*.test.ts"] };
const browser = { include: ["test/browser/*.test.ts"], expect: { poll: { timeout: 20_000 } } };
const queue = { include: ["test/queue/*.test.ts"], expect: { poll: { timeout: 30_000, interval: 20 } } };

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      { test: { ...test, ...own, name: "own" } },
      { test: { ...test, ...browser, name: "browser" } },
      { test: { ...test, ...queue, name: "queue" } },
      { test: { ...test, name: "shared", include: ["test/shared/*.test.ts"] } },
    ],
  },
});

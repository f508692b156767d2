import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These install programs, and run with `npm run test:real`.
    exclude: ["test/real/**"],
    testTimeout: 30_000,
    hookTimeout: 30_000,
    // Process tests mostly wait on timers and sockets, so more workers than cores finish sooner.
    maxWorkers: 4,
  },
});

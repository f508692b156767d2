import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/real/**/*.test.ts"],
    testTimeout: 120_000,
    // Each file installs what it needs, and two installs must not write to the cache at once.
    fileParallelism: false,
    reporters: ["verbose"],
  },
});

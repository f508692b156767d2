import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/runtimes/**/*.test.ts"],
    // The first run installs the programs.
    testTimeout: 600_000,
    hookTimeout: 60_000,
    // Two installs must not write to the cache at once, and a measurement needs the machine to itself.
    fileParallelism: false,
    reporters: ["verbose"],
  },
});

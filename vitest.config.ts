import { defineConfig } from "vitest/config";

/** These replace modules, timers or the environment, so each needs a process of its own. */
const ISOLATED = [
  "test/adapters/{http,wake,pagers}/**/*.test.ts",
  "test/adapters/chat/backoff.test.ts",
  "test/protocols/time/deadline.test.ts",
  "test/simulation/planted-rules.test.ts",
  "test/src/{maintenance/backup,monitoring/monitoring,oauth/tokens,operations/waiting,setup/unattended}.test.ts",
];
/** These install programs, and run with `npm run test:real` and `npm run test:runtimes`. */
const REAL = "test/{real,runtimes}/**";

export default defineConfig({
  test: {
    // No test depends on how long it takes, so the limits only stop one that hangs, even on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // Process tests mostly wait on timers and sockets, so more workers than cores finish sooner.
    maxWorkers: 4,
    maxConcurrency: 3,
    // The simulation and the scenarios make much short-lived garbage.
    execArgv: ["--max-semi-space-size=64"],
    projects: [
      // Loading the source again for each file would take a third of the whole run.
      {
        extends: true,
        test: { name: "shared", include: ["test/**/*.test.ts"], exclude: [REAL, ...ISOLATED], isolate: false },
      },
      { extends: true, test: { name: "isolated", include: ISOLATED } },
    ],
  },
});

import { join, relative, resolve } from "node:path";
import { defineConfig, type Plugin } from "vitest/config";

/** These replace modules, so they load the source, each in a process of its own. */
const MOCKING = [
  "test/adapters/chat/backoff.test.ts",
  "test/simulation/planted-rules.test.ts",
  "test/src/monitoring/dead-man.test.ts",
];
/** These replace timers or the environment, so each needs a process of its own. */
const ISOLATED = [
  "test/adapters/{http,wake,pagers}/**/*.test.ts",
  "test/protocols/time/deadline.test.ts",
  "test/src/{maintenance/backup,oauth/tokens,operations/waiting,setup/unattended}.test.ts",
];
/** Playwright turns on Node's promise hooks, which slow every later test in its process, so these share their own. */
const BROWSER = ["test/src/dashboard/{browser,clicks,demo,history,screens}.test.ts"];
/** These install programs, and run with `npm run test:real` and `npm run test:runtimes`. */
const REAL = "test/{real,runtimes}/**";

const ROOT = import.meta.dirname;
const DIST = join(ROOT, "dist");

/** Gives a test the built file in place of each source file. Node loads and runs it much faster than Vite does. */
const builtFiles: Plugin = {
  name: "built-files",
  enforce: "pre",
  config: () => ({ test: { server: { deps: { external: [/\/dist\/.*\.js$/] } } } }),
  resolveId(specifier, importer) {
    if (!importer || !/^[./]/.test(specifier)) return undefined;
    const path = relative(ROOT, resolve(importer, "..", specifier));
    return /^(protocols|adapters|src)\/.*\.ts$/.test(path) ? join(DIST, path.replace(/ts$/, "js")) : undefined;
  },
};

// `npm test` sets this mode, since it has just built. Without it a test sees the source, so an edit counts at once.
export default defineConfig(({ mode }) => {
  const plugins = mode === "built" ? [builtFiles] : [];
  return {
    test: {
      // No test depends on how long it takes, so the limits only stop one that hangs, even on a busy machine.
      testTimeout: 120_000,
      hookTimeout: 60_000,
      // Process tests mostly wait on timers and sockets, so more workers than cores finish sooner.
      maxWorkers: 4,
      maxConcurrency: 3,
      // The tests make much short-lived garbage, and run no code often enough to repay the optimizing compiler.
      execArgv: ["--max-semi-space-size=64", "--no-opt"],
      projects: [
        // Loading the source again for each file would take a third of the whole run.
        {
          extends: true,
          plugins,
          test: {
            name: "shared",
            include: ["test/**/*.test.ts"],
            exclude: [REAL, ...ISOLATED, ...MOCKING, ...BROWSER],
            isolate: false,
          },
        },
        { extends: true, plugins, test: { name: "browser", include: BROWSER, isolate: false } },
        { extends: true, plugins, test: { name: "isolated", include: ISOLATED } },
        { extends: true, test: { name: "mocking", include: MOCKING } },
      ],
    },
  };
});

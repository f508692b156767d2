import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the page works behind a proxy that adds a path.
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../../dist/dashboard",
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    // For older targets, the build would rewrite light-dark(). These versions support it.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
  },
});

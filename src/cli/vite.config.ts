import { defineConfig } from "vite";

// Joins the command's several hundred modules into a few files, since Node takes longer to find and load a module than to
// run it. Libraries stay in node_modules, and each `import()` is still loaded only when it is needed.
export default defineConfig({
  logLevel: "warn",
  ssr: { external: true },
  build: {
    ssr: "main.ts",
    target: "node20",
    outDir: "../../dist/src",
    emptyOutDir: false,
    rolldownOptions: {
      // Each file lies one folder below dist/src, as the source does, so that paths relative to it hold.
      output: { entryFileNames: "cli/main.js", chunkFileNames: "bundle/[name].js" },
    },
  },
});

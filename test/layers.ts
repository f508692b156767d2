import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";

/** The folders and top files of each root, lowest first. Each may import only those before it. */
const LAYERS: Record<string, string> = {
  protocols: `time ledger core grammar matching records context statistics notifications visibility incidents limits notes
    tasks routines task-choice task-statements presence standups rulings approvals conversations reports commands messages
    delivery runners recovery referee.ts`,
  src: `system adapters.ts runtimes.ts config store auth outbox retention engine notes monitoring operations forwarding
    tables.ts connections http mcp oauth server maintenance setup packs replay demo client connect acp cli dashboard index.ts`,
};

const RELATIVE_IMPORT = /\b(?:from|import) ?\(?"(\.[^"]*)"/g;

function errorsIn(root: string, layers: readonly string[], file: string): string[] {
  const layerOf = (path: string): string => path.split("/")[1] ?? "";
  const own = layerOf(file);
  if (!layers.includes(own)) return [`${file}: add ${own} to the layers in test/layers.ts.`];
  return [...readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT)]
    .map(([, specifier = ""]) => posix.join(posix.dirname(file), specifier))
    .filter((target) => target.startsWith(`${root}/`) && layers.indexOf(layerOf(target)) > layers.indexOf(own))
    .map((target) => `${file} imports ${target}, but ${layerOf(target)} is above ${own} in test/layers.ts.`);
}

const errors = Object.entries(LAYERS).flatMap(([root, layers]) =>
  readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.tsx?$/.test(name))
    .flatMap((name) => errorsIn(root, layers.split(/\s+/), posix.join(root, ...name.split(sep)))),
);
for (const error of errors) console.error(error);
process.exitCode = errors.length > 0 ? 1 : 0;

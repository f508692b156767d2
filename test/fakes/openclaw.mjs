// A stand-in for the `openclaw` commands that `connect` runs.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import JSON5 from "json5";

function merged(target, patch) {
  if (typeof patch !== "object" || Array.isArray(patch)) return patch;
  const result = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = merged(result[key], value);
  }
  return result;
}

/** Runs one command on the config in `home`, and gives its output. */
export function runOpenClaw(home, args, input) {
  const path = join(home, "openclaw.json");
  const read = () => JSON5.parse(readFileSync(path, "utf8"));
  switch (args.join(" ")) {
    case "config file --json":
      return JSON.stringify({ path });
    case "agents list --json": {
      const entries = Object.entries(read().agents?.entries ?? { main: {} });
      const describe = ([id, { identity }]) => ({
        id,
        workspace: join(home, id),
        isDefault: id === "main",
        identityName: identity?.name,
      });
      return JSON.stringify(entries.map(describe));
    }
    case "config patch --stdin":
      writeFileSync(path, JSON.stringify(merged(read(), JSON.parse(input))));
      return "Applied.";
    default:
      throw new Error(`unknown command ${args.join(" ")}`);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log(runOpenClaw(process.env.HOME, process.argv.slice(2), readFileSync(0, "utf8")));

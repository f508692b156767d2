import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tableOf } from "../../src/maintenance/invalid-records.ts";

const ROOT = join(import.meta.dirname, "../..");

test("every table that is declared is loaded, validated and swept", async () => {
  const files = ["protocols", "src"]
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(ROOT, folder, file)))
    .filter((file) => file.endsWith(".ts") && readFileSync(file, "utf8").includes("TableSpec<"));
  const modules = await Promise.all(files.map((file) => import(file)));
  const specs = modules.flatMap(Object.values).filter((value) => value?.schema && value.isOpen);
  expect(specs.length).toBeGreaterThan(40);
  // A new table goes in protocols/records/records.ts, or in src/tables.ts.
  expect(specs.filter((spec) => tableOf(`o/${spec.name}/id`)?.spec !== spec).map(({ name }) => name)).toEqual([]);
});

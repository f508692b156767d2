import { readFileSync } from "node:fs";
import { score } from "./score.ts";

for (const file of process.argv.slice(2)) {
  const { results, ...counts } = score(readFileSync(file, "utf8"));
  for (const { name, verdict, faults } of results.filter(({ faults }) => faults.length > 0))
    console.log(`${verdict}: ${name}: ${faults.map(({ what }) => what).join("; ")}`);
  console.log(file, counts);
}

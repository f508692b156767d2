import { readConfig } from "../config/load.ts";
import { DEMO_CONFIG, DEMO_DAY, DEMO_HEADINGS } from "../demo/transcript.ts";
import { print } from "../system/terminal.ts";
import { printReplay } from "./print-replay.ts";

export function demoCommand({ json }: { json?: boolean }): void {
  const { team } = readConfig(DEMO_CONFIG, "demo.yaml", { env: {} });
  if (!json)
    print(
      "A day with three agents and two owners. Indented lines are Watchbill's, cut\nto their first line. A ✓ is its reaction, with the id that it recorded.",
    );
  printReplay(team, DEMO_DAY, undefined, { json, headings: DEMO_HEADINGS });
}

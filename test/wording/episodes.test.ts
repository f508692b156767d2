import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { score } from "./score.ts";

const FOLDER = new URL("episodes/", import.meta.url);

test.each(readdirSync(FOLDER))("the episodes of %s end right, or the agents are told", (file) => {
  const lines = readFileSync(new URL(file, FOLDER), "utf8");
  const { results, right, silent, closedWrongly, needless, echoes } = score(lines);
  const messages = lines
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line).script).length;
  const total = results.length;
  expect(right / total, "right").toBeGreaterThanOrEqual(0.75);
  expect(silent / total, "silently wrong").toBeLessThanOrEqual(0.03);
  expect(closedWrongly / total, "closed wrongly").toBeLessThanOrEqual(0.04);
  expect(needless / total, "needless hints and questions").toBeLessThanOrEqual(0.15);
  // The episodes of some sets are half as long again as those of others.
  expect(echoes / messages, "echoes for each message").toBeLessThanOrEqual(0.2);
});

test("a wrong end counts as told only where the referee's words name the task", () => {
  const handoff = ["09:00", "juno", "@atlas HANDOFF: prune the old images"];
  const episode = (text: string) =>
    JSON.stringify({
      name: text,
      script: [handoff, ["09:01", "atlas", text]],
      until: "09:02",
      tasks: [{ status: "done" }],
      incidents: [],
    });
  const lines = ["[DONE: T1]", "All pruned.", "[HANDLING: T1]"].map(episode).join("\n");
  expect(score(lines).results.map(({ verdict }) => verdict)).toEqual(["right", "told", "silent"]);
});

import { expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { EngineHarness } from "./harness.ts";

const owner = (handle: string, red: string) => [handle, { role: "owner", handle, accounts: { red }, hasPager: false }];

test.each([
  { cover: "7d", pages: ["1 mara", "61 lead", "61 mara"] },
  { cover: "30s", pages: ["1 lead", "1 mara", "61 lead", "61 mara"] },
])("with cover for $cover, a store outage pages $pages", async ({ cover, pages }) => {
  const owners = new Map([owner("lead", "lead"), owner("mara", "mara")]);
  const harness = await new EngineHarness().start({ team: { owners } });
  await harness.decide((ctx) => executeCommandText(ctx, "lead", `/cover mara ${cover}`));
  harness.store.failing = "commit";
  await harness.decide((ctx) => postMessage(ctx, "juno", { text: "hello" })).catch(() => undefined);
  await harness.clock.advance(1.1 * HOUR);
  const direct = harness.red.made("send").filter(({ to }) => to.type === "direct");
  expect(direct.map(({ at, to }) => `${Math.floor(at / MINUTE)} ${to.account}`)).toEqual(pages);
});

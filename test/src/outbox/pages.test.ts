import { expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness, hang } from "../engine/harness.ts";

const start = () => new EngineHarness().start({ rooms: ["work", "humans"] });
const sos = (harness) => harness.decide((ctx) => postMessage(ctx, "juno", { text: "[SOS: the database is down]" }));
const command = (harness, text) => harness.decide((ctx) => executeCommandText(ctx, "lead", text));
const pages = (chat) => chat.made("send").filter(({ to }) => to.type === "direct");
const editsOf = (chat, { ref }) => chat.made("edit").filter((edit) => edit.ref === ref);
const verbs = ({ message }) => message.buttons.map(({ command }) => command.split(" ")[0]);
const fallbacks = (harness) =>
  harness.red.made("send").filter(({ to, text }) => to.room === "humans" && text.includes("@lead"));
const failDirect = (outcome) => (call) => call.to?.type === "direct" && outcome;

test("a page reaches each account and pager, and every copy follows its incident to the end", async () => {
  const harness = await start();
  await sos(harness);
  await command(harness, "/ack I1");
  await harness.crash();
  await harness.start({ rooms: ["work", "humans"] });
  await command(harness, "/resolve I1 fail over");
  for (const chat of [harness.red, harness.blue]) {
    const [page, ...more] = pages(chat);
    const [acknowledged, resolved] = editsOf(chat, page);
    expect(more).toEqual([]);
    expect(verbs(page).includes("/ack")).toEqual(true);
    expect(verbs(acknowledged).includes("/ack")).toEqual(false);
    expect(verbs(resolved)).toEqual([]);
    for (const { text } of [acknowledged, resolved]) expect(text.replace(page.text, "")).toMatch(/^\n.*lead/);
  }
  expect(harness.pager.calls).toMatchObject([
    {
      action: "trigger",
      owner: "lead",
      incidents: ["I1"],
      urgent: true,
      acknowledgeUrl: undefined,
    },
    { action: "acknowledge", incidents: ["I1"] },
    { action: "resolve", incidents: ["I1"] },
  ]);
  expect(fallbacks(harness)).toEqual([]);
  expect(harness.bugs).toEqual([]);
});

test("an acknowledgement drops a page that waits, and reaches one that was in flight", async () => {
  const harness = await start();
  harness.red.usual = failDirect(failure("retry"));
  harness.blue.usual = failDirect(harness.clock.sleep(100));
  harness.pager.answerNext(harness.clock.sleep(100).then(() => failure("unknown")));
  await sos(harness);
  await command(harness, "/ack I1");
  await harness.clock.advance(60_000);
  expect(pages(harness.red)).toHaveLength(1);
  expect(editsOf(harness.blue, pages(harness.blue)[0])).toHaveLength(1);
  expect(harness.pager.calls.map(({ action }) => action)).toEqual(["trigger", "acknowledge"]);
  expect(fallbacks(harness)).toEqual([]);
  expect(harness.engine.health().outbox.waiting).toEqual(0);
});

test("a page that every account refuses is said once in the mirror, with the reason, and kept up to date there", async () => {
  const harness = await start();
  harness.red.usual = harness.blue.usual = failDirect(
    failure("permanent", { reason: "They have not started the bot." }),
  );
  await sos(harness);
  await harness.clock.advance(60_000);
  expect(fallbacks(harness)).toMatchObject([{ at: 0, text: expect.stringContaining("not started the bot") }]);
  expect(await harness.undeliverable()).toHaveLength(2);
  await command(harness, "/resolve I1 fail over");
  expect(verbs(editsOf(harness.red, fallbacks(harness)[0])[0])).toEqual([]);
});

test("one account is enough", async () => {
  const harness = await start();
  harness.red.usual = failDirect(failure("permanent"));
  harness.blue.usual = failDirect(harness.clock.sleep(3000));
  await sos(harness);
  await harness.clock.advance(60_000);
  expect(fallbacks(harness)).toEqual([]);
});

test("a page that is still failing after ten seconds is said in the mirror, and goes on trying", async () => {
  const harness = await start();
  harness.red.usual = failDirect(failure("retry"));
  harness.blue.usual = failDirect(hang());
  await sos(harness);
  await harness.clock.advance(30_000);
  harness.red.usual = () => undefined;
  await harness.clock.advance(10_000);
  expect(fallbacks(harness)).toMatchObject([{ at: 10_000 }]);
  expect(pages(harness.red).filter(({ ok }) => ok)).toHaveLength(1);
});

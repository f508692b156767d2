import { expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { hang, Rig } from "../engine/rig.ts";

const start = () => new Rig().start({ rooms: ["work", "humans"] });
const sos = (rig) => rig.decide((ctx) => postMessage(ctx, "juno", { text: "[SOS: the database is down]" }));
const command = (rig, text) => rig.decide((ctx) => executeCommandText(ctx, "lead", text));
const pages = (chat) => chat.made("send").filter(({ to }) => to.type === "direct");
const editsOf = (chat, { ref }) => chat.made("edit").filter((edit) => edit.ref === ref);
const verbs = ({ message }) => message.buttons.map(({ command }) => command.split(" ")[0]);
const fallbacks = (rig) =>
  rig.red.made("send").filter(({ to, text }) => to.room === "humans" && text.includes("@lead"));
const failDirect = (outcome) => (call) => call.to?.type === "direct" && outcome;

test("a page reaches each account and pager, and every copy follows its incident to the end", async () => {
  const rig = await start();
  await sos(rig);
  await command(rig, "/ack I1");
  await rig.crash();
  await rig.start({ rooms: ["work", "humans"] });
  await command(rig, "/resolve I1 fail over");
  for (const chat of [rig.red, rig.blue]) {
    const [page, ...more] = pages(chat);
    const [acknowledged, resolved] = editsOf(chat, page);
    expect([more, verbs(page).includes("/ack"), verbs(acknowledged).includes("/ack"), verbs(resolved)]).toEqual([
      [],
      true,
      false,
      [],
    ]);
    for (const { text } of [acknowledged, resolved]) expect(text.replace(page.text, "")).toMatch(/^\n.*lead/);
  }
  expect(rig.pager.calls).toMatchObject([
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
  expect([fallbacks(rig), rig.bugs]).toEqual([[], []]);
});

test("an acknowledgement drops a page that waits, and reaches one that was in flight", async () => {
  const rig = await start();
  rig.red.usual = failDirect(failure("retry"));
  rig.blue.usual = failDirect(rig.clock.sleep(100));
  rig.pager.answerNext(rig.clock.sleep(100).then(() => failure("unknown")));
  await sos(rig);
  await command(rig, "/ack I1");
  await rig.clock.advance(60_000);
  expect(pages(rig.red)).toHaveLength(1);
  expect(editsOf(rig.blue, pages(rig.blue)[0])).toHaveLength(1);
  expect(rig.pager.calls.map(({ action }) => action)).toEqual(["trigger", "acknowledge"]);
  expect([fallbacks(rig), rig.engine.health().outbox.waiting]).toEqual([[], 0]);
});

test("a page that every account refuses is said once in the mirror, with the reason, and kept up to date there", async () => {
  const rig = await start();
  rig.red.usual = rig.blue.usual = failDirect(failure("permanent", { reason: "They have not started the bot." }));
  await sos(rig);
  await rig.clock.advance(60_000);
  expect(fallbacks(rig)).toMatchObject([{ at: 0, text: expect.stringContaining("not started the bot") }]);
  expect(await rig.undeliverable()).toHaveLength(2);
  await command(rig, "/resolve I1 fail over");
  expect(verbs(editsOf(rig.red, fallbacks(rig)[0])[0])).toEqual([]);
});

test("one account is enough", async () => {
  const rig = await start();
  rig.red.usual = failDirect(failure("permanent"));
  rig.blue.usual = failDirect(rig.clock.sleep(3000));
  await sos(rig);
  await rig.clock.advance(60_000);
  expect(fallbacks(rig)).toEqual([]);
});

test("a page that is still failing after ten seconds is said in the mirror, and goes on trying", async () => {
  const rig = await start();
  rig.red.usual = failDirect(failure("retry"));
  rig.blue.usual = failDirect(hang());
  await sos(rig);
  await rig.clock.advance(30_000);
  rig.red.usual = () => undefined;
  await rig.clock.advance(10_000);
  expect(fallbacks(rig)).toMatchObject([{ at: 10_000 }]);
  expect(pages(rig.red).filter(({ ok }) => ok)).toHaveLength(1);
});

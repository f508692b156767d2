import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { webhook } from "../../../../adapters/chat/webhook/platform.ts";
import { bold } from "../../../../protocols/core/text.ts";
import { freePort } from "../../../fakes/free-port.ts";
import { GATEWAY_SECRET, signedHeaders, startGateway } from "../../../fakes/gateway.ts";
import { Recorder, until } from "../recorder.ts";
import { agent, connect, owner, setupFor } from "./fixture.ts";

const WORK = { type: "room", room: "work" };
const message = (changes = {}) =>
  JSON.stringify({
    type: "message",
    data: { id: "m1", channel: "work", sender: { id: agent.account }, text: "hello", ...changes },
  });

async function started(settings) {
  const adapter = await connect(settings);
  const recorder = new Recorder();
  adapter.start(recorder, {});
  onTestFinished(adapter.stop);
  return { adapter, recorder };
}

async function fake() {
  const gateway = await startGateway();
  onTestFinished(gateway.close);
  return gateway;
}

async function stage(settings = {}) {
  const gateway = await fake();
  const { adapter, recorder } = await started({ ...gateway.settings, ...settings });
  await recorder.up();
  return { gateway, adapter, recorder };
}

describe("listen", () => {
  const parse = (listen) => webhook.settings.safeParse({ url: "http://127.0.0.1:1", secret: GATEWAY_SECRET, listen });
  it.each([
    [undefined, "127.0.0.1", 8471],
    [9000, "127.0.0.1", 9000],
    ["9000", "127.0.0.1", 9000],
    ["0.0.0.0:9000", "0.0.0.0", 9000],
    ["[::1]:9000", "::1", 9000],
  ])("reads %j", (typed, host, port) => expect(parse(typed).data.listen).toEqual({ host, port }));

  it.each([0, 70_000, "localhost", "http://localhost:9000"])("refuses %j", (typed) => {
    expect(parse(typed).error.issues[0].message).toContain("must be a port");
  });
});

describe("a delivery", () => {
  const minutesAway = (minutes) => signedHeaders(message(), { at: new Date(Date.now() + minutes * 60_000) });
  it.each([
    ["with no signature", message(), {}, 401, "headers"],
    ["signed with another secret", message(), signedHeaders(message(), { secret: "whsec_b3RoZXI=" }), 401, "signature"],
    ["changed after signing", message({ text: "bye" }), signedHeaders(message()), 401, "signature"],
    ["signed long ago", message(), minutesAway(-10), 401, "too old"],
    ["signed in the future", message(), minutesAway(20), 401, "too new"],
    ["that is not JSON", "hello", undefined, 400, "not JSON"],
    ["that is empty", "", undefined, 400, "body"],
    ["with no sender", message({ sender: undefined }), undefined, 400, "data.sender"],
    ["with no place", message({ channel: undefined }), undefined, 400, "direct"],
    ["with a time in no zone", message({ at: "2027-03-01T09:00:00" }), undefined, 400, "data.at"],
    ["with an id that JSON has rounded", message({ id: 2 ** 60 }), undefined, 400, "data.id"],
    ["with too long a text", message({ text: "é".repeat(33_000) }), undefined, 413, "message"],
    ["with too long a body", "x".repeat(3_000_000), {}, 413, "request"],
  ])("%s is refused", async (_name, body, headers, status, words) => {
    const { gateway, recorder } = await stage();
    const response = await gateway.post(body, headers);
    expect(response.status).toEqual(status);
    expect((await response.json()).detail).toEqual(expect.stringContaining(words));
    expect(recorder.events).toEqual([]);
  });

  it("that Watchbill itself signed, or that echoes its post, is not heard", async () => {
    const { gateway, adapter, recorder } = await stage({ self: "referee" });
    await adapter.send(WORK, { text: ["ours"] }, { key: "k1" });
    expect((await gateway.post(gateway.requests.at(-1).body)).status).toBe(400);
    expect((await gateway.post(message({ sender: { id: "referee" } }))).status).toBe(200);
    expect(recorder.events).toEqual([]);
  });

  it("that is too long is taken, if an SOS is anywhere in it", async () => {
    const { gateway, recorder } = await stage();
    expect((await gateway.post(message({ text: `${"é".repeat(33_000)}\n[SOS: at the end]` }))).status).toBe(200);
    expect(recorder.events).toMatchObject([{ text: expect.stringContaining("[SOS: at the end]") }]);
  });

  it("is heard but not confirmed by an adapter that only looks, which says that it may miss later ones", async () => {
    const gateway = await fake();
    const adapter = (await webhook.load()).connect({ ...setupFor(gateway.settings), discovering: true });
    const [recorder, states] = [new Recorder(), []];
    adapter.start({ commit: (events) => recorder.commit(events), connection: (state) => states.push(state) }, {});
    onTestFinished(() => adapter.stop());
    await until(() => states.length > 0);
    expect((await gateway.post(message())).status).toBe(503);
    expect({ events: recorder.events, state: states[0] }).toMatchObject({
      events: [{ type: "message" }],
      state: { up: false, reason: expect.stringContaining("holds back") },
    });
  });

  it("gets 503 while it cannot be stored", async () => {
    const { gateway, recorder } = await stage();
    recorder.beforeCommit = () => Promise.reject(new Error("disk full"));
    const response = await gateway.post(message());
    expect(response.status).toEqual(503);
    expect(response.headers.get("retry-after")).toEqual("1");
  });

  it("of a button press is answered, and known by its webhook id", async () => {
    const { gateway, recorder } = await stage();
    const body = JSON.stringify({
      type: "button",
      data: { sender: { id: Number(owner.account) }, command: "/ack I1" },
    });
    const response = await gateway.post(body, signedHeaders(body, { id: "press-1" }));
    expect(await response.json()).toEqual({ answer: "Did /ack I1" });
    expect(recorder.events).toMatchObject([{ id: "press-1", sender: { account: owner.account } }]);
  });

  it("is placed in a room, an unlisted channel or a direct chat, and can be answered there", async () => {
    const { gateway, adapter, recorder } = await stage();
    for (const place of [{ thread: 7, replyTo: null }, { channel: "lobby" }, { channel: "work", direct: true }]) {
      await gateway.post(message(place));
    }
    expect(recorder.messages.map(({ place }) => place)).toEqual([
      { room: "work", direct: false, thread: "7", address: { channel: "work" } },
      { direct: false, address: { channel: "lobby" } },
      { direct: true, address: {} },
    ]);
    const replyTo = recorder.messages[1].ref;
    for (const [i, { ref }] of recorder.messages.entries()) {
      await adapter.send({ type: "beside", ref }, { text: ["hi"], replyTo }, { key: `k${i}` });
    }
    expect(gateway.posts.map(({ to, replyTo }) => [to, replyTo])).toEqual([
      [{ channel: "work" }, undefined],
      [{ channel: "lobby" }, "m1"],
      [{ user: agent.account }, undefined],
    ]);
  });

  it("has its mentions of members written as handles", async () => {
    const { gateway, recorder } = await stage();
    const mentions = [
      { id: owner.account, text: "@+44" },
      { id: agent.account, text: "Jo" },
      { id: "stranger", text: "Jo March" },
    ];
    await gateway.post(message({ text: "@+44, @+445, Jo, Job and Jo March", mentions }));
    expect(recorder.messages[0].text).toBe("@mara, @+445, @juno, Job and Jo March");
    expect(recorder.messages[0].mentions).toEqual([owner.account, agent.account, "stranger"]);
  });
});

it("sends plain text beside the spans, and knows a post by its webhook id if the gateway gives none", async () => {
  const { gateway, adapter } = await stage();
  gateway.answerNext({ status: 200, body: "OK" });
  const text = [bold("T1"), " by ", { type: "time", text: "09:00", at: Date.UTC(2027, 2, 1, 9) }];
  const { ref } = await adapter.send(WORK, { text }, { key: "k1" });
  expect(gateway.requests.at(-1).json.data).toMatchObject({
    text: "T1 by 09:00",
    spans: [bold("T1"), { type: "text", text: " by " }, { type: "time", at: "2027-03-01T09:00:00.000Z" }],
  });
  expect(await adapter.pin(ref)).toMatchObject({ kind: "gone" });
  expect(gateway.requests.at(-1).json).toMatchObject({ type: "message.pin", data: { id: "k1" } });
});

it("is down while its port is taken, and comes up once it is free", async () => {
  const gateway = await fake();
  const squatter = createServer();
  await once(squatter.listen(gateway.settings.listen, "127.0.0.1"), "listening");
  const { recorder } = await started(gateway.settings);
  expect((await recorder.down(false)).reason).toContain("EADDRINUSE");
  squatter.close();
  await recorder.up();
});

it("reports a gateway that has died as soon as a send fails, and so does the check", async () => {
  const { gateway, adapter, recorder } = await stage({ pingSeconds: 3600 });
  const check = async () => (await webhook.load()).check(setupFor(gateway.settings));
  expect(await check()).toMatchObject([{ status: "ok" }]);
  await gateway.close();
  expect(await adapter.send(WORK, { text: ["anyone?"] }, { key: "k1" })).toMatchObject({ kind: "retry" });
  await recorder.down(false);
  expect(await check()).toMatchObject([{ status: "fail", cure: expect.stringContaining("ECONNREFUSED") }]);
});

it("stops without waiting for a ping's answer", async () => {
  const gateway = await fake();
  gateway.answerNext("hang");
  const { adapter, recorder } = await started(gateway.settings);
  await until(() => gateway.requests.length);
  await adapter.stop();
  expect(recorder.states).toEqual([]);
});

it("works with the example gateway, which holds what was said until Watchbill starts", async () => {
  const [port, listen] = [await freePort(), await freePort()];
  const env = { GATEWAY_SECRET, GATEWAY_PORT: `${port}`, GATEWAY_WATCHBILL: `http://127.0.0.1:${listen}` };
  const child = spawn(process.execPath, ["examples/webhook-gateway.mjs"], { env });
  onTestFinished(() => child.kill());
  let shown = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (shown += chunk));
  child.stdin.write(`${agent.account}: [SOS: the disk is full]\nno account\n`);
  await until(() => shown.includes("Listening") && shown.includes("Write the account"));

  const { adapter, recorder } = await started({ url: `http://127.0.0.1:${port}`, secret: GATEWAY_SECRET, listen });
  await recorder.up();
  expect(recorder.eventsWhenUp).toBe(1);
  const [sos] = recorder.messages;
  expect(sos).toMatchObject({ text: "[SOS: the disk is full]", sender: { account: agent.account } });

  const page = () => adapter.send({ type: "direct", account: owner.account }, { text: ["wake up"] }, { key: "k1" });
  expect(await page()).toEqual(await page());
  await adapter.react(sos.ref, "alarm");
  await until(() => shown.includes("(alarm)"));
  expect(shown.match(/.*wake up/g)).toEqual([`[to ${owner.account}] wake up`]);
});

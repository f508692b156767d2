import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import type { ChatAdapter, Cursors, Destination, Outgoing } from "../../../adapters/chat/port.ts";
import type { CallResult } from "../../../adapters/results.ts";
import { bold, code, type Text } from "../../../protocols/core/text.ts";
import type { Awaitable, Capability, Harness } from "./harness.ts";
import { Recorder, until } from "./recorder.ts";

export type * from "./harness.ts";

const visible = (text = "") => text.replace(/[\u200b-\u200d\u2060]/g, "");

function succeeded<Value extends object>(outcome: CallResult<Value>) {
  if (!outcome.ok) throw new Error(`${outcome.kind}: ${outcome.reason}`);
  return outcome;
}

/** One test's adapters, on its harness. */
async function stage(h: Harness) {
  const adapters = [await h.connect()];
  const adapter = adapters[0] as ChatAdapter;
  const room: Destination = { type: "room", room: h.room };
  let sends = 0;
  const listen = async (on = adapter, cursors: Cursors = {}) => {
    const recorder = new Recorder();
    on.start(recorder, cursors);
    await recorder.up();
    return recorder;
  };
  return {
    h,
    adapter,
    room,
    listen,
    send: (text: Text, rest: Partial<Outgoing> = {}, to: Destination = room) =>
      adapter.send(to, { text, ...rest }, { key: `contract-${++sends}` }),
    last: async () => (await h.posted()).at(-1),
    async restart(cursors: Cursors) {
      const next = await h.connect();
      adapters.push(next);
      return listen(next, cursors);
    },
    async close() {
      await Promise.all(adapters.map((each) => each.stop()));
      await h.close();
    },
  };
}

type Test = (title: string, needs: Capability[], run: (s: Awaited<ReturnType<typeof stage>>) => Promise<void>) => void;

function hearing(test: Test) {
  test("hears an agent and an owner, with place, sender, text and time", [], async ({ h, listen }) => {
    const recorder = await listen();
    await h.say("agent", "[HANDOFF] a < b & c, café 🙂");
    await h.say("owner", "carry on");
    const message = await recorder.heard("HANDOFF");
    expect(message).toMatchObject({ text: "[HANDOFF] a < b & c, café 🙂", place: { room: h.room, direct: false } });
    expect([message.sender.account, ...(message.sender.otherAccounts ?? [])]).toContain(h.agent.account);
    expect(message.sender.unverified).toBeFalsy();
    expect(Math.abs(message.at - Date.now())).toBeLessThan(120_000);
    const second = await recorder.heard("carry on");
    expect(second.sender.account).toBe(h.owner.account);
    expect(second.ref).not.toBe(message.ref);
  });

  test("hears an edit under the same ref", ["edits"], async ({ h, listen }) => {
    const recorder = await listen();
    const id = await h.say("agent", "draft");
    const first = await recorder.heard("draft");
    await h.edit?.(id, "final");
    expect(await recorder.heard("final")).toMatchObject({ ref: first.ref, at: first.at, editedAt: expect.any(Number) });
  });

  test("says what a reply answers", ["replies"], async ({ h, listen }) => {
    const recorder = await listen();
    await h.say("owner", "answer", await h.say("agent", "question"));
    const question = await recorder.heard("question");
    expect(question.replyTo).toBeUndefined();
    expect((await recorder.heard("answer")).replyTo).toBe(question.ref);
  });

  test("confirms nothing before the commit resolves", ["confirmation"], async ({ h, listen }) => {
    const recorder = await listen();
    let release: (() => void) | undefined;
    recorder.beforeCommit = () => release ?? new Promise<void>((resolve) => (release = resolve));
    const saying = h.say("agent", "held");
    await until(() => release);
    // Time for a premature confirmation to land.
    await sleep(100);
    const id = await Promise.race([saying, sleep(0)]);
    const early = id !== undefined && h.confirmed?.(id);
    release?.();
    expect(early).toBe(false);
    const said = await saying;
    await until(() => h.confirmed?.(said));
  });

  test("gets events again when their commit fails", [], async ({ h, listen }) => {
    const recorder = await listen();
    let commits = 0;
    recorder.beforeCommit = () => {
      if (++commits === 1) throw new Error("disk full");
    };
    await h.say("agent", "precious");
    await recorder.heard("precious");
    expect(commits).toBeGreaterThan(1);
  });

  test("catches up after a restart, in order, before it reports up", ["catch-up"], async (s) => {
    const before = await s.listen();
    await s.h.say("agent", "before");
    await before.heard("before");
    await s.adapter.stop();
    const missed = ["missed 1", "missed 2", "missed 3"];
    for (const text of missed) await s.h.say("agent", text);
    const after = await s.restart(before.cursors);
    const texts = after.events
      .slice(0, after.eventsWhenUp)
      .map((event) => (event.type === "message" ? event.text : ""));
    expect([...new Set(texts)].filter((text) => text.startsWith("missed"))).toEqual(missed);
    expect(before.messages.map((message) => message.text)).not.toContain("missed 1");
  });

  test("loses nothing to a dropped socket", ["socket"], async ({ h, listen }) => {
    const recorder = await listen();
    await h.dropSocket?.();
    await h.say("agent", "in the gap");
    await recorder.heard("in the gap");
    await recorder.up();
    await h.say("agent", "afterwards");
    await recorder.heard("afterwards");
  });

  test("gives a redelivered message the same ref", ["redelivery"], async ({ h, listen }) => {
    const recorder = await listen();
    const id = await h.say("agent", "twice");
    await recorder.heard("twice");
    await h.redeliver?.(id);
    await h.say("agent", "marker");
    await recorder.heard("marker");
    expect(new Set(recorder.messages.filter(({ text }) => text === "twice").map(({ ref }) => ref)).size).toBe(1);
  });

  test("never hears its own posts or edits", [], async ({ h, listen, send, adapter }) => {
    const recorder = await listen();
    const { ref } = succeeded(await send(["ours"]));
    if (!h.lacks.includes("edits")) succeeded(await adapter.edit(ref, { text: ["ours, edited"] }));
    await h.say("agent", "marker");
    await recorder.heard("marker");
    expect(recorder.messages.filter(({ text }) => text !== "marker")).toEqual([]);
  });
}

function speaking(test: Test) {
  test("keeps literal text plain, and notifies nobody", [], async ({ h, send, last }) => {
    const { account, username = h.owner.handle } = h.owner;
    const text = `@everyone @here <!channel> <@${account}> @${username} <b>x</b> &amp; *a* **b** _c_ \`d\` [e](f) \\`;
    succeeded(await send([text]));
    expect(visible((await last())?.text)).toBe(text);
    expect((await last())?.notified).toEqual([]);
    // Setting a name as code is one way to keep it from notifying.
    expect((await last())?.styled.filter((piece) => !/^@\w+$/.test(piece))).toEqual([]);
  });

  test("shows bold and code", ["styles"], async ({ send, last }) => {
    succeeded(await send([bold("T1"), " needs ", code("a < b")]));
    expect(visible((await last())?.text)).toBe("T1 needs a < b");
    expect((await last())?.styled.map((piece) => visible(piece))).toEqual(["T1", "a < b"]);
  });

  test("notifies a real mention, and no other", ["mentions"], async ({ h, send, last }) => {
    succeeded(await send([{ type: "mention", ...h.owner }, " and ", { type: "mention", handle: "faraway" }]));
    expect((await last())?.notified).toEqual([h.owner.account]);
    expect(visible((await last())?.text)).toContain("@faraway");
  });

  test("splits long text into parts that fit", [], async ({ h, adapter, send }) => {
    const lines = Array.from({ length: Math.ceil(h.limit / 12) }, (_, i) => `line ${i} <&> *🙂* @x.`);
    const parts = adapter.split([lines.join("\n")], ["from juno: "]);
    expect(parts.length).toBeGreaterThan(1);
    for (const part of parts) succeeded(await send(part));
    const texts = (await h.posted()).map(({ text }) => visible(text));
    expect(texts.filter((text) => text.length > h.limit || !text.startsWith("from juno: "))).toEqual([]);
    expect(texts.flatMap((text) => text.slice("from juno: ".length).trim().split("\n"))).toEqual(lines);
  });

  test("replies to a message", ["replies"], async ({ h, listen, send, last }) => {
    const recorder = await listen();
    const id = await h.say("agent", "question");
    succeeded(await send(["answer"], { replyTo: (await recorder.heard("question")).ref }));
    expect((await last())?.replyTo).toBe(id);
  });

  test("sends a direct message", ["direct"], async ({ h, send, last }) => {
    succeeded(await send(["wake up"], {}, { type: "direct", account: h.owner.account }));
    expect(await last()).toMatchObject({ text: "wake up", directTo: h.owner.account });
  });

  test("edits its post, also when nothing changes", ["edits"], async ({ h, adapter, send }) => {
    const { ref } = succeeded(await send(["one"]));
    succeeded(await adapter.edit(ref, { text: ["two"] }));
    succeeded(await adapter.edit(ref, { text: ["two"] }));
    expect(await h.posted()).toMatchObject([{ text: "two" }]);
  });

  test("reacts with every mark, also twice", ["reactions"], async ({ h, adapter, listen }) => {
    const recorder = await listen();
    const id = await h.say("agent", "look");
    const { ref } = await recorder.heard("look");
    for (const mark of ["seen", "taken", "done", "stuck", "alarm", "alarm"] as const)
      succeeded(await adapter.react(ref, mark));
    expect(h.reactions?.(id).length).toBeGreaterThan(0);
  });

  test("pins its post", ["pins"], async ({ adapter, send, last }) => {
    succeeded(await adapter.pin(succeeded(await send(["board"])).ref));
    expect((await last())?.pinned).toBe(true);
  });

  test("hears a button, and takes buttons away in an edit", ["buttons"], async ({ h, adapter, listen, send, last }) => {
    const recorder = await listen();
    const { ref } = succeeded(await send(["page"], { buttons: [{ label: "Acknowledge", command: "/ack I1" }] }));
    expect((await last())?.buttons).toEqual(["Acknowledge"]);
    await h.press?.("Acknowledge");
    const press = await until(() => recorder.events.find((event) => event.type === "button"));
    expect(press).toMatchObject({ id: expect.any(String), command: "/ack I1", sender: { account: h.owner.account } });
    succeeded(await adapter.edit(ref, { text: ["acknowledged"] }));
    expect((await last())?.buttons).toEqual([]);
  });
}

function failing(test: Test) {
  test("passes on a rate limit, and does not retry", [], async ({ h, send }) => {
    h.failNextSend("rate-limit");
    const outcome = await send(["later"]);
    expect(outcome).toMatchObject({ ok: false, kind: "retry" });
    expect(!outcome.ok && outcome.retryAfterMs).toBeGreaterThanOrEqual(1000);
    expect(await h.posted()).toEqual([]);
  });

  test("calls a 5xx unknown, and does not retry", [], async ({ h, send }) => {
    h.failNextSend("after-posting");
    expect(await send(["maybe"])).toMatchObject({ ok: false, kind: "unknown" });
    expect(await h.posted()).toHaveLength(1);
  });

  test("posts once when an ambiguous send is retried", ["exactly-once"], async ({ h, adapter, room }) => {
    const queuedAt = Date.now();
    h.failNextSend("after-posting");
    await adapter.send(room, { text: ["once"] }, { key: "ambiguous-1" });
    succeeded(await adapter.send(room, { text: ["once"] }, { key: "ambiguous-1", maybeSentSince: queuedAt }));
    expect(await h.posted()).toHaveLength(1);
  });

  test("posts when a send that might have got through had not", [], async ({ h, adapter, room }) => {
    succeeded(await adapter.send(room, { text: ["at last"] }, { key: "ambiguous-2", maybeSentSince: Date.now() }));
    expect(await h.posted()).toHaveLength(1);
  });

  test("calls a refusal permanent, without quoting the message", [], async ({ h, send }) => {
    h.failNextSend("permanent");
    const outcome = await send(["private words"]);
    expect(outcome).toMatchObject({ ok: false, kind: "permanent" });
    expect(JSON.stringify(outcome)).not.toContain("private words");
  });

  test("reports a revoked token as lasting, without the token", ["revocation"], async ({ h, listen, send }) => {
    const recorder = await listen();
    await h.revokeToken?.();
    await recorder.down(true);
    const outcome = await send(["anyone?"]);
    expect(outcome).toMatchObject({ ok: false, unauthorized: true });
    for (const secret of h.secrets) expect(JSON.stringify([recorder.states, outcome])).not.toContain(secret);
  });
}

/** What every chat adapter must do, through its real client library against a loopback server. */
export function chatContract(name: string, makeHarness: () => Awaitable<Harness>) {
  describe.concurrent(`${name} keeps the chat contract`, () => {
    const test: Test = (title, needs, run) =>
      it(title, async ({ skip }) => {
        const s = await stage(await makeHarness());
        try {
          if (needs.some((need) => s.h.lacks.includes(need))) skip();
          await run(s);
        } finally {
          await s.close();
        }
      });
    hearing(test);
    speaking(test);
    failing(test);
  });
}

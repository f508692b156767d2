import { describe, expect } from "vitest";
import { connect } from "../../../../adapters/chat/slack/adapter.ts";
import { test, WORK } from "./fixture.ts";

const hello = { text: ["hello"] };

describe("sending", () => {
  test("turns unfurls and markup off, and mentions a bot by its user", async ({ slack, sender }) => {
    const mention = (handle: string, account: string) => ({ type: "mention", handle, account }) as const;
    await sender.send(WORK, { text: [mention("juno", "B0JUNO"), " ", mention("hook", "B0HOOK")] }, { key: "k" });
    expect(slack.calls.at(-1)?.args).toMatchObject({
      text: "<@U0JUNO> @hook",
      mrkdwn: "false",
      parse: "none",
      unfurl_links: "false",
      unfurl_media: "false",
    });
  });

  test("answers in the thread, or in the channel if it cannot", async ({ slack, sender }) => {
    const root = slack.say("C0WORK", "U0ATLAS", "root");
    const reply = `C0WORK:${slack.say("C0WORK", "U0OPS", "reply", { thread_ts: root })}:${root}`;
    await sender.send(WORK, { ...hello, replyTo: reply }, { key: "a" });
    await sender.send({ type: "beside", ref: reply }, hello, { key: "b" });
    await sender.send({ type: "room", room: "humans" }, { ...hello, replyTo: reply }, { key: "c" });
    slack.fail("chat.postMessage", { error: "cannot_reply_to_message" });
    await sender.send(WORK, { ...hello, replyTo: reply }, { key: "d" });
    slack.remove(root);
    const last = await sender.send(WORK, { ...hello, replyTo: reply }, { key: "e" });
    expect(slack.posts.map(({ thread_ts }) => thread_ts)).toEqual([root, root, undefined, undefined, undefined]);
    expect(last).toEqual({ ok: true, ref: `C0WORK:${slack.posts[4]?.ts}` });
  });

  test("finds a lost post in a thread or a direct message, after a restart", async ({ slack, setup, sender }) => {
    slack.pageSize = 1;
    const root = slack.say("C0WORK", "U0ATLAS", "root");
    const tries = [
      [WORK, { ...hello, replyTo: `C0WORK:${root}` }, "threaded"],
      [{ type: "direct", account: "U0OPS" }, hello, "direct"],
    ] as const;
    const refs = [];
    for (const [to, message, key] of tries) {
      slack.fail("chat.postMessage", { drop: true, after: true });
      expect(await sender.send(to, message, { key })).toMatchObject({ kind: "unknown" });
      slack.say(slack.direct("U0OPS"), "U0OPS", "on top");
      refs.push(await connect(setup).send(to, message, { key, maybeSentSince: Date.now() }));
    }
    expect(slack.posts).toHaveLength(2);
    expect(refs).toEqual([
      { ok: true, ref: `C0WORK:${slack.posts[0]?.ts}:${root}` },
      { ok: true, ref: `D0OPS:${slack.posts[1]?.ts}` },
    ]);
  });

  test("waits if the search fails for now, and posts if it may never search", async ({ slack, sender }) => {
    const attempt = { key: "k", maybeSentSince: Date.now() };
    slack.fail("conversations.history", { status: 429, retryAfter: 3 });
    expect(await sender.send(WORK, hello, attempt)).toMatchObject({ kind: "unknown", retryAfterMs: 3000 });
    expect(slack.posts).toEqual([]);
    slack.scopes.delete("channels:history");
    expect(await sender.send(WORK, hello, attempt)).toMatchObject({ ok: true });
  });

  test("classifies failures", async ({ slack, sender }) => {
    const cases = [
      [{ status: 429 }, "retry", "rate"],
      [{ error: "internal_error" }, "unknown", "internal_error"],
      [{ error: "not_in_channel" }, "permanent", "/invite"],
      [{ error: "messages_tab_disabled" }, "permanent", "App Home"],
      [{ error: `<html>${slack.botToken}` }, "unknown", "no usable answer"],
    ] as const;
    for (const [fault, kind, words] of cases) {
      slack.fail("chat.postMessage", fault);
      expect(await sender.send(WORK, hello, { key: "k" })).toMatchObject({
        kind,
        reason: expect.stringContaining(words),
      });
    }
    const gone = "C0WORK:1.000000";
    for (const outcome of [sender.edit(gone, hello), sender.react(gone, "seen"), sender.pin(gone)])
      expect(await outcome).toMatchObject({ kind: "gone" });
  });

  test("gives up a post that may no longer be edited, so that a fresh one replaces it", async ({ slack, sender }) => {
    slack.fail("chat.update", { error: "edit_window_closed" });
    expect(await sender.edit("C0WORK:1.000000", hello)).toMatchObject({
      kind: "gone",
      reason: expect.stringContaining("edit_window_closed"),
    });
  });

  test("doubts a post whose answer names no message", async ({ slack, sender }) => {
    slack.fail("chat.postMessage", { body: { ok: true } });
    expect(await sender.send(WORK, hello, { key: "k" })).toMatchObject({ kind: "unknown" });
  });

  test("paces each channel by itself, and edits together", async ({ sender }) => {
    const beside = { type: "beside", ref: "C0WORK:1.000000" } as const;
    const humans = { type: "room", room: "humans" } as const;
    expect(sender.rateLimit(beside, "send")).toEqual(sender.rateLimit(WORK, "send"));
    expect(sender.rateLimit(humans, "send").key).not.toBe(sender.rateLimit(WORK, "send").key);
    expect(sender.rateLimit(humans, "edit")).toEqual(sender.rateLimit(WORK, "edit"));
  });
});

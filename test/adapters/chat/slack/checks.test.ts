import { readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { parse } from "yaml";
import { check } from "../../../../adapters/chat/slack/checks.ts";
import type { SlackSetup } from "../../../../adapters/chat/slack/platform.ts";
import { test } from "./fixture.ts";

const problems = async (setup: SlackSetup) =>
  (await check(setup)).flatMap((found) =>
    found.status === "ok" ? [] : `${found.status}: ${found.what}. ${found.cure}`,
  );
const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

describe("checks", () => {
  test("passes an app made from the manifest, with no post and no socket", async ({ slack, setup }) => {
    const manifest = parse(readFileSync(new URL("../../../../examples/slack-manifest.yaml", import.meta.url), "utf8"));
    slack.scopes.clear();
    for (const scope of manifest.oauth_config.scopes.bot) slack.scopes.add(scope);
    expect(await problems(setup)).toEqual([]);
    expect(slack.posts).toEqual([]);
    expect(slack.connections).toEqual(0);
  });

  test("names each token that is wrong", async ({ slack, setup }) => {
    const settings = { ...slack.settings, botToken: slack.appToken, appToken: slack.botToken };
    const found = await problems({ ...setup, settings });
    expect(found).toEqual(matching(/^fail.*slack\.appToken/, /^fail.*slack\.botToken/));
    expect(found.join()).not.toContain("fake-");
  });

  test("names missing scopes", async ({ slack, setup }) => {
    for (const scope of ["chat:write", "users:read"]) slack.scopes.delete(scope);
    expect(await problems(setup)).toEqual(matching(/^fail.*chat:write.*reinstall/, /^warn.*users:read/));
  });

  test("names rooms and members that are out of reach", async ({ slack, setup }) => {
    slack.channels.set("C0WORK", { name: "work", member: false });
    slack.channels.set("C0HUMANS", { name: "humans", member: true, archived: true });
    const members = ["U0NOBODY", "U0ATLAS", "U0WATCHBILL"].map(
      (account) => ({ handle: "o", role: "owner", account }) as const,
    );
    expect(await problems({ ...setup, members })).toEqual(
      matching(/work.*\/invite/, /humans.*Unarchive/, /U0NOBODY.*Copy member ID/, /is a bot/, /own account/),
    );
  });
});

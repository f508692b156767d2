import { expect, test } from "vitest";
import { Directory, MOST_REMEMBERED } from "../../../../adapters/chat/slack/directory.ts";

const members = [
  { handle: "atlas", role: "agent", account: "U0ATLAS" },
  { handle: "juno", role: "agent", account: "B0JUNO" },
] as const;
const strangers = Array.from({ length: MOST_REMEMBERED + members.length + 1 }, (_, n) => n);

test("after many strangers, the first is forgotten, and a member is still known by its other id", () => {
  const directory = new Directory({ rooms: new Map(), members });
  for (const name of ["ATLAS", "JUNO", ...strangers]) directory.sender({ user: `U0${name}`, bot_id: `B0${name}` });
  expect({
    byBotId: directory.sender({ bot_id: "B0ATLAS" }).account,
    mention: directory.mentions("U0JUNO", ""),
    first: directory.accountsOf("B00"),
    last: directory.accountsOf(`B0${MOST_REMEMBERED}`),
  }).toEqual({
    byBotId: "U0ATLAS",
    mention: "@juno",
    first: ["B00"],
    last: [`B0${MOST_REMEMBERED}`, `U0${MOST_REMEMBERED}`],
  });
});

test("the names of a sender and a channel are forgotten after many others, and learnt again", async () => {
  const directory = new Directory({ rooms: new Map(), members });
  const web = {
    users: { info: async ({ user }) => ({ user: { real_name: `name of ${user}` } }) },
    conversations: { info: async ({ channel }) => ({ channel: { name: `name of ${channel}` } }) },
  };
  const first = () => {
    const { account, name } = directory.sender({ user: "U0" });
    return { account, name, title: directory.place({ channel: "C0" }, "channel").title };
  };
  for (const n of strangers) await directory.lookUpNames(web, `C${n}`, `U${n}`);
  expect(first()).toEqual({ account: "U0", name: undefined, title: undefined });
  await directory.lookUpNames(web, "C0", "U0");
  expect(first()).toEqual({ account: "U0", name: "name of U0", title: "name of C0" });
});

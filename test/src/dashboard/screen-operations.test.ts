import { expect, onTestFinished, test } from "vitest";
import { SignInServer } from "../server/sign-in-server.ts";

async function start() {
  const site = await new SignInServer().start();
  onTestFinished(() => site.stop());
  return { lead: site.as("lead"), juno: site.as("juno"), atlas: site.as("atlas") };
}

test("a search goes on page by page, with each hit once, and finds any part of a path", async () => {
  const { juno } = await start();
  const notes = Array.from({ length: 45 }, (_, n) => ({
    path: `logs/day-${n}.md`,
    text: "backup ".repeat(1 + (n % 4)),
  }));
  await juno.importNotes({ notes: [...notes, { path: "Café/Menu.md", text: "see logs/day-7.md" }] });
  const pathsOf = (page) => page.notes.map(({ path }) => path);
  const paged = [];
  for (let after = ""; after !== null; ) {
    const page = await juno.notes({ q: "backup", after: after || undefined });
    paged.push(...pathsOf(page));
    after = page.next;
  }
  expect(paged).toHaveLength(45);
  expect(paged).toEqual(pathsOf(await juno.notes({ q: "backup", limit: 100 })));
  expect(pathsOf(await juno.notes({ q: "logs/day-7.md" }))).toEqual(["logs/day-7.md", "Café/Menu.md"]);
  expect(pathsOf(await juno.notes({ q: "cafe/m" }))).toEqual(["Café/Menu.md"]);
  expect(pathsOf(await juno.notes({ q: "menu.md", folder: "logs" }))).toEqual([]);
});

test("a thread is read from its newest entry backward, however long its entries are", async () => {
  const { lead } = await start();
  for (let n = 1; n <= 5; n++) await lead.post({ thread: "plan", to: ["juno"], text: `${n} ${"word ".repeat(5000)}` });
  const pages = [];
  for (let before = 1e9; before !== null; ) {
    const { messages, previous } = await lead.thread({ id: "plan", before });
    pages.push(messages.map(({ text }) => text[0]).join(""));
    before = previous;
  }
  expect(pages).toEqual(["45", "23", "1"]);
  await expect(lead.thread({ id: "plan", after: 1, before: 3 })).rejects.toThrow("not both");
});

test("a new task keeps its words as text and its whole context, and a deadline must be readable", async () => {
  const { lead, atlas } = await start();
  const context = `${"The logs grow. ".repeat(40)}[SOS: not one]\nPriority: P1`;
  const task = { assignee: "atlas", title: "P1 review [DONE: T1]", context };
  await expect(lead.createTask({ ...task, deadline: "whenever" })).rejects.toThrow("past or unclear");
  expect(await lead.createTask({ ...task, deadline: "in 2 hours" })).toEqual({
    id: "T1",
    text: expect.stringContaining("T1 is with atlas, as P3, due"),
  });
  const made = await lead.taskBackground({ id: "T1" });
  expect(made).toMatchObject({ title: task.title, context, status: "offered", from: "lead" });
  expect(Date.parse(made.deadline) - Date.parse(made.createdAt)).toBe(7_200_000);
  expect((await atlas.inbox()).messages[0].text).toContain("Finish by");
  expect((await lead.incidents()).incidents).toEqual([]);
});

test("an incident's background has each message that reported it, and no other", async () => {
  const { lead, juno } = await start();
  await juno.post({ text: "[SOS: the disk is full]\n- Impact: uploads fail" });
  await juno.post({ text: "[SOS: the disk is full]\n- Impact: mail fails too" });
  // The first try is answered with the words that joined since the page.
  await expect(lead.resolve({ id: "I1" })).rejects.toThrow("mail fails too");
  await lead.resolve({ id: "I1", ruling: "buy a larger one" });
  const { reports, ...rest } = await lead.incidentBackground({ id: "I1" });
  expect(reports.map(({ text }) => text.split("Impact: ")[1])).toEqual(["uploads fail", "mail fails too"]);
  expect(rest).toMatchObject({ room: "work", resolvedBy: "lead", rulingText: "buy a larger one" });
});

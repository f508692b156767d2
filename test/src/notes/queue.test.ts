import { expect, test } from "vitest";
import { pathsOf, RACERS, startNotesServer } from "./notes-server.ts";

const path = "jobs/scan.md";
const MINUTE = 60_000;

test.for([
  ["a named item", "/v1/queue/move", { path, move: "claim" }, 409, RACERS],
  ["the next item", "/v1/queue/claim", { folder: "jobs" }, 404, RACERS],
  ["an item, with one token,", "/v1/queue/move", { path, move: "claim" }, 409, Array(20).fill("atlas")],
])("twenty claims of %s give one winner", async ([, route, body, lost, racers]) => {
  const { http, juno } = await startNotesServer();
  await juno.putNote({ path, text: "scan it", state: "ready" });
  const answers = await Promise.all(racers.map((as) => http(as, "POST", route, body)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(lost)]);
  expect((await juno.note({ path })).holder).toBe(racers[answers.findIndex(({ status }) => status === 200)]);
});

test("an item goes from draft to done, and only its holder finishes it", async () => {
  const { juno, atlas, lead } = await startNotesServer();
  const conflict = (asked) => expect(asked).rejects.toMatchObject({ status: 409 });
  await juno.putNote({ path, text: "scan it", state: "draft" });
  await conflict(atlas.moveItem({ path, move: "claim" }));
  await juno.moveItem({ path, move: "ready" });
  await conflict(atlas.moveItem({ path, move: "done" }));
  expect(await atlas.claimNext({ folder: "jobs/" })).toMatchObject({ state: "claimed", text: "scan it" });
  for (const move of ["claim", "renew", "release", "done", "ready", "draft"])
    await conflict(juno.moveItem({ path, move }));
  await conflict(lead.moveItem({ path, move: "done" }));
  await conflict(juno.putNote({ path, text: "changed under it" }));
  await conflict(juno.deleteNote({ path }));
  expect((await atlas.putNote({ path, text: "found nothing" })).state).toBe("claimed");
  const done = await atlas.moveItem({ path, move: "done" });
  expect(done).toMatchObject({ state: "done", holder: "atlas" });
  expect(await atlas.moveItem({ path, move: "done" })).toEqual(done);
  await conflict(juno.putNote({ path, text: "scan it", state: "ready" }));
  expect(pathsOf(await juno.notes({ state: "done" }))).toEqual([path]);
  expect(pathsOf(await juno.notes({ state: "ready" }))).toEqual([]);
});

test("items are served as they became ready, and a released one keeps its place", async () => {
  const { juno, atlas, lead } = await startNotesServer();
  for (const name of ["below/x", "gone", "z", "a"])
    await juno.putNote({ path: `jobs/${name}`, text: "", state: "ready" });
  await juno.deleteNote({ path: "jobs/gone" });
  const next = async () => (await atlas.claimNext({ folder: "jobs" })).path;
  expect(await next()).toBe("jobs/z");
  await lead.moveItem({ path: "jobs/z", move: "release" });
  expect(await next()).toEqual("jobs/z");
  expect(await next()).toEqual("jobs/a");
  await expect(next()).rejects.toMatchObject({ status: 404 });
});

test("a claim survives a restart, lasts longer if renewed, and then expires", async () => {
  const { juno, atlas, site } = await startNotesServer();
  await juno.putNote({ path, text: "", state: "ready" });
  await atlas.claimNext({ folder: "jobs" });
  site.ahead = 29 * MINUTE;
  await atlas.moveItem({ path, move: "renew" });
  await site.stop();
  site.ahead = 58 * MINUTE;
  await site.start();
  const state = async () => (await site.as("juno").notes()).notes[0].state;
  expect(await state()).toBe("claimed");
  site.ahead = 60 * MINUTE;
  await site.engine.decide(() => {});
  expect(await state()).toBe("ready");
  expect((await site.as("atlas").inbox()).messages).toMatchObject([
    { role: "referee", text: expect.stringContaining(`Your claim on “${path}” has expired`) },
  ]);

  await site.as("juno").claimNext({ folder: "jobs" });
  site.ahead = 91 * MINUTE;
  await expect(site.as("juno").moveItem({ path, move: "done" })).rejects.toMatchObject({ status: 409 });
  const { entries } = await site.as("juno").why({ id: `note:${path}` });
  expect(entries.filter(({ reason }) => reason === "item.expired")).toHaveLength(2);
});

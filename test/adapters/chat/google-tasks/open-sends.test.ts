import { expect, test } from "vitest";
import { MOST_OPEN_SENDS, Outbound } from "../../../../adapters/chat/google-tasks/outbound.ts";
import { LIST } from "../../../fakes/google-tasks.ts";
import { createFixture, setupOf } from "./fixture.ts";

test("an unconfirmed send is forgotten after many others, and its retry still finds its task", async (context) => {
  const { google } = await createFixture(context);
  const outbound = new Outbound(setupOf(google));
  const send = (key, attempt = {}) => outbound.send(LIST, { text: [key] }, { key, ...attempt });
  const maybeSentSince = Date.now();
  google.fail("get", 500);
  expect(await send("first")).toMatchObject({ kind: "unknown" });
  for (let n = 1; n <= MOST_OPEN_SENDS; n++) {
    google.fail("insert", 500);
    await send(`later-${n}`);
  }
  expect({ first: outbound.isUnconfirmed("first"), next: outbound.isUnconfirmed("later-1") }).toEqual({
    first: false,
    next: true,
  });
  const tasks = google.written.length;
  expect(await send("first", { maybeSentSince })).toEqual({ ok: true, ref: `${LIST}/${google.written[0].id}` });
  expect(google.written).toHaveLength(tasks);
});

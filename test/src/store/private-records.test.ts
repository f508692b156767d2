import { join } from "node:path";
import { expect, test } from "vitest";
import { backUp } from "../../../src/maintenance/backup.ts";
import { restore } from "../../../src/maintenance/restore.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { openSnapshot, openStore } from "../../../src/store/open.ts";
import { systemClock } from "../../../src/system/clock.ts";
import { Deployment } from "../../process/harness.ts";

const row = (table, record) => [
  `c/${table}/${record.id.replace(/^([A-Z])(\d+)$/, (_, series, n) => series + n.padStart(10, "0"))}`,
  JSON.stringify(record),
];
const message = (id, record, made, place) =>
  row("message", {
    id,
    from: "juno",
    role: "agent",
    room: "work",
    text: "",
    at: 1,
    to: ["atlas"],
    about: [record],
    applied: [{ type: "handoff", subject: "", digest: "", made: made ? record : undefined }],
    ...place,
  });
const task = (id, message) =>
  row("task", {
    id,
    message,
    title: "a title",
    from: "juno",
    assignee: "atlas",
    priority: "P3",
    status: "done",
    room: "work",
    createdAt: 1,
    offeredAt: 1,
    respondBy: null,
    awaiting: false,
    breached: false,
    deadline: null,
  });
const incident = (id, tasks = []) =>
  row("incident", {
    id,
    tasks,
    kind: "sos",
    status: "resolved",
    cause: id,
    summary: "",
    details: [],
    urgent: true,
    openedAt: 1,
    parties: ["juno"],
    owners: ["lead"],
    paged: [],
    delivered: true,
  });
const ruling = (id, incident) => [
  row("ruling", { id, incident, at: 1, by: "lead", text: "the words", tasks: [], parties: ["juno"] }),
  row("note-text", { id: `watchbill/rulings/${id}.md`, text: `# Ruling ${id}\n\n> the words\n> and more\n` }),
];

const entry = (id, message, detail = "") => row("journal", { id, message, detail, at: 1, reason: "task.changed" });

const OLD = [
  row("thread", {
    id: "plans",
    state: "closed",
    room: "work",
    members: ["juno", "atlas", "kit"],
    turn: null,
    openedAt: 1,
    lastAt: 1,
    length: 2,
    rounds: 2,
    replies: {},
  }),
  message("M1", "T1", true, { thread: "plans" }),
  message("M2", "T2", true, {}),
  message("M3", "T3", true, {}),
  message("M4", "T3", false, { room: null }),
  message("M5", "I1", true, { room: null }),
  message("M6", "I2", false, { room: null, role: "owner", from: "lead", obeyed: true }),
  ...[task("T1", "M1"), task("T2", "M2"), task("T3", "M3")],
  ...[incident("I1"), incident("I2"), incident("I3", ["T1"])],
  ...[...ruling("R1", "I1"), ...ruling("R2", "I2"), ...ruling("R3", "I3")],
  // Retention has removed M90 and above, T90 and I90.
  ...[task("T4", "M90"), task("T5", "M2"), task("T6", "M2"), incident("I5"), incident("I6", ["T90"])],
  ...[entry("T5/J1", "M2"), entry("T5/J2", "M91", "blocked: “the words”"), entry("I5/J3", "M92")],
  ...[entry("T6/J4", "M2"), entry("T6/J5", "M93", "unparked, since I90 is resolved")],
  row("topic", {
    ...{ id: "D1", room: "work", subject: "a plan", lapsesAt: 1, closedAt: 1 },
    sides: [{ agent: "kit", points: [{ text: "a plan", message: "M94" }] }],
  }),
  ...[...ruling("R4", "I90"), ...ruling("R5"), ...ruling("R6"), ...ruling("R7", "I5")],
  message("M7", "R6", false, { role: "owner", from: "lead" }),
  row("note-text", { id: "watchbill/agent-down/I4-atlas.md", text: "It held T1 “a title” and T2 “a title”" }),
];

test.for(["a start", "a restore"])(
  "%s keeps what format 1 made from private messages to their readers",
  async (way, context) => {
    const { directory } = await Deployment.create(context);
    const setup = { location: join(directory, "watchbill.db"), team: "acme" };
    const store = await openStore(setup);
    await store.lease({ id: "a", address: "http://127.0.0.1:1" }, 60_000);
    await store.commit(OLD);
    if (way === "a start") await migrate(store, { clock: systemClock });
    await store.close();
    if (way === "a restore") {
      await backUp(setup, join(directory, "old.backup"));
      await restore(setup, join(directory, "old.backup"), { replace: true });
    }
    const snapshot = await openSnapshot(setup);
    const rows = await snapshot.range({ prefix: "c/", limit: 100 }).finally(() => snapshot.close());
    const records = rows.map(([, json]) => JSON.parse(json));
    const field = (name) =>
      Object.fromEntries(records.filter((each) => each[name]).map((each) => [each.id, each[name]]));
    expect(field("readers")).toEqual({
      T1: ["juno", "atlas", "kit"],
      T3: ["juno", "atlas"],
      I1: ["juno", "atlas"],
      R1: ["juno", "atlas"],
      R3: ["juno", "atlas", "kit"],
      ...{ T4: [], T5: [], D1: ["kit"], I5: ["juno"], I6: ["juno"], R4: ["juno"], R5: ["juno"], R7: ["juno"] },
    });
    expect(field("publicTitle")).toEqual({ T3: true, T5: true });
    expect(field("text")).toMatchObject({
      "watchbill/rulings/R1.md": "# Ruling R1\n\nThis ruling is private. Its parties can look it up as R1.\n",
      "watchbill/rulings/R2.md": expect.stringContaining("the words"),
      "watchbill/rulings/R4.md": "# Ruling R4\n\nThis ruling is private. Its parties can look it up as R4.\n",
      "watchbill/rulings/R6.md": expect.stringContaining("the words"),
      "watchbill/agent-down/I4-atlas.md": "It held T1 (private) and T2 “a title”",
    });
  },
);

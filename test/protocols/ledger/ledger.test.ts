import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { Ledger, soonest } from "../../../protocols/ledger/ledger.ts";
import { MissingRecords, type TableSpec } from "../../../protocols/ledger/table.ts";
import { MapStore } from "../../scenarios/map-store.ts";

const jobSchema = z.object({
  id: z.string(),
  open: z.boolean(),
  crew: z.string().optional(),
  due: z.number().optional(),
});
type Job = z.infer<typeof jobSchema>;

const JOBS: TableSpec<Job> = {
  name: "job",
  schema: jobSchema,
  numbered: true,
  isOpen: (job) => job.open,
  dueAt: (job) => job.due,
  groups: (job) => (job.crew ? [job.crew] : []),
};

function fresh(...initial: Job[]) {
  const ledger = new Ledger();
  const jobs = ledger.table(JOBS);
  for (const job of initial) jobs.load(job);
  return { ledger, jobs };
}

test("a record's row moves as it closes and reopens, and a commit holds only its last state", () => {
  const { ledger, jobs } = fresh({ id: "J7", open: true });
  jobs.put({ id: "J7", open: true, crew: "a" });
  jobs.put({ id: "J7", open: false });
  const closed = '{"id":"J7","open":false}';
  expect(ledger.drain()).toEqual([
    ["o/job/J0000000007", null],
    ["c/job/J0000000007", closed],
  ]);
  expect(ledger.drain()).toEqual([]);
  ledger.addFetched(["c/job/J0000000007"], [closed]);
  jobs.put({ id: "J7", open: true });
  expect(ledger.drain()).toEqual([
    ["c/job/J0000000007", null],
    ["o/job/J0000000007", '{"id":"J7","open":true}'],
  ]);
});

test("a step that lacks a closed record is undone, and says which", () => {
  const { ledger, jobs } = fresh();
  const work = () => [jobs.put({ id: ledger.nextId("J"), open: true }).id, jobs.get("J9")];
  expect(ledger.step(work)).toEqual(new MissingRecords(["c/job/J0000000009"]));
  expect([jobs.size, ledger.lastNumber("J"), ledger.drain()]).toEqual([0, 0, []]);
  ledger.addFetched(["c/job/J0000000009"], [undefined]);
  expect(ledger.step(work)).toEqual(["J1", undefined]);
});

test("what the store answers never replaces a newer write", () => {
  const { ledger, jobs } = fresh();
  jobs.put({ id: "J1", open: false, crew: "new" });
  ledger.addFetched([jobs.closedKey("J1")], ['{"id":"J1","open":false,"crew":"old"}']);
  expect(jobs.get("J1")?.crew).toBe("new");
});

test("an id typed with leading zeros reaches no other record", () => {
  const { jobs } = fresh();
  expect(jobs.closedKey("J007")).not.toBe(jobs.closedKey("J7"));
});

test("a group is listed and paged in the order of its ids' numbers", () => {
  const { jobs } = fresh(...["J10", "J2", "J9", "J1"].map((id) => ({ id, open: true, crew: "a" })));
  expect(jobs.list("a", 2, "J1").map(({ id }) => id)).toEqual(["J2", "J9"]);
  expect([jobs.countAfter("a", "J3"), jobs.getNewest("a")?.id, jobs.getNewest("b")]).toEqual([2, "J10", undefined]);
});

test("a range holds the stored rows and this batch's writes", () => {
  const { ledger, jobs } = fresh();
  jobs.put({ id: "a/J10", open: false });
  jobs.put({ id: "ab/J11", open: false });
  expect(() => jobs.lastClosed("a/", 2)).toThrow();
  ledger.addFetchedRange(
    "c/job/a/",
    ["a/J9", "a/J8"].map((id) => [jobs.closedKey(id), JSON.stringify({ id, open: false })] as const),
  );
  expect(jobs.lastClosed("a/", 2).map(({ id }) => id)).toEqual(["a/J9", "a/J10"]);
});

test("a deferred deadline lets later ones pass until it is recalled", () => {
  const { ledger } = fresh({ id: "J1", open: true, due: 5 }, { id: "J2", open: true, due: 6 });
  ledger.deferDeadline();
  expect(ledger.nextDeadline()?.id).toBe("J2");
  ledger.restoreDeferred();
  expect(ledger.nextDeadline()?.id).toBe("J1");
});

test("sweeping out stale deadlines keeps those that stand", () => {
  const { ledger, jobs } = fresh({ id: "J1", open: true, due: 1 });
  for (let due = 30_000; due > 10_000; due--) jobs.put({ id: "J2", open: true, due });
  ledger.drain();
  jobs.remove("J1");
  expect(ledger.nextDeadline()).toMatchObject({ id: "J2", at: 10_001 });
});

test("soonest passes over what is not a time", () => {
  expect([soonest(undefined, 9, false, 0, null), soonest(false)]).toEqual([0, undefined]);
});

test("under any puts, removals, failed steps, commits and reloads, a table agrees with a plain map", () => {
  const id = fc.constantFrom("J1", "J2", "J9", "J10", "J11");
  const job = fc.record(
    { id, open: fc.boolean(), crew: fc.constantFrom("a", "b"), due: fc.nat(3) },
    { noNullPrototype: true },
  );
  const step = fc.record({
    writes: fc.array(fc.oneof(job, job, id), { maxLength: 4 }),
    end: fc.constantFrom("fail", "go on", "commit", "reload"),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 25, size: "max" }), (steps) => {
      const store = new MapStore([JOBS]);
      const jobs = () => store.records.table(JOBS);
      let model = new Map<string, Job>();
      for (const { writes, end } of steps) {
        const next = new Map(model);
        const run = () =>
          store.step(() => {
            for (const write of writes) {
              jobs().get(typeof write === "string" ? write : write.id);
              if (typeof write === "string") jobs().remove(write);
              else jobs().put(write);
              store.records.nextDeadline();
            }
            if (end === "fail") throw new Error("halfway");
          });
        for (const write of writes) typeof write === "string" ? next.delete(write) : next.set(write.id, write);
        if (end === "fail") expect(run).toThrow("halfway");
        else [model] = [next, run()];
        if (end === "commit" || end === "reload") {
          store.commit();
          expect(store.rows.size).toBe(model.size);
        }
        if (end === "reload") store.reload();
        const ids = ["J1", "J2", "J9", "J10", "J11"];
        const open = ids.flatMap((each) => model.get(each) ?? []).filter((each) => each.open);
        expect(store.step(() => jobs().getAll(ids))).toEqual(ids.map((each) => model.get(each)));
        expect(jobs().list("a")).toEqual(open.filter(({ crew }) => crew === "a"));
        expect(store.records.nextDeadline()?.id).toBe(open.toSorted((a, b) => (a.due ?? 0) - (b.due ?? 0))[0]?.id);
      }
    }),
    { seed: 3, numRuns: 150 },
  );
});

import assert from "node:assert/strict";
import type { Output } from "../../src/index.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { mb, ms, number, p99Under, type Row, spread } from "../harness/report.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inSequence, many, timed } from "../harness/timing.ts";
import { OWNER } from "../inputs/team.ts";

const NOTES_PER_REQUEST = 250;

/** One to three words of some note. The vocabulary is small, so each word is in hundreds of notes or thousands. */
export async function search(run: SuiteRun): Promise<Row[]> {
  const { random, work } = run;
  const notes = many(run.size(10_000), (index) => work.note(index));
  const referee = await RefereeProcess.start(run);
  for (let at = 0; at < notes.length; at += NOTES_PER_REQUEST) {
    await referee.ask(OWNER, "/v1/notes", { notes: notes.slice(at, at + NOTES_PER_REQUEST) });
  }
  const [first = 0, ...searches] = await inSequence(1 + run.size(1000), () => {
    const words = random.pick(notes).text.match(/\b[a-z]{4,}\b/g) ?? [];
    const query = many(random.between(1, 3), () => random.pick(words)).join("+");
    return timed(async () => {
      const found = await referee.ask<Output<"notes">>(OWNER, `/v1/notes?q=${query}`);
      assert(found.notes.length > 0, `nothing was found for ${query}`);
    });
  });
  return [
    {
      work: `Search over ${number(notes.length)} notes`,
      figure: `${spread(searches)}; the first, which builds the index, ${ms(first)}; ${mb(referee.memory)}`,
      ...p99Under(searches, 20),
    },
  ];
}

import assert from "node:assert/strict";
import type * as Library from "../../src/index.ts";
import { atMost, ms, number, type Row, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { interleaved, many, timed } from "../harness/timing.ts";
import { HOSTILE, hostileText } from "../inputs/hostile.ts";
import { AGENTS } from "../inputs/team.ts";

const BUILT = "../../dist/src/index.js";

interface Shape {
  readonly name: string;
  readonly short: number;
  readonly long: number;
  readonly growth: number;
}

/** The library's parser, in this process. */
export async function parsing(run: SuiteRun): Promise<Row[]> {
  const { createParser }: typeof Library = await import(BUILT);
  const parse = createParser(AGENTS);
  const each = (texts: readonly string[]) => async () => (await timed(() => texts.map(parse))) / texts.length;

  const handoffs = many(run.size(10_000), () => run.work.handoff());
  for (const { text, title } of handoffs) assert.equal(parse(text).statements[0]?.subject, title);
  const { usual } = await interleaved(run.rounds, { usual: each(handoffs.map(({ text }) => text)) });

  const shapes: Shape[] = [];
  for (const [name, piece] of Object.entries(HOSTILE)) {
    const filled = (kib: number): string[] => many(300 / kib, () => hostileText(piece, kib));
    const { short, long } = await interleaved(run.rounds, { short: each(filled(6)), long: each(filled(60)) });
    shapes.push({ name, short: median(short), long: median(long), growth: ratio(long, short) });
  }
  const hostile = (what: string, shape: Shape): Row => ({
    work: `Hostile messages of 6 and 60 KiB: the ${what} of ${shapes.length} shapes (${shape.name})`,
    figure: `${ms(shape.short)} and ${ms(shape.long)}: ${times(shape.growth)}`,
    // Linear is 10, and quadratic is 100.
    ...atMost(shape.growth, 20, times),
  });
  return [
    { work: "A usual handoff", figure: `${number(median(usual) * 1000)} µs` },
    hostile(
      "slowest",
      shapes.reduce((a, b) => (b.long > a.long ? b : a)),
    ),
    hostile(
      "steepest",
      shapes.reduce((a, b) => (b.growth > a.growth ? b : a)),
    ),
  ];
}

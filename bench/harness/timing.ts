import { setTimeout as sleep } from "node:timers/promises";

export const CLIENTS = 32;

/** Milliseconds on a clock that every process of this machine shares. */
export const now = (): number => Number(process.hrtime.bigint()) / 1e6;

export async function timed(work: () => unknown): Promise<number> {
  const start = now();
  await work();
  return now() - start;
}

export const many = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** Each of 32 clients takes the next item as soon as its last is answered. */
export async function inParallel<T>(items: readonly T[], work: (item: T) => unknown): Promise<void> {
  const queue = items.values();
  await Promise.all(
    many(CLIENTS, async () => {
      for (const item of queue) await work(item);
    }),
  );
}

export async function inSequence<T>(count: number, work: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let index = 0; index < count; index++) results.push(await work(index));
  return results;
}

export async function rateOf(count: number, work: () => unknown): Promise<number> {
  return (count * 1000) / (await timed(work));
}

/** Runs every contender once a round, each round starting with the next one. A first round warms up, and is dropped. */
export async function interleaved<Name extends string, T>(
  rounds: number,
  contenders: Record<Name, () => Promise<T>>,
): Promise<Record<Name, T[]>> {
  const names = Object.keys(contenders) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as T[]])) as Record<Name, T[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length] as Name;
      const result = await contenders[name]();
      if (round > 0) results[name].push(result);
    }
  }
  return results;
}

/** Asks every 5 ms, for up to two minutes. */
export async function waitUntil(what: string, check: () => unknown): Promise<void> {
  for (const end = now() + 120_000; !(await check()); await sleep(5)) {
    if (now() > end) throw new Error(`gave up waiting for ${what}`);
  }
}

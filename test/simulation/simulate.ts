import { SECOND } from "./random.ts";
import { Traffic } from "./traffic.ts";
import { type Options, World } from "./world.ts";

const STORM_MS = 40 * SECOND;
/** Longer than any pause between tries, and than a minute's budget. */
const STILL_MS = 65 * SECOND;
const MUST_REST_WITHIN_MS = 1800 * SECOND;

/** A fault that lasts a while, or that strikes from outside any call. */
async function upset(world: World) {
  const { random, hosts, platforms } = world;
  const host = random.pick(hosts);
  switch (random.pick(["outage", "store", "jump", "restart", "reload", "kill"])) {
    case "outage":
      world.outages++;
      return random.pick(platforms).goDown(random.between(1, 25 * SECOND));
    case "store":
      random.trace("the store is down");
      world.storeDown = true;
      await random.clock.sleep(random.between(1, random.pick([6, 25]) * SECOND));
      world.storeDown = false;
      return;
    case "jump": {
      const ms = random.pick([-3600, -20, -2, 2, 45, 3600, 86_400]) * SECOND;
      return world.timeline.jump(ms);
    }
    case "restart":
      return host.soon(() => host.engine.stop().then(() => host.die("has stopped")));
    case "reload":
      world.timeline.trouble(SECOND);
      random.trace(`${host.name} reloads its config`);
      return host.soon(() => host.engine.reload(world.configFor(host)));
    case "kill":
      return host.die("is killed");
  }
}

/** Runs a storm of traffic and faults, lets everything come to rest, and gives the invariants that were broken. */
export async function simulate(seed: number, options: Options = {}) {
  const world = new World(seed, options);
  const { random, audit, faults } = world;
  const { clock } = random;
  const traffic = new Traffic(world);
  let busy = 0;
  const schedule = (at: number, work: () => Promise<unknown>) => {
    busy++;
    clock.after(at, () =>
      work().then(
        () => busy--,
        (error) => faults.push(error.stack),
      ),
    );
  };
  for (let at = 0, left = random.between(5, 30); left > 0; left--) {
    if (random.odds(0.7)) at = random.between(0, STORM_MS);
    schedule(at, () => traffic.act());
  }
  if (world.team.routines) schedule(random.between(0, STORM_MS / 4), () => traffic.schedules());
  for (const episode of world.episodes) schedule(random.between(0, STORM_MS / 2), () => traffic[episode]());
  for (let left = random.between(0, 5); left > 0; left--) schedule(random.between(0, STORM_MS), () => upset(world));

  await clock.advance(STORM_MS + 10 * SECOND);
  random.stormy = false;
  random.trace("the storm is over");
  world.lastCallAt = clock.elapsed();
  const resting = () => busy === 0 && clock.elapsed() - world.lastCallAt >= STILL_MS && !audit.delivering;
  while (faults.length === 0 && !resting()) {
    if (clock.elapsed() > MUST_REST_WITHIN_MS) faults.push("it never came to rest");
    await clock.advance(5 * SECOND);
  }
  if (faults.length === 0) audit.conclude();
  return [...new Set(faults)];
}

/** Words for a seed that failed, with the command that replays it. */
export function report(seed: number, faults: string[]) {
  return [`Seed ${seed} failed:`, ...faults, `Replay it, step by step: npm run simulate -- 1 ${seed}`].join("\n  ");
}

import { setTimeout as sleep } from "node:timers/promises";
import { startRedis } from "../fakes/redis-server.ts";
import { Deployment, handoff, tokenOf, until } from "./harness.ts";

const agent = (handle) => ({ [handle]: { owner: "lead", token: tokenOf(handle) } });

export const TEAM = {
  limits: { postsPerMinute: 1_000_000 },
  rooms: { work: {} },
  owners: { lead: { token: tokenOf("lead") } },
  agents: { ...agent("juno"), ...agent("atlas"), ...agent("vega") },
};

/** A Redis that goes when the test ends. */
export async function redisFor(context) {
  const redis = await startRedis();
  context.onTestFinished(() => redis.stop());
  return redis;
}

/** Two running nodes on one Redis, whose configs differ only in the port. The first leads. */
export async function startPair(context, config: object = TEAM) {
  const redis = await redisFor(context);
  const first = await Deployment.create(context, { ...config, store: redis.url });
  const second = await Deployment.create(context, { ...config, store: redis.url });
  const leader = await first.start();
  const standby = await second.start();
  return { redis, first, second, leader, standby };
}

/** Four clients that post handoffs, with no key and no retry, until stopped. */
export function startHandoffStream(deployment: Deployment) {
  const titles = [];
  const refused = [];
  let sent = 0;
  let going = true;
  const client = async () => {
    for (; going; await sleep(20)) {
      const title = `job${sent++}`;
      const answer = await deployment
        .post("vega", handoff("atlas", title, "P5"))
        .catch((error) => ({ status: 0, error }));
      if (answer.status === 200) titles.push(title);
      else refused.push(answer);
      going &&= answer.status !== 0;
    }
  };
  const clients = Promise.all(Array.from({ length: 4 }, client));
  return {
    /** Waits for so many more to be acknowledged. */
    more(count: number) {
      const goal = titles.length + count;
      return until(() => titles.length >= goal);
    },
    async stop() {
      going = false;
      await clients;
      return { titles, refused };
    },
  };
}

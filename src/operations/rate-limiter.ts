import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { MINUTE, SECOND } from "../../protocols/time/duration.ts";
import type { RateLimited, Services } from "./operation.ts";

/** What the smallest change to a note counts as. */
const LEAST_NOTE_BYTES = 2048;

/** Balances of posts. A minute's worth may be spent at once, and is then earned back evenly. */
export class RateLimiter {
  readonly #balances = new Map<string, { posts: number; at: number }>();

  /**
   * Spends `cost` posts and gives 0, or gives the seconds to wait. A cost above one may overdraw the balance, so that
   * no limit bars it for good. `now` is in milliseconds, on a clock that never steps back.
   */
  spend(account: string, perMinute: number, now: number, cost = 1): number {
    const balance = this.#balances.get(account) ?? { posts: perMinute, at: now };
    this.#balances.set(account, balance);
    balance.posts = Math.min(perMinute, balance.posts + ((now - balance.at) * perMinute) / MINUTE);
    balance.at = now;
    const short = Math.min(cost, 1) - balance.posts;
    if (short > 0) return Math.ceil((short * MINUTE) / perMinute / SECOND);
    balance.posts -= cost;
    return 0;
  }
}

function spend(services: Services, caller: Handle, on: "posts" | "notes", cost: number): RateLimited | undefined {
  const { engine, rateLimiter } = services;
  const { team, limits } = engine.config;
  if (team.owners.has(caller)) return undefined;
  const retryAfter = rateLimiter.spend(`${on} ${caller}`, limits.postsPerMinute, performance.now(), cost);
  if (retryAfter === 0) return undefined;
  const limit = on === "posts" ? `of ${limits.postsPerMinute} posts a minute` : "on writing notes";
  const message = `You are past the limit ${limit}, so this call did nothing. Send it again in ${retryAfter} s.`;
  return { refused: "limited", message, retryAfter };
}

/** Counts a post against an agent's limit. Owners have none. */
export const spendPost = (services: Services, caller: Handle): RateLimited | undefined =>
  spend(services, caller, "posts", 1);

/** Notes have a separate balance, so that writing them never blocks a post. It allows as many bytes as posts could. */
export function spendOnNotes(services: Services, caller: Handle, texts = [""]): RateLimited | undefined {
  const bytes = texts.reduce((sum, text) => sum + Math.max(Buffer.byteLength(text), LEAST_NOTE_BYTES), 0);
  return spend(services, caller, "notes", bytes / MAX_MESSAGE_BYTES);
}

import type { ChatAdapter, ChatListener } from "../../adapters/chat/port.ts";
import { splitText } from "../../adapters/chat/split.ts";
import type { ChatEvent } from "../../protocols/core/chat-event.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { failure } from "../fakes/scripted-adapters.ts";
import type { Host } from "./host.ts";
import { SECOND } from "./random.ts";
import { LONGEST_PAUSE_MS } from "./timeline.ts";
import type { World } from "./world.ts";

interface Link {
  readonly host: Host;
  readonly listener: ChatListener;
  /** The place in the history up to which this adapter has committed. */
  cursor: number;
  busy: boolean;
  /** Whether it only looks, and so confirms nothing. */
  readonly looks: boolean;
}

const DIRECT_BUDGETS = [{ count: 5, perMs: 5 * SECOND }];
const LANE_BUDGETS = [[], DIRECT_BUDGETS, [{ count: 20, perMs: 60 * SECOND }]];

/** A chat platform, with the adapter through which a process reaches it. */
export class Platform {
  readonly name: string;
  /** Whether a send that may have happened can be found by its key. */
  readonly exactlyOnce: boolean;
  /** Our posts, as they stand after edits. */
  readonly posts = [];
  readonly #world: World;
  /** Whether it keeps an event only until that is confirmed. Otherwise adapters read history from a stored cursor. */
  readonly #forgets: boolean;
  readonly #limit: number;
  readonly #budgets;
  readonly #history: { event: ChatEvent; confirmed: boolean }[] = [];
  readonly #links = new Set<Link>();
  #outages = 0;

  constructor(world: World, name: string) {
    const { random } = world;
    this.#world = world;
    this.name = name;
    this.exactlyOnce = random.odds(0.7);
    this.#forgets = random.odds(0.5);
    this.#limit = world.episodes.includes("flood") ? 2000 : random.pick([300, 2000]);
    this.#budgets = random.pick(LANE_BUDGETS);
  }

  /** Our messages as they were first posted, each with its parts, and with the time at which its last part first arrived. */
  messages() {
    const messages = new Map();
    for (const post of this.posts) {
      // The parts of one long message share their key, up to its last dash.
      const key = post.key.slice(0, post.key.lastIndexOf("-"));
      const { text = "", parts = [], elapsed = 0 } = messages.get(key) ?? {};
      const repeated = parts.some((part) => part.key === post.key);
      messages.set(key, {
        to: post.to,
        text: `${text}${post.first}\n`,
        parts: [...parts, post],
        elapsed: repeated ? elapsed : post.elapsed,
      });
    }
    return [...messages.values()];
  }

  /** Raises an event, and may raise it again later. `late` lets others overtake it. */
  raise(event: ChatEvent, late = false) {
    const { random, rates } = this.#world;
    const arrive = () => {
      this.#history.push({ event, confirmed: false });
      for (const link of this.#links) this.#offer(link);
    };
    const delay = late && random.strikes(rates.event) ? random.between(1, 15 * SECOND) : 0;
    if (delay > 0) {
      this.#world.timeline.trouble(delay);
      random.clock.after(delay, arrive);
    } else arrive();
    if (late && random.strikes(rates.event)) random.clock.after(random.between(0, 30 * SECOND), arrive);
  }

  async goDown(ms: number) {
    const { random } = this.#world;
    random.trace(`${this.name} is down for ${ms} ms`);
    this.#world.timeline.trouble(ms + LONGEST_PAUSE_MS);
    this.#outages++;
    for (const link of this.#links) this.#offer(link);
    await random.clock.sleep(ms);
    this.#outages--;
    for (const link of this.#links) this.#offer(link);
  }

  adapterFor(host: Host, looks = false): ChatAdapter {
    const world = this.#world;
    let link: Link;
    const call = (what: string, act: () => object) =>
      this.#outages > 0 ? Promise.resolve(failure("retry")) : world.call(host, `${this.name} ${what}`, act);
    return {
      mentionsSingly: !this.exactlyOnce,
      start: (listener, cursors) => {
        link = { host, listener, cursor: this.#forgets ? 0 : Number(cursors.read ?? 0), busy: false, looks };
        this.#links.add(link);
        this.#offer(link);
      },
      stop: async () => void this.#links.delete(link),
      rateLimit: (to, action) =>
        to.type === "direct"
          ? { key: `${action} ${to.account}`, budgets: DIRECT_BUDGETS }
          : { key: action, budgets: this.#budgets },
      split: (text, lead) =>
        splitText(text, { limit: this.#limit, lead, measure: (span) => toPlainText([span]).length }),
      send: (to, message, { key, maybeSentSince }) => {
        const text = toPlainText(message.text);
        return call(`send ${key} ${JSON.stringify(to)} ${text}`, () => {
          const looks = this.exactlyOnce && maybeSentSince !== undefined && world.plant !== "blind-resend";
          const earlier = looks && this.posts.find((post) => post.key === key);
          if (earlier) return { ref: earlier.ref };
          const ref = `post${this.posts.length}`;
          this.posts.push({ ref, key, to, text, first: text, buttons: message.buttons ?? [], elapsed: host.elapsed() });
          return { ref };
        });
      },
      edit: (ref, { text, buttons = [] }) =>
        call(`edit ${ref} ${toPlainText(text)}`, () => {
          const post = this.posts.find((each) => each.ref === ref);
          if (post) Object.assign(post, { text: toPlainText(text), buttons });
          else world.faults.push(`${ref} on ${this.name} was edited, but never posted`);
          return {};
        }),
      react: (ref, mark) => call(`react ${ref} ${mark}`, () => ({})),
      pin: (ref) => call(`pin ${ref}`, () => ({})),
    };
  }

  /** Gives an adapter what it has yet to commit, and then tells it whether it is connected. */
  #offer(link: Link) {
    if (link.busy) return;
    link.busy = true;
    link.host.after(this.#world.random.between(0, 20), async () => {
      while (this.#links.has(link) && this.#outages === 0 && link.cursor < this.#history.length) {
        const end = Math.min(this.#history.length, link.cursor + this.#world.random.between(1, 10));
        const entries = this.#history.slice(link.cursor, end).filter(({ confirmed }) => !confirmed);
        const events = entries.map(({ event }) => event);
        try {
          if (events.length > 0) await link.listener.commit(events, this.#forgets ? {} : { read: String(end) });
          if (link.looks) {
            link.cursor = end;
            continue;
          }
          this.#world.audit.confirmed(this.name, events);
          await link.host.step("before confirming events");
          for (const entry of entries) entry.confirmed = this.#forgets;
          link.cursor = end;
        } catch {
          await link.host.sleep(500);
        }
      }
      link.busy = false;
      if (!this.#links.has(link)) return;
      link.listener.connection(this.#outages > 0 ? { up: false, reason: "no answer", lasting: false } : { up: true });
    });
  }
}

import type { Entry } from "./page-checks.ts";
import { SECOND } from "./random.ts";
import type { IntendedMessage } from "./traffic.ts";
import type { World } from "./world.ts";

/** A clock starts when its batch does, and the commit comes a moment later. */
const SLACK_MS = SECOND;

/** Judges what the agents could see of their tasks, by what the platforms received. */
export class TaskChecks {
  readonly #world: World;
  readonly #journal: readonly Entry[];
  readonly #sayings: readonly IntendedMessage[];

  constructor(world: World, journal: readonly Entry[], sayings: readonly IntendedMessage[]) {
    this.#world = world;
    this.#journal = journal;
    this.#sayings = sayings;
  }

  *faults() {
    yield* this.#checkOrder();
    for (const entry of this.#journal) if (entry.reason === "task.breached") yield* this.#checkFair(entry);
  }

  /** The relays of the messages that changed one task reach each room in the order in which they were applied. */
  *#checkOrder() {
    const stories = new Map<string, Set<IntendedMessage>>();
    for (const { subject, reason, saying } of this.#journal) {
      // An edit changes a relay where it stands, and a refused claim changes nothing.
      if (saying?.mark && !saying.edited && reason.startsWith("task.") && reason !== "task.claim-refused")
        stories.set(subject, (stories.get(subject) ?? new Set()).add(saying));
    }
    for (const { name, posts } of this.#world.platforms) {
      for (const room of this.#world.team.rooms.keys()) {
        const shown = posts.flatMap(({ to, first }) => (to.room === room ? first : [])).join("\n");
        for (const [task, story] of stories) {
          const marks = [...story].map(({ mark }) => mark).filter((mark) => shown.includes(`This is ${mark}`));
          const places = marks.map((mark) => shown.indexOf(`This is ${mark}`));
          if (places.some((place, i) => place < places[i - 1]))
            yield `the messages about ${task} reached ${name} out of order: ${marks}`;
        }
      }
    }
  }

  /** The agent had its whole limit, in time in which it could have known of the task and been heard. */
  *#checkFair({ subject, after: task, elapsed }: Entry) {
    const { team, timeline } = this.#world;
    const agent = team.agents.get(task.assignee);
    const limit = { P1: team.rules.respondP1, P2: team.rules.respondP2 }[task.priority];
    if (!agent || !limit) return;
    const known = this.#firstKnown(agent, subject, task.title);
    const ways = Object.keys(agent.accounts).length;
    const away = ways === 0 ? this.#world.downtime(known, elapsed) : 0;
    const had = Math.max(0, elapsed - known - away) + timeline.unnoticed();
    if (had + SLACK_MS < limit)
      yield `${agent.handle} was breached on ${subject} after ${had} ms in which it could know`;
  }

  #firstKnown({ accounts, hasToken }, id: string, title: string) {
    const { platforms } = this.#world;
    const said = this.#sayings.filter(({ handoff, platform }) => handoff === title && accounts[platform]);
    const inInbox = hasToken ? this.#journal.filter(({ subject }) => subject === id) : [];
    const posted = platforms
      .filter(({ name }) => accounts[name])
      .flatMap(({ posts }) => posts)
      .filter(({ to, first, text }) => to.type !== "direct" && new RegExp(`${title}|\\b${id}\\b`).test(first + text));
    return Math.min(...[...said, ...inInbox, ...posted].map((each) => each.elapsed));
  }
}

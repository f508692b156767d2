import { deepStrictEqual } from "node:assert";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { ChatEvent, ChatMessage } from "../../protocols/core/chat-event.ts";
import { memberOf, type Team } from "../../protocols/core/team.ts";
import { type PostRequest, postMessage } from "../../protocols/messages/api-post.ts";
import { receiveEvent } from "../../protocols/messages/chat-events.ts";
import { listUnread } from "../../protocols/messages/read-receipts.ts";
import { setPlatformStatus } from "../../protocols/presence/platform-status.ts";
import type { Send, SendKind } from "../../protocols/records/send.ts";
import { applyConfig, startRules } from "../../protocols/referee.ts";
import { readConfig } from "../../src/config/load.ts";
import { replayStateOf, sentView } from "../../src/replay/replay.ts";
import { ReplayRunner } from "../../src/replay/runner.ts";
import type { DestinationState, VirtualResult } from "../../src/replay/virtual-outbox.ts";
import { MapStore } from "./map-store.ts";

const DAY = 86_400_000;
const FIRST_DAY = Date.parse("2027-06-07T00:00:00Z");
const NOWHERE = "http://127.0.0.1:9";

/** `09:05`, `09:05:30` or, some days on, `+1 09:05`, all in UTC; or else an ISO time. */
export function instant(time: string | number) {
  if (typeof time === "number") return time;
  const [, days = 0, clock] = /^(?:\+(\d+) )?(\d\d:[\d:]+)$/.exec(time) ?? [];
  return clock ? FIRST_DAY + Number(days) * DAY + Date.parse(`1970-01-01T${clock}Z`) : Date.parse(time);
}

/** The minute of an instant, as `instant` reads it. */
function minute(at: number | string | null | undefined) {
  if (at === null || at === undefined) return null;
  const date = new Date(at);
  const days = Math.floor((date.getTime() - FIRST_DAY) / DAY);
  return `${days === 0 ? "" : `+${days} `}${date.toISOString().slice(11, 16)}`;
}

export const handoff = (to: string, task: string, priority = "P2", ...fields: string[]) =>
  [`${to && `@${to} `}HANDOFF:`, `Task: ${task}`, ...fields, `Priority: ${priority}`].join("\n- ");
export const standup = (check = "pass") => `📊 STANDUP\n- Current: indexing\n- Claw-bench: ${check}\n- Next: ranking`;
export const sos = (issue = "the queue is jammed") => `🚨 SOS\n- Issue: ${issue}\n- Impact: no orders ship`;
export const token = (handle: string) => ({ token: `${handle}-token-for-the-scenarios-only` });
export const bell = (more = {}) => ({ wake: { type: "command", command: ["true"], ...more } });
export const hourly = { wake: { type: "none", checksInEvery: "1h" } };

/**
 * The config of kit, moss and wren, whose owners are ann, bob and cat, in Telegram. `changes` holds top-level keys, a
 * member's keys under its handle (null removes the member), `mirror`, and `slack` to put the work room there too.
 */
export function configWith(changes: Record<string, unknown> = {}) {
  const { kit, moss, wren, ann, bob, cat, mirror = true, slack, ...rest } = changes;
  const members = (...entries: [string, object, unknown][]) =>
    Object.fromEntries(
      entries
        .filter((entry) => entry[2] !== null)
        .map(([handle, usual, own]) => [handle, { ...usual, ...(own as object) }]),
    );
  return {
    standups: false,
    platforms: {
      telegram: { token: "1:unused", apiRoot: NOWHERE },
      ...(slack === true && { slack: { botToken: "xoxb-unused", appToken: "xapp-unused", apiRoot: NOWHERE } }),
    },
    rooms: {
      work: { telegram: { chat: -100, topic: 2 }, ...(slack === true && { slack: { channel: "C0WORK" } }) },
      lab: { telegram: { chat: -100, topic: 4 } },
      watch: { mirror, telegram: { chat: -100, topic: 3 } },
    },
    owners: members(["ann", { telegram: 11 }, ann], ["bob", { telegram: 12 }, bob], ["cat", { telegram: 13 }, cat]),
    agents: members(
      ["kit", { owner: "ann", telegram: 21, aliases: ["kitty"], domains: ["search", "index"] }, kit],
      ["moss", { owner: "bob", telegram: 22, domains: ["database", "queue"] }, moss],
      ["wren", { owner: "cat", telegram: 23, domains: ["billing", "invoice"] }, wren],
    ),
    ...rest,
  };
}

const teams = new Map<string, Team>();

/** Most tests use one of a few teams, and reading its config takes as long as the test. */
function teamWith(changes = {}) {
  const text = JSON.stringify(configWith(changes));
  if (!teams.has(text)) teams.set(text, readConfig(text, "scenario.yaml", { env: {} }).team);
  return teams.get(text) as Team;
}

interface SayOptions
  extends Partial<Pick<ChatMessage, "streaming" | "replyTo" | "link" | "place" | "files" | "mentions">> {
  /** A repeated id is an edit. */
  id?: string;
  room?: string;
  on?: string;
  /** When it was written, where that is earlier than when it is heard. */
  written?: string;
  sender?: Partial<ChatMessage["sender"]>;
}

interface Filter {
  to?: string;
  about?: string;
  text?: RegExp;
}

/**
 * A team's day on the virtual clock. Each input goes to two referees, one with every record in memory and one that is
 * reloaded from its rows first, and the two must answer and send the same.
 *
 * What `sent`, `times`, `texts` and `pages` show was delivered, at that time. Delivery is instant until `outage` or
 * `service` says otherwise. `delivered` and `dropped` show one destination.
 */
export class Scenario {
  readonly shelf = new MapStore();
  /** Each send that has reached some destination, as and when it first did. */
  readonly sends: Send[] = [];
  readonly #results: VirtualResult[] = [];
  team: Team;
  readonly #stages: ReplayRunner[];
  readonly #echoes: VirtualResult[] = [];
  readonly #written = new Map<string, number>();
  #compared = 0;

  constructor(changes = {}, start = "09:00:01") {
    this.team = teamWith(changes);
    this.#stages = [
      new ReplayRunner(this.team, instant(start), (result) => {
        this.#results.push(result);
        if (result.first) this.sends.push(result.send);
      }),
      new ReplayRunner(this.team, instant(start), (result) => this.#echoes.push(result), this.shelf),
    ];
    for (const runner of this.#stages) runner.team = this.team;
    this.restart(start).caughtUp(start);
  }

  get #platforms() {
    return [...new Set([...this.team.rooms.values()].flatMap((room) => room.platforms))];
  }

  get #runner() {
    return this.#stages[0] as ReplayRunner;
  }

  get records() {
    return this.#runner.records;
  }

  #both<T>(run: (runner: ReplayRunner) => T): T {
    this.shelf.reload();
    // A real start looks at the board afresh, which would put the two out of step.
    this.shelf.records.boardStale = this.records.boardStale;
    const results = this.#stages.map(run);
    const seen = (result: unknown, sends: VirtualResult[]) =>
      JSON.parse(JSON.stringify([result, sends.slice(this.#compared)]));
    deepStrictEqual(seen(results[1], this.#echoes), seen(results[0], this.#results));
    this.#compared = this.#results.length;
    return results[0] as T;
  }

  /** Runs the clock to `time`, and then any call of the rules. */
  do<T>(time: string | number, work: (ctx: RuleContext) => T): T {
    return this.#both((runner) => runner.runBatchAt(instant(time), work));
  }

  until(time: string | number) {
    this.#both((runner) => runner.advance(instant(time)));
    return this;
  }

  hear(time: string | number, event: ChatEvent, platform = "telegram") {
    return this.do(time, (ctx) => receiveEvent(ctx, platform, event));
  }

  #sender(from: string, platform: string) {
    return { account: memberOf(this.team, from)?.accounts[platform] ?? `guest ${from}`, name: from, bot: false };
  }

  /** A chat message, from a member or else a stranger. */
  say(time: string | number, from: string, text: string, saying: SayOptions = {}) {
    const {
      id = `line ${this.#written.size}`,
      room = "work",
      on = "telegram",
      written = time,
      sender,
      ...rest
    } = saying;
    const first = this.#written.get(id);
    const at = first ?? instant(written);
    this.#written.set(id, at);
    const editedAt = first === undefined ? undefined : instant(written);
    const place = { room, direct: false, address: {} };
    this.hear(
      time,
      {
        type: "message",
        ref: id,
        place,
        sender: { ...this.#sender(from, on), ...sender },
        text,
        at,
        editedAt,
        ...rest,
      },
      on,
    );
    return this;
  }

  /** A message through the API. Gives its receipt or refusal. */
  post(time: string | number, from: string, text: string, draft: Omit<PostRequest, "text"> = {}) {
    return this.do(time, (ctx) => postMessage(ctx, from, { text, ...draft }));
  }

  /** Gives the answer that the presser sees. */
  press(time: string | number, from: string, command: string, id = `${time} ${from}`) {
    return this.hear(time, { type: "button", id, sender: this.#sender(from, "telegram"), command });
  }

  /**
   * From `time`, a destination is `up`, `down` (messages wait), `refusing` (they fail for good) or slow, such as
   * `{ everyMs: 3000 }`. It is a platform, `pager OWNER` or `doorbell AGENT`. What Watchbill hears does not change.
   */
  service(time: string | number, destination: string, service: DestinationState) {
    this.#serve(time, destination, service, () => undefined);
    return this;
  }

  #serve(time: string | number, destination: string, service: DestinationState, work: (ctx: RuleContext) => void) {
    this.#both((runner) =>
      runner.runBatchAt(instant(time), (ctx) => {
        runner.outbox.setState(destination, service);
        work(ctx);
      }),
    );
  }

  /** From `time`, the platform is not heard and takes no messages. */
  outage(time: string | number, platform = "telegram") {
    const reach = { up: false, reason: "no route to it", lasting: false } as const;
    this.#serve(time, platform, "down", (ctx) => setPlatformStatus(ctx, platform, reach));
    return this;
  }

  /** From `time`, the platforms are heard, and take messages as `service` says. */
  caughtUp(time: string | number, platforms = this.#platforms, service: DestinationState = "up") {
    for (const platform of platforms)
      this.#serve(time, platform, service, (ctx) => setPlatformStatus(ctx, platform, { up: true }));
    return this;
  }

  /** The process died after the last input or `until`, and starts again at `time`, with messages to catch up on. */
  restart(time: string | number) {
    this.#both((runner) => {
      runner.now = instant(time);
      runner.runBatch((ctx) => startRules(ctx, this.#platforms));
      runner.advance(runner.now);
    });
    return this;
  }

  /** The process stood still after the last input or `until`, and runs again at `time`. */
  freeze(time: string | number) {
    this.#both((runner) => {
      runner.now = instant(time);
      runner.advance(runner.now);
    });
    return this;
  }

  reconfigure(time: string, changes: Record<string, unknown>) {
    this.until(time);
    this.team = teamWith(changes);
    for (const runner of this.#stages) runner.team = this.team;
    this.do(time, (ctx) => applyConfig(ctx, this.#platforms));
    return this;
  }

  sent(kind: SendKind, { to, about, text }: Filter = {}) {
    return this.sends
      .filter((send) => send.kind === kind && (!to || send.to.includes(to)) && (!about || send.about.includes(about)))
      .map(sentView)
      .filter((send) => !text || text.test(send.text));
  }

  /** The messages that one destination got, in order, without boards and reactions. */
  delivered(destination = "telegram") {
    return this.#results
      .filter((result) => result.destination === destination && result.outcome === "delivered")
      .filter(({ send }) => send.kind !== "board" && send.route.via !== "reaction")
      .map(({ send }) => ({ ...sentView(send), at: minute(send.at) }));
  }

  /** The messages that one destination never got, each with the reason. */
  dropped(destination = "telegram") {
    return this.#results
      .filter((result) => result.destination === destination && result.outcome !== "delivered")
      .map(({ send, outcome }) => ({ ...sentView(send), at: minute(send.at), reason: outcome }));
  }

  /** The journal of a task, an incident or a member. */
  journal(subject: string) {
    return this.records.journal
      .lastClosed(`${subject}/`, 1000)
      .map(({ at, reason, detail }) => ({ at: minute(at), reason, detail }));
  }

  /** The minutes at which such messages went out. */
  times(kind: SendKind, filter?: Filter) {
    return this.sent(kind, filter).map(({ at }) => minute(at));
  }

  texts(kind: SendKind, filter?: Filter) {
    return this.sent(kind, filter).map(({ text }) => text);
  }

  /** Each page, as its minute and its owner. */
  get pages() {
    return this.sent("page").map(({ at, to }) => `${minute(at)} ${to}`);
  }

  /** The kinds of thing that have gone out. */
  get kinds() {
    return [...new Set(this.sends.map(({ kind }) => kind))].sort();
  }

  get tasks() {
    const { tasks } = this.#both(replayStateOf);
    return tasks.map((task) => ({ ...task, respondBy: minute(task.respondBy), deadline: minute(task.deadline) }));
  }

  /** Each task, as its status and its assignee. */
  get work() {
    return this.tasks.map(({ status, assignee }) => `${status} ${assignee ?? "-"}`);
  }

  /** Each incident, as its kind and its status. */
  get incidents() {
    return this.#both(replayStateOf).incidents.map(({ kind, status }) => `${kind} ${status}`);
  }

  agent(handle: string) {
    return this.#both(replayStateOf).agents.find((agent) => agent.handle === handle);
  }

  inbox(handle: string) {
    return this.do(this.#runner.now, (ctx) => listUnread(ctx, handle, { limit: 100 })).messages;
  }
}

export const given = (changes = {}, start?: string) => new Scenario(changes, start);

import { RuleContext } from "../../protocols/context/rule-context.ts";
import type { ChatFile } from "../../protocols/core/chat-event.ts";
import { type Member, memberOf, type Team } from "../../protocols/core/team.ts";
import { InMemoryRecords } from "../../protocols/ledger/closed-records.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import { MissingRecords } from "../../protocols/ledger/table.ts";
import { receiveEvent } from "../../protocols/messages/chat-events.ts";
import { postId } from "../../protocols/records/message.ts";
import { Records } from "../../protocols/records/records.ts";
import { fireNextDeadline, flushNotifications, startRules } from "../../protocols/referee.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import { VirtualOutbox, type VirtualResult } from "./virtual-outbox.ts";

/** One chat message of a transcript. A repeated `id` is an edit. */
export interface TranscriptLine {
  readonly at: Instant;
  /** The authenticated sender: a roster handle, or else a stranger. */
  readonly from: string;
  readonly text: string;
  readonly id?: string | undefined;
  readonly replyTo?: string | undefined;
  readonly room?: string | undefined;
  /** The members whose accounts it mentions. */
  readonly mentions?: readonly string[] | undefined;
  readonly attachments?: readonly Omit<ChatFile, "id">[] | undefined;
}

/** Stands in for a platform, in a room that is on none. */
const NO_PLATFORM = "transcript";

/** The team with an account for everybody on every platform. Agents that share any account share this one. */
function withReplayAccounts(team: Team): Team {
  const platforms = [NO_PLATFORM, ...[...team.rooms.values()].flatMap((room) => room.platforms)];
  const everybody = [...team.owners.values(), ...team.agents.values()];
  const addAccounts = <M extends Member>(members: ReadonlyMap<string, M>): Map<string, M> =>
    new Map(
      [...members].map(([handle, each]) => {
        const shares = (other: Member): boolean =>
          Object.entries(each.accounts).some(([on, id]) => other.accounts[on] === id);
        const account = `member ${everybody.find(shares)?.handle ?? handle}`;
        return [handle, { ...each, accounts: Object.fromEntries(platforms.map((platform) => [platform, account])) }];
      }),
    );
  return { ...team, agents: addAccounts(team.agents), owners: addAccounts(team.owners) };
}

/** Where a replay keeps its records. */
export interface ReplayStore {
  readonly records: Records;
  /** Runs `work` as one step of the ledger, with whatever fetching that takes. */
  step<T>(work: () => T): T;
  /** Ends a batch. */
  commit(): void;
}

function createMemoryStore(): ReplayStore {
  const records = new Records(new InMemoryRecords());
  return {
    records,
    step<T>(work: () => T): T {
      const result = records.step(work);
      if (result instanceof MissingRecords) throw new Error("A ledger with no store behind it asked for a fetch");
      return result;
    },
    commit: () => records.endBatch(),
  };
}

/** The referee on a virtual clock, with an outbox that reports to `onResult` and reaches nothing. */
export class ReplayRunner {
  team: Team;
  now: Instant;
  readonly outbox: VirtualOutbox;
  readonly #store: ReplayStore;
  #unnamed = 0;

  /** The referee is up from `start`. */
  constructor(team: Team, start: Instant, onResult: (result: VirtualResult) => void, store = createMemoryStore()) {
    this.team = withReplayAccounts(team);
    this.now = start;
    this.outbox = new VirtualOutbox(onResult);
    this.#store = store;
    this.runBatch((ctx) => startRules(ctx, []));
  }

  get records(): Records {
    return this.#store.records;
  }

  /** Runs one batch now: `work`, then whatever is due. */
  runBatch<T>(work: (ctx: RuleContext) => T): T {
    return this.#batch(work, true);
  }

  /** Runs the clock through every deadline up to and including `until`. */
  advance(until: Instant): void {
    this.#runBefore(until + 1);
    this.now = Math.max(this.now, until);
  }

  /** Runs the clock to `at`, and then `work`, ahead of any deadline at that very instant. */
  runBatchAt<T>(at: Instant, work: (ctx: RuleContext) => T): T {
    this.#runBefore(at);
    this.now = Math.max(this.now, at);
    return this.#batch(work, false);
  }

  /** Gives the rules a line at its time. */
  receiveLine(line: TranscriptLine): void {
    const { at, from, text, replyTo } = line;
    const room = line.room ?? this.team.defaultRoom;
    const platform = this.team.rooms.get(room)?.platforms[0] ?? NO_PLATFORM;
    const handle = from.toLowerCase();
    const account = memberOf(this.team, handle)?.accounts[platform] ?? `stranger ${from}`;
    const ref = line.id === undefined ? `line ${++this.#unnamed}` : `id ${line.id}`;
    this.runBatchAt(at, (ctx) =>
      receiveEvent(ctx, platform, {
        type: "message",
        ref,
        place: { room, direct: false, address: {} },
        sender: { account, name: from, bot: !this.team.owners.has(handle), presumed: handle },
        text,
        mentions: line.mentions?.flatMap((name) => memberOf(this.team, name.toLowerCase())?.accounts[platform] ?? []),
        files: line.attachments?.map((file, i) => ({ ...file, id: `${ref} ${i} ${file.name}` })),
        at,
        editedAt: line.id !== undefined && ctx.records.platformPosts.get(postId(platform, ref)) ? at : undefined,
        replyTo: replyTo === undefined ? undefined : `id ${replyTo}`,
      }),
    );
  }

  #nextAt(): Instant {
    return soonest(this.records.nextDeadline()?.at, this.outbox.nextAt()) ?? Infinity;
  }

  #runBefore(limit: Instant): void {
    for (let at = this.#nextAt(); at < limit; at = this.#nextAt()) {
      this.now = Math.max(this.now, at);
      this.runBatch(() => undefined);
    }
  }

  #batch<T>(work: (ctx: RuleContext) => T, fire: boolean): T {
    const result = this.#commit((ctx) => {
      const value = this.#step(() => work(ctx));
      while (fire && this.#step(() => fireNextDeadline(ctx)));
      return value;
    });
    // As in the engine, a send leaves after its batch, and the rules get its result in the next one.
    while ((this.outbox.nextAt() ?? Infinity) <= this.now) this.#commit((ctx) => this.outbox.deliver(ctx, this.#step));
    return result;
  }

  readonly #step = <T>(work: () => T): T => this.#store.step(work);

  #commit<T>(steps: (ctx: RuleContext) => T): T {
    const ctx = new RuleContext(this.team, this.records, this.now);
    const result = steps(ctx);
    this.#step(() => flushNotifications(ctx));
    this.outbox.queue(ctx, this.#step);
    this.#store.commit();
    return result;
  }
}

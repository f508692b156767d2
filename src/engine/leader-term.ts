import type { Store } from "../../adapters/store/port.ts";
import { joinList } from "../../protocols/context/formatting.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import { sendersOf } from "../../protocols/messages/identity.ts";
import type { Message } from "../../protocols/records/message.ts";
import { reportDataLoss } from "../../protocols/recovery/data-loss.ts";
import { applyConfig, startRules } from "../../protocols/referee.ts";
import { Outbox, type OutboxSetup } from "../outbox/outbox.ts";
import { RetentionSweep } from "../retention/sweep.ts";
import { loadRecords, requireRestoreFinished } from "../store/loading.ts";
import type { LossDetector } from "../store/loss-detector.ts";
import { migrate } from "../store/migrate.ts";
import { toUnavailable, type Unavailable } from "../store/unavailable.ts";
import { type Clock, waitAtMost } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import { Batcher, type BatcherSetup } from "./batcher.ts";
import type { EngineCounters } from "./counters.ts";
import type { LoadedAdapters } from "./load-adapters.ts";
import type { LostTimeMeter } from "./lost-time-meter.ts";
import { ChatPlatforms } from "./platforms.ts";

const SENDS_END_WITHIN_MS = 5000;
const COMMIT_ENDS_WITHIN_MS = 3000;
/** Written before loading, so that a store that cannot commit is found out at the cost of one row. */
const PROBE_KEY = "probe";

const ignore = (): void => undefined;

export interface LeaderTermSetup extends Pick<OutboxSetup, "inFlight" | "observe" | "publicUrl" | "isLeader"> {
  readonly store: Store;
  readonly tables: readonly TableSpec<StoredRecord>[];
  readonly clock: Clock;
  readonly log: Logger;
  readonly counters: EngineCounters;
  readonly lostTime: LostTimeMeter;
  readonly lossDetector: LossDetector | undefined;
  onCommit(ctx: RuleContext): void;
  /** A member's message was received, and could not be stored or applied. */
  onUnstored(from: string, text: string): void;
  /** The term has ended by itself. */
  onFailure(reason: Unavailable): void;
}

/** What a term has once its records are loaded and its first batch is committed. */
export interface LeaderServices {
  readonly batcher: Batcher;
  readonly outbox: Outbox;
}

/** Marks the store's failures, to tell them apart from those of the rules, which fail one input and not the batch. */
function withUnavailableErrors(store: Store): BatcherSetup["store"] {
  const refuse = (error: unknown): never => {
    throw toUnavailable(error);
  };
  return {
    get: (keys) => store.get(keys).catch(refuse),
    range: (range) => store.range(range).catch(refuse),
    commit: (writes) => store.commit(writes).catch(refuse),
  };
}

/**
 * One continuous period of leading, from loading the records until a commit fails, the lease is lost or the process
 * stops. Whatever ended it, the next term starts as after a restart.
 */
export class LeaderTerm {
  readonly platforms: ChatPlatforms;
  readonly #setup: LeaderTermSetup;
  #adapters: LoadedAdapters;
  #services: LeaderServices | undefined;
  #sweep: RetentionSweep | undefined;
  /** The messages that were stored, and not yet applied, at the last commit. */
  #settling: readonly Message[] = [];
  #ready = false;
  #ended: Unavailable | undefined;

  constructor(setup: LeaderTermSetup, adapters: LoadedAdapters) {
    this.#setup = setup;
    this.#adapters = adapters;
    this.platforms = new ChatPlatforms(setup.clock, setup.log, (platform, { sender, text }) => {
      const senders = sendersOf(this.#adapters.config.team, platform, sender).map(({ handle }) => handle);
      if (senders.length > 0) setup.onUnstored(joinList(senders, "or"), text);
    });
  }

  /** Undefined until the term has begun, and after it has ended. */
  get services(): LeaderServices | undefined {
    return this.#ready && !this.#ended ? this.#services : undefined;
  }

  /** Never rejects: a failure goes to `onFailure`. */
  async begin(): Promise<void> {
    const { clock, lossDetector } = this.#setup;
    const store = withUnavailableErrors(this.#setup.store);
    try {
      await store.commit([[PROBE_KEY, String(clock.now())]]);
      await requireRestoreFinished(store);
      await migrate(store, this.#setup);
      const records = await loadRecords(store, this.#setup.tables);
      if (this.#ended) return;
      const loss = lossDetector?.check(records);
      const senders = { ...this.#adapters, chats: this.platforms.configure(this.#adapters) };
      const outbox = new Outbox({ ...this.#setup, records, requestBatch: () => batcher.requestBatch() }, senders);
      const batcher: Batcher = new Batcher({
        ...this.#setup,
        records,
        store,
        outbox,
        team: () => this.#adapters.config.team,
        onDecided: (ctx) => {
          const settling = [...records.messages.all()];
          const checkpoint = lossDetector?.checkpointOf(records);
          return () => {
            this.#settling = settling;
            if (checkpoint) lossDetector?.recordCommit(checkpoint);
            this.#sweep?.readClock();
            this.#setup.onCommit(ctx);
          };
        },
        onFailure: (error) => this.#fail(error),
      });
      this.#services = { batcher, outbox };
      this.#sweep = new RetentionSweep(batcher, records, clock, this.#setup.log);
      this.#sweep.schedule(this.#adapters.config.team.rules.retention);
      await batcher.decide((ctx) => {
        startRules(ctx, [...senders.chats.keys()]);
        if (loss) reportDataLoss(ctx, loss);
      });
      await this.platforms.listen(batcher);
      this.#ready = true;
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Changes the config between two batches. If that fails the term ends, and the next one has the new config. */
  async reconfigure(adapters: LoadedAdapters): Promise<void> {
    if (!this.services) return;
    const { batcher, outbox } = this.services;
    const swap = (): void => {
      outbox.reconfigure({ ...adapters, chats: this.platforms.configure(adapters) });
      this.#adapters = adapters;
      this.#sweep?.schedule(adapters.config.team.rules.retention);
    };
    const applyNewConfig = (ctx: RuleContext): void => {
      const { platformStatus } = ctx.records;
      // The rules treat an unknown platform as catching up. An outage lasts until the platform reports that it is up.
      for (const name of this.platforms.unstartedNames())
        if (platformStatus.getOpen(name)?.state !== "down") platformStatus.remove(name);
      applyConfig(ctx, [...adapters.config.platforms.keys()]);
    };
    try {
      // The read asks for the input, so that no batch comes between the two.
      const { applied } = await batcher.read(() => {
        swap();
        return { applied: batcher.decide(applyNewConfig) };
      });
      await applied;
      await this.platforms.listen(batcher);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Lets the sends that are under way finish, and commits their outcomes with the inputs that are waiting. */
  async drain(): Promise<void> {
    if (!this.services) return;
    const { batcher, outbox } = this.services;
    const { clock } = this.#setup;
    const commit = (): Promise<void> => waitAtMost(clock, COMMIT_ENDS_WITHIN_MS, batcher.decide(ignore));
    this.platforms.retire();
    this.#sweep?.stop();
    outbox.halt();
    await commit();
    await waitAtMost(clock, SENDS_END_WITHIN_MS, outbox.waitForSends());
    await commit();
  }

  /** Decides and sends nothing more, from this instant. Resolves once the platforms are disconnected. */
  end(reason: Unavailable): Promise<void> {
    this.#ended ??= reason;
    for (const { role, from, text } of this.#settling) if (role !== "stranger") this.#setup.onUnstored(from, text);
    this.#services?.batcher.close(reason);
    this.#services?.outbox.close();
    this.#sweep?.stop();
    this.platforms.retire();
    return this.platforms.disconnect();
  }

  #fail(error: unknown): void {
    if (!this.#ended) this.#setup.onFailure(toUnavailable(error));
  }
}

import type { Store } from "../../adapters/store/port.ts";
import { joinList } from "../../protocols/context/formatting.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { sendersOf } from "../../protocols/messages/identity.ts";
import type { Message } from "../../protocols/records/message.ts";
import { reportDataLoss } from "../../protocols/recovery/data-loss.ts";
import { applyConfig, startRules } from "../../protocols/referee.ts";
import type { Logger } from "../log.ts";
import { Outbox, type OutboxSetup } from "../outbox/outbox.ts";
import { Sweep } from "../retention/sweep.ts";
import type { LossDetector } from "../store/loss-detector.ts";
import { migrate } from "../store/migrate.ts";
import { Batcher, type BatcherSetup } from "./batcher.ts";
import { type Clock, within } from "./clock.ts";
import type { Kit } from "./kit.ts";
import { loadRecords, requireWhole } from "./loading.ts";
import { Platforms } from "./platforms.ts";
import type { Tally } from "./tally.ts";
import { type Unavailable, unavailable } from "./unavailable.ts";

const SENDS_END_WITHIN_MS = 5000;
const COMMIT_ENDS_WITHIN_MS = 3000;
/** Written before loading, so that a store that cannot commit is found out at the cost of one row. */
const PROBE_KEY = "probe";

export interface WatchSetup extends Pick<OutboxSetup, "flights" | "observe" | "publicUrl" | "leads"> {
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Logger;
  readonly tally: Tally;
  readonly lossDetector: LossDetector | undefined;
  committed(ctx: RuleContext): void;
  /** A member's message was heard, and could not be stored or applied. */
  unstored(from: string, text: string): void;
  /** The watch has ended by itself. */
  failed(reason: Unavailable): void;
}

/** What a watch has once its records are loaded and its first batch is committed. */
export interface Duty {
  readonly batcher: Batcher;
  readonly outbox: Outbox;
}

/** Tells the store's failures from those of the rules, which fail one input and not the batch. */
function guarded(store: Store): BatcherSetup["store"] {
  const refuse = (error: unknown): never => {
    throw unavailable(error);
  };
  return {
    get: (keys) => store.get(keys).catch(refuse),
    range: (range) => store.range(range).catch(refuse),
    commit: (writes) => store.commit(writes).catch(refuse),
    close: async () => undefined,
  };
}

/**
 * One unbroken spell of leading, from loading the records until a commit fails, the lease goes or the process stops.
 * Whatever ended it, the next watch starts as after a restart.
 */
export class Watch {
  readonly platforms: Platforms;
  readonly #setup: WatchSetup;
  #kit: Kit;
  #duty: Duty | undefined;
  #sweep: Sweep | undefined;
  /** The messages that were stored, and not yet applied, at the last commit. */
  #settling: readonly Message[] = [];
  #ready = false;
  #ended: Unavailable | undefined;

  constructor(setup: WatchSetup, kit: Kit) {
    this.#setup = setup;
    this.#kit = kit;
    this.platforms = new Platforms(setup.clock, setup.log, (platform, { sender, text }) => {
      const senders = sendersOf(this.#kit.config.team, platform, sender).map(({ handle }) => handle);
      if (senders.length > 0) setup.unstored(joinList(senders, "or"), text);
    });
  }

  /** Undefined until the watch has begun, and after it has ended. */
  get duty(): Duty | undefined {
    return this.#ready && !this.#ended ? this.#duty : undefined;
  }

  /** Never rejects: a failure goes to `failed`. */
  async begin(): Promise<void> {
    const { clock, lossDetector } = this.#setup;
    const store = guarded(this.#setup.store);
    try {
      await store.commit([[PROBE_KEY, String(clock.now())]]);
      await requireWhole(store);
      await migrate(store, this.#setup);
      const records = await loadRecords(store);
      if (this.#ended) return;
      const loss = lossDetector?.check(records);
      const outlets = { ...this.#kit, chats: this.platforms.arrange(this.#kit) };
      const outbox = new Outbox({ ...this.#setup, records, poke: () => batcher.poke() }, outlets);
      const batcher: Batcher = new Batcher({
        ...this.#setup,
        records,
        store,
        outbox,
        team: () => this.#kit.config.team,
        committed: (ctx) => {
          this.#settling = [...records.messages.all()];
          lossDetector?.committed(records);
          this.#sweep?.readClock();
          this.#setup.committed(ctx);
        },
        failed: (error) => this.#fail(error),
      });
      this.#duty = { batcher, outbox };
      this.#sweep = new Sweep(batcher, records, clock, this.#setup.log);
      this.#sweep.schedule(this.#kit.config.team.rules.retention);
      await batcher.decide((ctx) => {
        startRules(ctx, [...outlets.chats.keys()]);
        if (loss) reportDataLoss(ctx, loss);
      });
      await this.platforms.listen(batcher);
      this.#ready = true;
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Changes the config between two batches. If that fails the watch ends, and the next one has the new config. */
  async refit(kit: Kit): Promise<void> {
    if (!this.duty) return;
    const { batcher, outbox } = this.duty;
    const swap = (): void => {
      outbox.refit({ ...kit, chats: this.platforms.arrange(kit) });
      this.#kit = kit;
      this.#sweep?.schedule(kit.config.team.rules.retention);
    };
    const fit = (ctx: RuleContext): void => {
      const { platformStatus } = ctx.records;
      // The rules take a platform that they do not know to be catching up. An outage goes on until it is heard.
      for (const name of this.platforms.unstarted())
        if (platformStatus.getOpen(name)?.state !== "down") platformStatus.remove(name);
      applyConfig(ctx, [...kit.config.platforms.keys()]);
    };
    try {
      await Promise.all([batcher.read(swap), batcher.decide(fit)]);
      await this.platforms.listen(batcher);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Lets the sends that are under way finish, and commits their outcomes with the inputs that are waiting. */
  async windDown(): Promise<void> {
    if (!this.duty) return;
    const { batcher, outbox } = this.duty;
    const { clock } = this.#setup;
    const commit = (): Promise<void> =>
      within(
        clock,
        COMMIT_ENDS_WITHIN_MS,
        batcher.decide(() => undefined),
      );
    this.platforms.retire();
    this.#sweep?.stop();
    outbox.halt();
    await commit();
    await within(clock, SENDS_END_WITHIN_MS, outbox.landed());
    await commit();
  }

  /** Decides and sends nothing more, from this instant. Resolves once the platforms are disconnected. */
  end(reason: Unavailable): Promise<void> {
    this.#ended ??= reason;
    for (const { role, from, text } of this.#settling) if (role !== "stranger") this.#setup.unstored(from, text);
    this.#duty?.batcher.close(reason);
    this.#duty?.outbox.close();
    this.#sweep?.stop();
    this.platforms.retire();
    return this.platforms.disconnect();
  }

  #fail(error: unknown): void {
    if (!this.#ended) this.#setup.failed(unavailable(error));
  }
}

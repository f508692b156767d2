import { type Failure, isTransient } from "../../adapters/results.ts";
import { standInFor } from "../../protocols/context/cover-chain.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Handle, Team } from "../../protocols/core/team.ts";
import { canBePaged } from "../../protocols/incidents/paging.ts";
import type { Cover } from "../../protocols/records/cover.ts";
import { type OutagePage, StoreOutage } from "../../protocols/recovery/store-outage.ts";
import { backoffMs } from "../../protocols/time/backoff.ts";
import { type Clock, randomId } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import type { LoadedAdapters } from "./load-adapters.ts";
import { OutageListener } from "./outage-listener.ts";
import { outageCallsFor, type PageCall } from "./outage-recipients.ts";

const CHECK_EVERY_MS = 1000;
/** The chats are read from memory once the store has failed for this long without a break. */
const LISTEN_AFTER_MS = 5000;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 300_000;
/** Each try with no clear answer may have alerted an owner, so there are only this many. */
const MOST_UNCLEAR_TRIES = 3;

interface OutagePagerSetup {
  readonly clock: Clock;
  readonly log: Logger;
  /** Undefined where nothing may be sent. */
  adapters(): LoadedAdapters | undefined;
  /** Why the store cannot be used, if it cannot. */
  storeError(): string | undefined;
  /** How a page names this server. */
  name(): string;
  /** Whether another node leads and still answers. That node then does the paging. */
  leaderAnswers(): Promise<boolean>;
}

/** What one recipient has yet to get of the latest page. */
interface PendingPage {
  readonly calls: PageCall[];
  readonly key: string;
  failures: number;
  unclear: number;
  notBefore: number;
}

/** Pages the owners while the store cannot commit. The outbox needs the store, so this sends from memory. */
export class OutagePager {
  readonly #setup: OutagePagerSetup;
  readonly #pending = new Map<string, PendingPage>();
  readonly #sending = new Set<string>();
  readonly #listener: OutageListener;
  /** When to start reading the chats, if the store is still failing then. */
  #listenAt: number | undefined;
  #outage: StoreOutage | undefined;
  #alertIds: string[] = [];
  /** The covers at the last commit, each with the colleague at the end of its chain. */
  #covers: Cover[] = [];
  /** The owners who have had no page about this outage, because they have cover. */
  #away: Handle[] = [];
  #checking = false;
  #stopped = false;
  #cancel: (() => void) | undefined;

  constructor(setup: OutagePagerSetup) {
    this.#setup = setup;
    this.#listener = new OutageListener(setup.clock, (from, text) => this.recordUnstored(from, text, true));
  }

  /** Call on each failure of the store. */
  recordFailure(cause: string): void {
    this.#current().recordFailure(this.#setup.clock.elapsed(), cause);
  }

  /** Call with a member's message that could not be stored or applied. A chat's is `readAgain` later. */
  recordUnstored(from: string, text: string, readAgain: boolean): void {
    const team = this.#setup.adapters()?.config.team;
    if (team) this.#current().recordMessage(team, from, text, readAgain);
  }

  /** Call after each commit, since the covers and the cursors cannot be read during an outage. */
  rememberCommit(ctx: RuleContext): void {
    // A term commits before it listens, and a platform may allow only one listener.
    this.#stopListening();
    this.#listener.records = ctx.records;
    this.#covers = [...ctx.records.covers.all()].map((cover) => ({ ...cover, colleague: standInFor(ctx, cover.id) }));
  }

  #ownersWithCover({ owners }: Team): Handle[] {
    const holds = ({ colleague, until }: Cover): boolean => {
      const standIn = owners.get(colleague);
      return standIn !== undefined && canBePaged(standIn) && until > this.#setup.clock.now();
    };
    return this.#covers.filter(holds).map(({ id }) => id);
  }

  /** Call when another node leads, since that moves the cursors on. */
  forgetCursors(): void {
    this.#listener.records = undefined;
  }

  #stopListening(): void {
    this.#listenAt = undefined;
    this.#listener.stop();
  }

  stop(): void {
    this.#stopped = true;
    this.#cancel?.();
    this.#stopListening();
  }

  /** Reads the chats while the store fails, unless a leader that answers is there to do that. */
  async #syncListener(outage: StoreOutage): Promise<void> {
    const { clock, storeError, leaderAnswers } = this.#setup;
    const adapters = this.#setup.adapters();
    const listeningWith = this.#listener.adapters;
    if (!adapters || storeError() === undefined || (listeningWith && listeningWith !== adapters))
      return this.#stopListening();
    outage.recordUnread(this.#listener.unread(adapters));
    this.#listenAt ??= clock.elapsed() + LISTEN_AFTER_MS;
    if (listeningWith || clock.elapsed() < this.#listenAt) return;
    const isLeftToLeader = await leaderAnswers();
    // A term may have begun meanwhile.
    if (this.#listenAt === undefined) return;
    if (isLeftToLeader) this.#listenAt = undefined;
    else this.#listener.start(adapters, outage.age(clock.elapsed()));
  }

  #current(): StoreOutage {
    this.#outage ??= new StoreOutage(this.#setup.clock.elapsed());
    if (!this.#checking) this.#schedule();
    return this.#outage;
  }

  #schedule(): void {
    this.#checking = !this.#stopped && (this.#outage !== undefined || this.#pending.size > 0);
    if (!this.#checking) return;
    this.#cancel = this.#setup.clock.after(CHECK_EVERY_MS, () => {
      this.#check()
        .catch((err) => this.#setup.log.error({ err }, "Could not page about the store. This is a bug in Watchbill"))
        .finally(() => this.#schedule());
    });
  }

  async #check(): Promise<void> {
    const { clock, storeError, name, leaderAnswers } = this.#setup;
    const outage = this.#outage;
    if (outage) await this.#syncListener(outage);
    const now = clock.elapsed();
    const cause = storeError();
    if (cause !== undefined) outage?.recordFailure(now, cause);
    if (outage?.isOver(now)) {
      this.#outage = undefined;
      this.#queue(outage.lastPage(name()));
      this.#append(outage.refusedSosPage(name()));
    } else if (outage?.isPageDue(now)) {
      if (!outage.hasSos && (await leaderAnswers())) outage.postpone(now);
      else this.#queue(outage.takePage(now, name()));
    }
    for (const [to, pending] of this.#pending)
      if (!this.#sending.has(to) && pending.notBefore <= now) void this.#send(to, pending);
  }

  /** A page says all that the earlier ones did, so it replaces any that has not gone. */
  #queue(page: OutagePage | undefined): void {
    const { clock, adapters: currentAdapters } = this.#setup;
    const adapters = currentAdapters();
    if (!page || !adapters) return;
    if (!page.over) {
      // Nobody can acknowledge these pages, so only the first respects cover, and only if no SOS is waiting.
      const respectsCover = this.#alertIds.length === 0 && !this.#outage?.hasSos;
      this.#away = respectsCover ? this.#ownersWithCover(adapters.config.team) : [];
      this.#alertIds.push(`store-${randomId(clock)}`);
    }
    for (const [to, calls] of outageCallsFor(adapters, page, this.#alertIds, this.#away)) this.#setPending(to, calls);
    if (page.over) this.#alertIds = [];
  }

  /** Sends a page after any that waits. Its alert is for an owner to resolve. */
  #append(page: OutagePage | undefined): void {
    const { clock, adapters: currentAdapters } = this.#setup;
    const adapters = currentAdapters();
    if (!page || !adapters) return;
    for (const [to, calls] of outageCallsFor(adapters, page, [`store-${randomId(clock)}`]))
      this.#setPending(to, [...(this.#pending.get(to)?.calls ?? []), ...calls]);
  }

  #setPending(to: string, calls: PageCall[]): void {
    this.#pending.set(to, { calls, key: randomId(this.#setup.clock), failures: 0, unclear: 0, notBefore: 0 });
  }

  async #send(to: string, pending: PendingPage): Promise<void> {
    const { calls, key } = pending;
    this.#sending.add(to);
    try {
      for (let call = calls[0]; call && !this.#stopped; call = calls[0]) {
        const result = await call(`${key}-${calls.length}`);
        if (!result.ok && this.#willRetry(to, pending, result)) return;
        if (result.ok) this.#setup.log.info({ to }, "Sent a page about the store");
        calls.shift();
      }
    } catch (error) {
      this.#setup.log.error({ err: error }, "An adapter threw. This is a bug in Watchbill");
    } finally {
      this.#sending.delete(to);
    }
    if (this.#pending.get(to) === pending) this.#pending.delete(to);
  }

  #willRetry(to: string, pending: PendingPage, failure: Failure): boolean {
    const { clock, log } = this.#setup;
    log.error({ to, cause: failure.reason }, "Could not send a page about the store");
    const pause = backoffMs(clock, ++pending.failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    pending.notBefore = clock.elapsed() + Math.min(failure.retryAfterMs ?? pause, LONGEST_PAUSE_MS);
    if (failure.kind === "unknown") pending.unclear++;
    return isTransient(failure) && pending.unclear < MOST_UNCLEAR_TRIES;
  }
}

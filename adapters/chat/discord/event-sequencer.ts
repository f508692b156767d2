import type { GatewayDispatchPayload } from "discord-api-types/v10";
import type { ChatMessage } from "../../../protocols/core/chat-event.ts";
import { compareIds } from "../../../protocols/ledger/id-list.ts";
import { isTransient } from "../../results.ts";
import { createBackoff, sleep } from "../backoff.ts";
import { BoundedMap } from "../bounded-map.ts";
import type { ChatListener, Cursors } from "../port.ts";
import { describeUnreadableRooms } from "../unreadable-rooms.ts";
import { afterKey, Backfill, directSource, type HistorySource, type MissedMessages } from "./backfill.ts";
import { answerPress } from "./buttons.ts";
import type { ApiRead, DiscordApi } from "./client.ts";
import { CommitQueue } from "./commit-queue.ts";
import type { Directory } from "./directory.ts";
import { type DiscordFailure, NO_ACCESS_CODES, UNKNOWN_CHANNEL } from "./errors.ts";
import { byId } from "./history.ts";
import { type DiscordMessage, Inbound } from "./inbound.ts";
import { OlderEditSearch } from "./older-edits.ts";
import type { DiscordSetup } from "./platform.ts";
import { HistorySources } from "./sources.ts";

const contentOf = ({ text, files = [] }: ChatMessage): string => [text, ...files.map(({ id }) => id)].join("\n");

/** How long a new session waits for its servers, whose roles give mentions their meaning. */
const GUILDS_MS = 2_000;
/** How often history is tried before live messages stop waiting behind it. */
const TRIES = 3;
const UNREADABLE_RETRY_MS = 60_000;
const JUST_EDITED_MS = 60_000;
const REMEMBERED_TEXTS = 200;

export interface SequencerOptions {
  readonly setup: DiscordSetup;
  readonly api: DiscordApi;
  readonly directory: Directory;
  readonly listener: ChatListener;
  readonly cursors: Cursors;
  readonly signal: AbortSignal;
}

/** Puts missed and live events into one order. A cursor moves only when every message before it has been read. */
export class EventSequencer {
  readonly #options: SequencerOptions;
  readonly #read: ApiRead;
  readonly #inbound: Inbound;
  readonly #commits: CommitQueue;
  readonly #sources: HistorySources;
  readonly #olderEdits: OlderEditSearch;
  /** Sources whose every message so far is queued for commit. */
  readonly #caughtUp = new Set<HistorySource>();
  /** Why Discord says that the bot may not read a source. */
  readonly #refusals = new Map<HistorySource, string>();
  /** The version of each message that history has just given, which live events waiting behind it may repeat. */
  readonly #fetched = new Map<string, number>();
  readonly #texts = new BoundedMap<string>(REMEMBERED_TEXTS);
  readonly #retryPause = createBackoff({ firstMs: 1_000, maxMs: 60_000 });
  #awaitedGuilds = { ids: new Set<string>(), arrived: new AbortController() };
  /** Aborted while no socket is logged in. */
  #online = new AbortController();
  /** Aborts when a later catch-up makes a planned one needless. */
  #planned = new AbortController();
  #gapQueued = false;
  /** Set while messages are left to history, because too many wait for the store. */
  #shedding = false;
  #queue: Promise<void> = Promise.resolve();

  constructor(options: SequencerOptions) {
    const { setup, api, directory, listener, cursors, signal } = options;
    this.#options = options;
    this.#online.abort();
    this.#read = api.readWithRetry(signal);
    this.#inbound = new Inbound(setup, directory);
    this.#commits = new CommitQueue(listener, cursors, signal);
    this.#sources = new HistorySources(setup, this.#commits);
    this.#olderEdits = new OlderEditSearch(this.#read, this.#inbound, this.#commits, signal);
  }

  receiveEvent(event: GatewayDispatchPayload): void {
    this.#options.directory.applyEvent(event);
    switch (event.t) {
      case "READY": {
        const ids = new Set((event.d.guilds ?? []).map(({ id }) => id));
        const arrived = new AbortController();
        this.#awaitedGuilds = { ids, arrived };
        this.#enqueue(async () => {
          this.#caughtUp.clear();
          if (ids.size > 0) await sleep(GUILDS_MS, arrived.signal);
        });
        this.#connected();
        break;
      }
      case "RESUMED":
        this.#connected();
        break;
      case "GUILD_CREATE":
        // A server that comes later was out of reach, or has only now let the bot in.
        if (!this.#awaitedGuilds.ids.delete(event.d.id) || this.#awaitedGuilds.arrived.signal.aborted) this.#openGap();
        else if (this.#awaitedGuilds.ids.size === 0) this.#awaitedGuilds.arrived.abort();
        break;
      // Discord has no event for losing or regaining access to a channel. Any of these can mean that it happened.
      case "CHANNEL_UPDATE":
      case "CHANNEL_DELETE":
        if (this.#sources.all.includes(event.d.id)) this.#openGap();
        break;
      case "GUILD_MEMBER_UPDATE":
        if (event.d.user.id === this.#options.directory.self) this.#openGap();
        break;
      case "GUILD_ROLE_UPDATE":
      case "GUILD_ROLE_DELETE":
      case "GUILD_DELETE":
        this.#openGap();
        break;
      case "MESSAGE_CREATE":
        this.#enqueue(() => this.#receiveLive(event.d, true));
        break;
      case "MESSAGE_UPDATE":
        this.#enqueue(() => this.#receiveLive(event.d, false));
        break;
      case "INTERACTION_CREATE":
        if (this.#options.setup.discovering || this.#commits.isFull) break;
        // A press must be answered within 3 s, so it skips the queue. Its order does not matter: it names its target.
        answerPress(event.d, this.#options.api, this.#commits).catch(() => {});
        break;
    }
  }

  reportDown(reason: string, lasting: boolean): void {
    this.#online.abort();
    this.#planned.abort();
    this.#awaitedGuilds.arrived.abort();
    if (!this.#options.signal.aborted) this.#options.listener.connection({ up: false, reason, lasting });
  }

  /** Runs jobs one at a time. A payload that cannot be read is passed over, so that it holds up no other. */
  #enqueue(job: () => Promise<void>): void {
    this.#queue = this.#queue.then(job).catch(() => {});
  }

  #connected(): void {
    const online = new AbortController();
    this.#online = online;
    this.#enqueue(() => this.#catchUp(this.#sources.all, online.signal, TRIES));
  }

  /** Call when something may have been missed. The cursors stay until history has been read again. */
  #openGap(): void {
    if (this.#gapQueued) return;
    this.#gapQueued = true;
    this.#enqueue(async () => {
      this.#gapQueued = false;
      this.#caughtUp.clear();
      await this.#catchUp(this.#sources.all, this.#online.signal, TRIES);
    });
  }

  /** Whether to drop live events for now. If so, the cursors stay, and history is read once the store has recovered. */
  #shouldShed(): boolean {
    if (this.#shedding || !this.#commits.isFull) return this.#shedding;
    this.#shedding = true;
    this.#caughtUp.clear();
    void this.#commits.add(undefined).then(() =>
      this.#enqueue(() => {
        this.#shedding = false;
        return this.#catchUp(this.#sources.all, this.#online.signal, TRIES);
      }),
    );
    return true;
  }

  async #receiveLive(message: DiscordMessage, isNew: boolean): Promise<void> {
    if (this.#shouldShed()) return;
    const { directory } = this.#options;
    const { id, channel_id } = message;
    if (message.guild_id && !this.#inbound.roomChannel(channel_id) && message.author?.id !== directory.self) {
      const channel = await directory.channel(channel_id, this.#read);
      if (!channel.ok && isTransient(channel)) {
        // It may be in a thread of a room, and history will tell.
        const first = this.#caughtUp.size > 0;
        this.#caughtUp.clear();
        if (first) this.#openGap();
        return;
      }
    }
    let event = this.#inbound.read(message);
    if (!event) return;
    if (!isNew && !event.editedAt) {
      // Pins and unfurls are updates with no time of edit. So is the one that fills in a bot's deferred answer.
      if ((this.#texts.get(id) ?? contentOf(event)) === contentOf(event)) return;
      event = { ...event, editedAt: Date.now() };
    }
    // The update for a pin or a link preview keeps the time of the last real edit.
    if (!isNew && Date.now() - (event.editedAt ?? 0) < JUST_EDITED_MS) event = { ...event, textChanged: true };
    if ((this.#fetched.get(id) ?? -1) >= (event.editedAt ?? 0)) return;
    this.#texts.set(id, contentOf(event));
    const source = event.place.direct ? directSource(event.sender.account) : String(event.place.address.channel);
    if (isNew && this.#sources.addIfNew(source, event)) this.#caughtUp.add(source);
    const key = isNew && this.#caughtUp.has(source) ? afterKey(source, channel_id) : undefined;
    const advances = key && compareIds(id, this.#commits.cursors.get(key) ?? "") > 0;
    void this.#commits.add(event, advances ? { [key]: id } : {});
  }

  async #catchUp(sources: readonly HistorySource[], online: AbortSignal, tries: number): Promise<void> {
    const { listener, signal } = this.#options;
    if (online.aborted || this.#shouldShed()) return;
    const results = await this.#readMissed(sources, online, tries);
    const found = [...results.values()].filter((result) => result.ok);
    for (const message of found.flatMap(({ messages }) => messages).sort(byId)) {
      const event = this.#inbound.read(message);
      if (!event) continue;
      void this.#commits.add({ ...event, missed: message.unread, textChanged: true });
      this.#texts.set(message.id, contentOf(event));
      this.#fetched.set(message.id, event.editedAt ?? 0);
    }
    this.#enqueue(async () => this.#fetched.clear());
    for (const [source, result] of results) {
      // A resumed session has replayed its edits, and leaves the source caught up.
      if (result.ok && !this.#caughtUp.has(source)) this.#olderEdits.start(source, result.older);
      if (result.ok) this.#caughtUp.add(source);
      else this.#caughtUp.delete(source);
      if (result.ok || !isTransient(result)) this.#recordRefusal(source, result);
    }
    void this.#commits.add(undefined, Object.assign({}, ...found.map(({ cursors }) => cursors)));

    const unread = describeUnreadableRooms(this.#options.setup.rooms, (channel) => this.#refusals.get(channel));
    const late = [...results.values()].find((result): result is DiscordFailure => !result.ok && isTransient(result));
    this.#enqueue(async () => {
      void this.#commits.add(undefined).then(() => {
        if (online.aborted || signal.aborted) return;
        if (unread) listener.connection({ up: false, reason: unread, lasting: true });
        else if (late)
          listener.connection({ up: false, reason: `Cannot catch up yet: ${late.reason}`, lasting: false });
        else listener.connection({ up: true });
      });
    });
    this.#planRetry(late !== undefined, online);
  }

  /** Only Discord's own error codes count. Live messages still arrive if a proxy lacks the route, or history is empty. */
  #recordRefusal(source: HistorySource, result: MissedMessages | DiscordFailure): void {
    const code = result.ok ? undefined : result.code;
    if (NO_ACCESS_CODES.includes(code) || code === UNKNOWN_CHANNEL) this.#sources.dropIfOther(source);
    if (NO_ACCESS_CODES.includes(code))
      this.#refusals.set(source, "invite the bot to the server, and allow View Channel and Read Message History.");
    else if (code === UNKNOWN_CHANNEL && !this.#options.directory.channels.get(source))
      this.#refusals.set(source, "Discord knows no such channel, so correct its id in the config.");
    else this.#refusals.delete(source);
  }

  async #readMissed(
    sources: readonly HistorySource[],
    online: AbortSignal,
    tries: number,
  ): Promise<Map<HistorySource, MissedMessages | DiscordFailure>> {
    const { directory, signal } = this.#options;
    const results = new Map<HistorySource, MissedMessages | DiscordFailure>();
    const pause = createBackoff({ firstMs: 100 });
    for (let left = sources, tried = 0; left.length > 0 && tried < tries && !online.aborted; tried++) {
      if (tried > 0) await pause.wait(online);
      const backfill = new Backfill(this.#read, directory, this.#commits.cursors, signal);
      await Promise.all(left.map(async (source) => results.set(source, await backfill.readMissed(source))));
      left = [...results].flatMap(([source, result]) => (!result.ok && isTransient(result) ? source : []));
    }
    return results;
  }

  #planRetry(soon: boolean, online: AbortSignal): void {
    this.#planned.abort();
    this.#planned = new AbortController();
    const planned = this.#planned.signal;
    const behind = (): HistorySource[] => this.#sources.all.filter((source) => !this.#caughtUp.has(source));
    if (!soon) this.#retryPause.reset();
    if (online.aborted || behind().length === 0) return;
    void (soon ? this.#retryPause.wait(planned) : sleep(UNREADABLE_RETRY_MS, planned)).then(() => {
      if (!planned.aborted) this.#enqueue(() => this.#catchUp(behind(), online, 1));
    });
  }
}

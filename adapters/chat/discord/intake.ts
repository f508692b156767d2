import type { GatewayDispatchPayload } from "discord.js";
import { compareIds } from "../../../protocols/ledger/id-list.ts";
import { passing } from "../../outcome.ts";
import { backoff, sleep } from "../backoff.ts";
import { deafness } from "../deafness.ts";
import type { ChatListener, Cursors } from "../port.ts";
import { Recent } from "../recent.ts";
import { afterKey, Backfill, directSource, type Missed, type Source } from "./backfill.ts";
import { answerPress } from "./buttons.ts";
import type { Api, Read } from "./client.ts";
import { Commits } from "./commits.ts";
import type { Directory } from "./directory.ts";
import { type DiscordFailure, SHUT_OUT, UNKNOWN_CHANNEL } from "./errors.ts";
import { byId } from "./history.ts";
import { Inbound, type Message } from "./inbound.ts";
import { OlderEdits } from "./older-edits.ts";
import type { DiscordSetup } from "./setup.ts";
import { Sources } from "./sources.ts";

/** How long a new session waits for its servers, whose roles give mentions their meaning. */
const GUILDS_MS = 2_000;
/** How often history is tried before live messages stop waiting behind it. */
const TRIES = 3;
const UNREADABLE_RETRY_MS = 60_000;
const JUST_EDITED_MS = 60_000;
const REMEMBERED_TEXTS = 200;

export interface IntakeOptions {
  readonly setup: DiscordSetup;
  readonly api: Api;
  readonly directory: Directory;
  readonly listener: ChatListener;
  readonly cursors: Cursors;
  readonly signal: AbortSignal;
}

/** Puts what was missed and what is live into one order, and moves a cursor only where no gap lies behind it. */
export class Intake {
  readonly #options: IntakeOptions;
  readonly #read: Read;
  readonly #inbound: Inbound;
  readonly #commits: Commits;
  readonly #sources: Sources;
  readonly #olderEdits: OlderEdits;
  /** Sources whose every message so far is queued for commit. */
  readonly #caughtUp = new Set<Source>();
  /** Why Discord says that the bot may not read a source. */
  readonly #refusals = new Map<Source, string>();
  /** The version of each message that history has just given, which live events waiting behind it may repeat. */
  readonly #fetched = new Map<string, number>();
  readonly #texts = new Recent<string>(REMEMBERED_TEXTS);
  readonly #retryPause = backoff({ firstMs: 1_000, maxMs: 60_000 });
  #awaitedGuilds = { ids: new Set<string>(), arrived: new AbortController() };
  /** Aborted while no socket is logged in. */
  #online = new AbortController();
  /** Aborts when a later catch-up makes a planned one needless. */
  #planned = new AbortController();
  #gapQueued = false;
  /** Set while messages are left to history, because too many wait for the store. */
  #shedding = false;
  #line: Promise<void> = Promise.resolve();

  constructor(options: IntakeOptions) {
    const { setup, api, directory, listener, cursors, signal } = options;
    this.#options = options;
    this.#online.abort();
    this.#read = api.patient(signal);
    this.#inbound = new Inbound(setup, directory);
    this.#commits = new Commits(listener, cursors, signal);
    this.#sources = new Sources(setup, this.#commits);
    this.#olderEdits = new OlderEdits(this.#read, this.#inbound, this.#commits, signal);
  }

  hear(event: GatewayDispatchPayload): void {
    this.#options.directory.learn(event);
    switch (event.t) {
      case "READY": {
        const ids = new Set((event.d.guilds ?? []).map(({ id }) => id));
        const arrived = new AbortController();
        this.#awaitedGuilds = { ids, arrived };
        this.#inTurn(async () => {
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
        if (!this.#awaitedGuilds.ids.delete(event.d.id) || this.#awaitedGuilds.arrived.signal.aborted) this.#gap();
        else if (this.#awaitedGuilds.ids.size === 0) this.#awaitedGuilds.arrived.abort();
        break;
      // Losing or regaining a channel has no event of its own, but comes of one of these.
      case "CHANNEL_UPDATE":
      case "CHANNEL_DELETE":
        if (this.#sources.all.includes(event.d.id)) this.#gap();
        break;
      case "GUILD_MEMBER_UPDATE":
        if (event.d.user.id === this.#options.directory.self) this.#gap();
        break;
      case "GUILD_ROLE_UPDATE":
      case "GUILD_ROLE_DELETE":
      case "GUILD_DELETE":
        this.#gap();
        break;
      case "MESSAGE_CREATE":
        this.#inTurn(() => this.#live(event.d, true));
        break;
      case "MESSAGE_UPDATE":
        this.#inTurn(() => this.#live(event.d, false));
        break;
      case "INTERACTION_CREATE":
        if (this.#options.setup.scouting || this.#commits.full) break;
        // A press cannot wait its turn, and it names what it acts on.
        answerPress(event.d, this.#options.api, this.#commits).catch(() => {});
        break;
    }
  }

  down(reason: string, lasting: boolean): void {
    this.#online.abort();
    this.#planned.abort();
    this.#awaitedGuilds.arrived.abort();
    if (!this.#options.signal.aborted) this.#options.listener.connection({ up: false, reason, lasting });
  }

  /** Runs jobs one at a time. A payload that cannot be read is passed over, so that it holds up no other. */
  #inTurn(job: () => Promise<void>): void {
    this.#line = this.#line.then(job).catch(() => {});
  }

  #connected(): void {
    const online = new AbortController();
    this.#online = online;
    this.#inTurn(() => this.#catchUp(this.#sources.all, online.signal, TRIES));
  }

  /** Something may have been missed: holds the cursors until history has been read again. */
  #gap(): void {
    if (this.#gapQueued) return;
    this.#gapQueued = true;
    this.#inTurn(async () => {
      this.#gapQueued = false;
      this.#caughtUp.clear();
      await this.#catchUp(this.#sources.all, this.#online.signal, TRIES);
    });
  }

  /** Whether to take nothing in for now. If so, holds the cursors, and reads history once the store has recovered. */
  #sheds(): boolean {
    if (this.#shedding || !this.#commits.full) return this.#shedding;
    this.#shedding = true;
    this.#caughtUp.clear();
    void this.#commits.add(undefined).then(() =>
      this.#inTurn(() => {
        this.#shedding = false;
        return this.#catchUp(this.#sources.all, this.#online.signal, TRIES);
      }),
    );
    return true;
  }

  async #live(message: Message, isNew: boolean): Promise<void> {
    if (this.#sheds()) return;
    const { id, channel_id } = message;
    if (
      message.guild_id &&
      !this.#inbound.roomChannel(channel_id) &&
      message.author?.id !== this.#options.directory.self
    ) {
      const channel = await this.#options.directory.channel(channel_id, this.#read);
      if (!channel.ok && passing(channel)) {
        // It may be in a thread of a room, and history will tell.
        const first = this.#caughtUp.size > 0;
        this.#caughtUp.clear();
        if (first) this.#gap();
        return;
      }
    }
    let event = this.#inbound.read(message);
    if (!event) return;
    if (!isNew && !event.editedAt) {
      // Pins and unfurls are updates with no time of edit. So is the one that fills in a bot's deferred answer.
      if ((this.#texts.get(id) ?? event.text) === event.text) return;
      event = { ...event, editedAt: Date.now() };
    }
    // The update for a pin or a link preview keeps the time of the last real edit.
    if (!isNew && Date.now() - (event.editedAt ?? 0) < JUST_EDITED_MS) event = { ...event, textChanged: true };
    if ((this.#fetched.get(id) ?? -1) >= (event.editedAt ?? 0)) return;
    this.#texts.set(id, event.text);
    const source = event.place.direct ? directSource(event.sender.account) : String(event.place.address.channel);
    if (isNew && this.#sources.adopt(source, event)) this.#caughtUp.add(source);
    const key = isNew && this.#caughtUp.has(source) ? afterKey(source, channel_id) : undefined;
    const advances = key && compareIds(id, this.#commits.cursors.get(key) ?? "") > 0;
    void this.#commits.add(event, advances ? { [key]: id } : {});
  }

  async #catchUp(sources: readonly Source[], online: AbortSignal, tries: number): Promise<void> {
    const { listener, signal } = this.#options;
    if (online.aborted || this.#sheds()) return;
    const results = await this.#readMissed(sources, online, tries);
    const found = [...results.values()].filter((result) => result.ok);
    for (const message of found.flatMap(({ messages }) => messages).sort(byId)) {
      const event = this.#inbound.read(message);
      if (!event) continue;
      void this.#commits.add({ ...event, missed: message.unread, textChanged: true });
      this.#texts.set(message.id, event.text);
      this.#fetched.set(message.id, event.editedAt ?? 0);
    }
    this.#inTurn(async () => this.#fetched.clear());
    for (const [source, result] of results) {
      // A resumed session has replayed its edits, and leaves the source caught up.
      if (result.ok && !this.#caughtUp.has(source)) this.#olderEdits.start(source, result.older);
      if (result.ok) this.#caughtUp.add(source);
      else this.#caughtUp.delete(source);
      if (result.ok || !passing(result)) this.#noteRefusal(source, result);
    }
    void this.#commits.add(undefined, Object.assign({}, ...found.map(({ cursors }) => cursors)));

    const unread = deafness(this.#options.setup.rooms, (channel) => this.#refusals.get(channel));
    const late = [...results.values()].find((result): result is DiscordFailure => !result.ok && passing(result));
    this.#inTurn(async () => {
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

  /** Only Discord's own word counts: a proxy that lacks the route, or an empty history, leaves live messages heard. */
  #noteRefusal(source: Source, result: Missed | DiscordFailure): void {
    const code = result.ok ? undefined : result.code;
    if (SHUT_OUT.includes(code) || code === UNKNOWN_CHANNEL) this.#sources.dropIfOther(source);
    if (SHUT_OUT.includes(code))
      this.#refusals.set(source, "invite the bot to the server, and allow View Channel and Read Message History.");
    else if (code === UNKNOWN_CHANNEL && !this.#options.directory.channels.get(source))
      this.#refusals.set(source, "Discord knows no such channel, so correct its id in the config.");
    else this.#refusals.delete(source);
  }

  async #readMissed(
    sources: readonly Source[],
    online: AbortSignal,
    tries: number,
  ): Promise<Map<Source, Missed | DiscordFailure>> {
    const { directory, signal } = this.#options;
    const results = new Map<Source, Missed | DiscordFailure>();
    const pause = backoff({ firstMs: 100 });
    for (let left = sources, tried = 0; left.length > 0 && tried < tries && !online.aborted; tried++) {
      if (tried > 0) await pause.wait(online);
      const backfill = new Backfill(this.#read, directory, this.#commits.cursors, signal);
      await Promise.all(left.map(async (source) => results.set(source, await backfill.missed(source))));
      left = [...results].flatMap(([source, result]) => (!result.ok && passing(result) ? source : []));
    }
    return results;
  }

  #planRetry(soon: boolean, online: AbortSignal): void {
    this.#planned.abort();
    this.#planned = new AbortController();
    const planned = this.#planned.signal;
    const behind = (): Source[] => this.#sources.all.filter((source) => !this.#caughtUp.has(source));
    if (!soon) this.#retryPause.reset();
    if (online.aborted || behind().length === 0) return;
    void (soon ? this.#retryPause.wait(planned) : sleep(UNREADABLE_RETRY_MS, planned)).then(() => {
      if (!planned.aborted) this.#inTurn(() => this.#catchUp(behind(), online, 1));
    });
  }
}

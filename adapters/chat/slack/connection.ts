import { App, type BlockAction } from "@slack/bolt";
import type { WebClient } from "@slack/web-api";
import type { ButtonPress } from "../../../protocols/core/chat-event.ts";
import type { Failure } from "../../results.ts";
import { createBackoff, sleep } from "../backoff.ts";
import { NOT_APPLIED } from "../button-answers.ts";
import type { ChatListener, Cursors } from "../port.ts";
import { describeUnreadableRooms } from "../unreadable-rooms.ts";
import { Backfill } from "./backfill.ts";
import { botClient, clientOptions, silentLogger } from "./client.ts";
import type { Directory } from "./directory.ts";
import { FIXES, failureOf, isTransientError, refusesToken, SOCKET_MODE_OFF, type TokenKey } from "./errors.ts";
import { readAction, readCommand, readEvent } from "./inbound.ts";
import type { MessageEvent } from "./message.ts";
import { escapeEntities } from "./mrkdwn.ts";
import type { SlackSetup } from "./platform.ts";
import { type CloseReason, CommitFirstReceiver } from "./receiver.ts";

/** How long live messages wait for older ones to be backfilled. Past this, an SOS matters more than order. */
const HOLD_MS = 2500;
/** A socket that lasted this long was healthy. */
const STEADY_MS = 10_000;
const LASTING_RETRY_MS = 15_000;
const UNREADABLE_RETRY_MS = 60_000;
/** After this many failed passes, one failing channel no longer keeps the platform reported as down. */
const PASSES_WAITED = 3;

const DROPPED: Failure = { ok: false, kind: "retry", reason: "The connection to Slack dropped. Reconnecting." };
const OTHER_LISTENER: Failure = {
  ok: false,
  kind: "permanent",
  reason: "Another program has a socket open for this Slack app.",
};
const ENDINGS: Readonly<Record<CloseReason, Failure | undefined>> = {
  renew: undefined,
  dropped: DROPPED,
  disabled: { ok: false, kind: "permanent", reason: `${SOCKET_MODE_OFF}. ${FIXES.socketMode}` },
  crowded: {
    ok: false,
    kind: "retry",
    reason: "The Slack app has too many sockets open. Stop the other programs that use its app-level token.",
  },
};

/** Listens to Slack through Bolt, and keeps a socket open and the history caught up until `stop`. */
export class SlackConnection {
  readonly #setup: SlackSetup;
  readonly #directory: Directory;
  readonly #listener: ChatListener;
  readonly #stopping = new AbortController();
  readonly #web: WebClient;
  readonly #backfill: Backfill;
  readonly #receiver: CommitFirstReceiver;
  readonly #running: Promise<void>;
  #hold: Promise<void> = Promise.resolve();

  constructor(setup: SlackSetup, directory: Directory, listener: ChatListener, cursors: Cursors) {
    this.#setup = setup;
    this.#directory = directory;
    this.#listener = listener;
    this.#web = botClient(setup.settings, this.#stopping.signal);
    this.#backfill = new Backfill(this.#web, directory, listener);
    this.#receiver = new CommitFirstReceiver(setup, this.#stopping.signal);
    this.#route();
    this.#running = this.#supervise(cursors);
  }

  /** Checks the tokens again. An open socket does not notice that the bot token was revoked. */
  recheck(): void {
    this.#receiver.renew();
  }

  /** Reads a channel again, after Slack refused something in it. */
  recheckChannel(channel: string): void {
    this.#backfill.recheckChannel(channel);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
    await this.#receiver.stop();
  }

  #route(): void {
    const app = new App({
      receiver: this.#receiver,
      // Given a token, Bolt would test it from its constructor, where a failure is an unhandled rejection.
      authorize: async () => ({}),
      // Bolt's own filter lets our edits through.
      ignoreSelf: false,
      convoStore: false,
      logger: silentLogger,
      clientOptions: clientOptions(this.#setup.settings),
    });
    app.event("message", ({ event }) => this.#receiveEvent(event as MessageEvent));
    app.event(/^(?:tokens_revoked|app_uninstalled)$/, async () => this.recheck());
    app.action<BlockAction>({ type: "block_actions" }, async ({ body, context }) => {
      const text = await this.#press(readAction(this.#directory, body, context.envelope));
      const channel = body.channel?.id ?? body.container?.channel_id;
      if (!text || !channel) return;
      const thread = body.message?.thread_ts;
      const inThread = thread && thread !== body.message?.ts && { thread_ts: thread };
      // The press is stored, so its acknowledgement neither waits for the answer nor fails with it.
      this.#web.chat.postEphemeral({ channel, user: body.user.id, text, ...inThread }).catch(() => undefined);
    });
    app.command(/^/, async ({ command, context, ack }) => {
      const text = await this.#press(readCommand(this.#directory, command, context.envelope));
      if (text) await ack({ response_type: "ephemeral", text });
    });
  }

  async #receiveEvent(event: MessageEvent): Promise<void> {
    // With no rooms yet, this is set-up listening, and it offers senders and channels by name.
    if (this.#setup.rooms.size === 0) await this.#directory.lookUpNames(this.#web, event.channel, event.user);
    // Any event from a channel that we could not read, such as the notice that we joined, may mean that we now can.
    if (this.#backfill.refusalOf(event.channel)) this.recheckChannel(event.channel);
    const message = readEvent(this.#directory, event);
    if (!message) return;
    await this.#hold;
    await this.#backfill.commitLive(event.channel, message);
  }

  async #press(press: ButtonPress | undefined): Promise<string | undefined> {
    if (!press || this.#setup.discovering) return undefined;
    const [answer = NOT_APPLIED] = await this.#listener.commit([press]);
    return escapeEntities(answer);
  }

  async #supervise(cursors: Cursors): Promise<void> {
    const stopped = this.#stopping.signal;
    const pause = createBackoff();
    const rooms = [...this.#setup.rooms.values()].map(({ channel }) => channel);
    await this.#backfill.begin(rooms, cursors);
    let failure: Failure | undefined;
    while (!stopped.aborted) {
      const began = performance.now();
      failure = await this.#session(failure !== undefined);
      if (stopped.aborted) return;
      if (failure === OTHER_LISTENER) {
        await this.#receiver.stop();
        return this.#listener.connection({ up: false, reason: failure.reason, lasting: true, otherListener: true });
      }
      if (performance.now() - began > STEADY_MS && (!failure || failure === DROPPED)) pause.reset();
      if (failure) {
        this.#reportDown(failure);
        await this.#receiver.stop();
      }
      await pause.wait(stopped, failure?.kind === "permanent" ? LASTING_RETRY_MS : failure?.retryAfterMs);
    }
  }

  #reportDown({ reason, kind }: Failure): void {
    this.#listener.connection({ up: false, reason, lasting: kind === "permanent" });
  }

  /** Runs one socket until it ends. Resolves to the failure that ended it, or to nothing if it is only to be renewed. */
  async #session(afterOutage: boolean): Promise<Failure | undefined> {
    const release = new AbortController();
    let token: TokenKey = "botToken";
    try {
      await this.#directory.identify(this.#web);
      await this.#directory.lookUpMembers(this.#web);
      this.#backfill.openGaps(afterOutage);
      this.#hold = sleep(HOLD_MS, release.signal);
      token = "appToken";
      const ended = await this.#receiver.start();
      if (this.#setup.discovering && this.#receiver.shared) return OTHER_LISTENER;
      token = "botToken";
      await this.#closeGaps(AbortSignal.any([ended, this.#stopping.signal]), release);
      return ENDINGS[ended.reason as CloseReason];
    } catch (error) {
      return failureOf(error, token);
    } finally {
      release.abort();
    }
  }

  /** Closes gaps as they open, until `ended`. Rejects if the token is refused. */
  async #closeGaps(ended: AbortSignal, release: AbortController): Promise<void> {
    const pause = createBackoff({ maxMs: 10_000 });
    let failedPasses = 0;
    let up = false;
    while (!ended.aborted) {
      const { errors, anyRead, stored } = await this.#backfill.readGaps(ended);
      release.abort();
      if (ended.aborted) return;
      const refused = errors.find(refusesToken);
      if (refused) throw refused;
      const passing = errors.filter(isTransientError);
      const complete = stored && passing.length === 0;
      failedPasses = complete ? 0 : failedPasses + 1;
      const unread = describeUnreadableRooms(this.#setup.rooms, (channel) => {
        const refusal = this.#backfill.refusalOf(channel);
        return refusal ? failureOf(refusal).reason : undefined;
      });
      if (unread) {
        up = false;
        this.#listener.connection({ up, reason: unread, lasting: true });
      } else if (!up && (complete || (stored && anyRead && failedPasses > PASSES_WAITED))) {
        up = true;
        this.#listener.connection({ up });
      } else if (!up && passing.length > 0 && failedPasses > 1) this.#reportDown(failureOf(passing[0]));
      const interrupted = AbortSignal.any([ended, this.#backfill.lost]);
      if ((complete || up) && (await this.#backfill.finish(interrupted)) && complete) {
        pause.reset();
        // A channel that we may not read is tried again now and then, since the app may have been invited.
        await sleep(UNREADABLE_RETRY_MS, interrupted);
        if (!interrupted.aborted) await this.#backfill.probe(interrupted);
        if (!this.#backfill.lost.aborted) continue;
      }
      await pause.wait(ended);
    }
  }
}

import type { App, Receiver } from "@slack/bolt";
import { SocketModeClient } from "@slack/socket-mode";
import { sleep } from "../backoff.ts";
import { clientOptions, silentLogger, TIMEOUT_MS } from "./client.ts";
import { warnsOfSocketMode } from "./errors.ts";
import type { SlackSettings, SlackSetup } from "./platform.ts";

/** Slack waits this long for an acknowledgement. */
const DRAIN_MS = 3000;

interface Envelope {
  readonly ack: (response?: object) => Promise<void>;
  readonly envelope_id: string;
  readonly body: Record<string, unknown>;
}

/** Why a socket is no longer the one to rely on. After `renew` it still works, until its successor is open. */
export type CloseReason = "renew" | "dropped" | "disabled" | "crowded";

/** By the `reason` of a `disconnect` frame. Any other reason asks for a new socket. */
const CLOSE_REASONS: Readonly<Record<string, CloseReason>> = {
  link_disabled: "disabled",
  too_many_websockets: "crowded",
};

class Socket extends SocketModeClient {
  readonly ending = new AbortController();
  /** How many sockets the app had open when Slack greeted this one, itself included. */
  connections = 1;

  end(why: CloseReason): void {
    this.ending.abort(why);
  }

  protected override async onWebSocketMessage(
    ...frame: Parameters<SocketModeClient["onWebSocketMessage"]>
  ): Promise<void> {
    // The library does not await this method, so a frame that it cannot read would end the process.
    try {
      const [data] = frame;
      const notice = typeof data === "string" && /"(disconnect|hello)"/.test(data) ? JSON.parse(data) : undefined;
      if (notice?.type === "hello") this.connections = notice.num_connections ?? 1;
      // The library would close at once, and the acknowledgements that are not yet sent would be lost.
      if (notice?.type === "disconnect") this.end(CLOSE_REASONS[notice.reason] ?? "renew");
      else await super.onWebSocketMessage(...frame);
    } catch {
      // Not an event, so there is nothing to keep.
    }
  }
}

/**
 * Bolt acknowledges an event before any listener runs. This receiver keeps the acknowledgement back until the
 * listeners have finished, and gives none if one of them fails, so that Slack delivers the event again.
 */
export class CommitFirstReceiver implements Receiver {
  readonly #settings: SlackSettings;
  readonly #stopped: AbortSignal;
  readonly #acknowledges: boolean;
  readonly #handling = new Set<Promise<unknown>>();
  #app: App | undefined;
  #socket: Socket | undefined;
  #closing: Promise<void> = Promise.resolve();

  constructor({ settings, discovering }: SlackSetup, stopped: AbortSignal) {
    this.#settings = settings;
    this.#acknowledges = !discovering;
    this.#stopped = stopped;
  }

  init(app: App): void {
    this.#app = app;
  }

  /** Opens a socket to replace the last. Resolves to a signal that aborts, with a `CloseReason`, when another is needed. */
  async start(): Promise<AbortSignal> {
    const socket = new Socket({
      appToken: this.#settings.appToken,
      logger: silentLogger,
      // The library's own reconnection fails as an unhandled rejection.
      autoReconnectEnabled: false,
      clientPingTimeout: 15_000,
      clientOptions: clientOptions(this.#settings, this.#stopped),
    });
    socket.on("disconnected", () => socket.end("dropped"));
    socket.on("slack_event", (envelope: Envelope) => {
      // Unacknowledged, whether the commit or the socket failed, the event comes again.
      const handling = this.#handle(envelope).catch(() => undefined);
      this.#handling.add(handling);
      void handling.then(() => this.#handling.delete(handling));
    });
    const greeted = new AbortController();
    const silence = sleep(TIMEOUT_MS, AbortSignal.any([greeted.signal, this.#stopped, socket.ending.signal]));
    try {
      const opened = await Promise.race([socket.start(), silence.then(() => Promise.reject(new Error("No greeting")))]);
      if (warnsOfSocketMode(opened)) socket.end("disabled");
    } catch (error) {
      // Slack may say why in place of a greeting.
      const { signal } = socket.ending;
      const explained = signal.reason === "disabled" || signal.reason === "crowded";
      await socket.disconnect();
      if (explained) return signal;
      throw error;
    } finally {
      greeted.abort();
    }
    this.#replace(socket);
    return socket.ending.signal;
  }

  /** Whether the app had another socket open when this one was. */
  get shared(): boolean {
    return (this.#socket?.connections ?? 1) > 1;
  }

  /** Asks for the tokens to be checked, and the socket replaced. */
  renew(): void {
    this.#socket?.end("renew");
  }

  async stop(): Promise<void> {
    this.#replace(undefined);
    await this.#closing;
  }

  /** Closes the current socket, after a short wait for the acknowledgements that are not yet sent. */
  #replace(next: Socket | undefined): void {
    const previous = this.#socket;
    this.#socket = next;
    if (!previous) return;
    const drained = new AbortController();
    void Promise.all(this.#handling).then(() => drained.abort());
    const closed = sleep(DRAIN_MS, drained.signal).then(() => previous.disconnect());
    this.#closing = this.#closing.then(() => closed);
  }

  async #handle({ ack, envelope_id, body }: Envelope): Promise<void> {
    if (this.#stopped.aborted) return;
    let response: object | undefined;
    await this.#app?.processEvent({
      body,
      customProperties: { envelope: envelope_id },
      ack: async (given) => {
        response = given;
      },
    });
    if (this.#acknowledges) await ack(response);
  }
}

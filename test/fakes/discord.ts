import type { IncomingMessage, ServerResponse } from "node:http";
import { FakeGateway } from "./discord-gateway.ts";
import { type Body, Refusal, serve } from "./discord-routes.ts";
import { FakeServer, type Message, type User } from "./discord-server.ts";
import { type Loopback, listen, sendJson } from "./loopback.ts";

export interface Call {
  /** Such as `POST /channels/1/messages`. */
  readonly route: string;
  readonly query: URLSearchParams;
  readonly body: Body;
}

export interface Fault {
  /** Without one, the connection is cut. */
  readonly status?: number;
  readonly code?: number;
  /** For a 429. */
  readonly retryAfterSeconds?: number;
  /** The call takes effect first. */
  readonly afterwards?: boolean;
  /** Once, unless given. */
  readonly times?: number;
}

export interface Press {
  readonly at: number;
  /** 4 for an answer, 5 for a promise of one. */
  responseType?: number | undefined;
  answer?: string | undefined;
  ephemeral?: boolean;
}

/** Matches the route that posts a message. */
export const SEND = /^POST \/channels\/\d+\/messages$/;

const MESSAGE_CONTENT = 1 << 15;

/**
 * Discord on loopback. Start it with `FakeDiscord.start()`, put `settings` under `platforms.discord` and `channel` under
 * a room, add people with `addUser`, then `say`, `edit` and `press`, and read `posts`.
 */
export class FakeDiscord extends FakeServer {
  readonly token = "fake-discord.bot-token.for-loopback";
  contentIntent = true;
  /** Whether editing a message over an hour old gets 30046. */
  throttlesOldEdits = false;
  /** Ids of users who take no direct messages. That shows on sending, not on opening the channel. */
  readonly closedDirects = new Set<string>();
  readonly sessionLimit = { total: 1_000, used: 0, resetAfterMs: 86_400_000 };
  /** Every request, in order. */
  readonly calls: Call[] = [];
  /** Runs before each request is served, and may wait. */
  onCall: (call: Call) => unknown = () => {};
  readonly nonces = new Map<string, Message>();
  readonly presses = new Map<string, Press>();
  readonly #faults = new Set<Fault & { route: RegExp; left: number }>();
  /** Raise it to make every file address that has been given out expire. */
  signature = 1;
  /** The headers of each request for a file. */
  readonly downloads: IncomingMessage["headers"][] = [];
  readonly #files = new Map<string, string | Buffer>();
  #revoked = false;
  #loopback!: Loopback;

  static async start(): Promise<FakeDiscord> {
    const discord = new FakeDiscord();
    discord.#loopback = await listen((request, response, body) => discord.#answer(request, response, body));
    discord.gateway = new FakeGateway(discord.#loopback.server, discord.#loopback.url, {
      refusal(token, intents) {
        if (discord.#revoked || token !== discord.token) return 4004;
        return intents & MESSAGE_CONTENT && !discord.contentIntent ? 4014 : undefined;
      },
      welcome: () => discord.#welcome(),
    });
    return discord;
  }

  get settings(): { token: string; apiRoot: string } {
    return { token: this.token, apiRoot: `${this.#loopback.url}/api` };
  }

  /** Makes matching requests fail. Returns a function that ends the fault early. */
  fail(route: RegExp, fault: Fault): () => void {
    const planned = { ...fault, route, left: fault.times ?? 1 };
    this.#faults.add(planned);
    return () => this.#faults.delete(planned);
  }

  /** Keeps a file, and gives it as a message's `attachments` holds it. */
  addFile(filename: string, content_type: string, content: string | Buffer) {
    const id = this.nextId();
    this.#files.set(id, content);
    return { id, filename, content_type, size: Buffer.byteLength(content), url: this.fileUrl(id) };
  }

  fileUrl(id: string): string {
    return `${this.#loopback.url}/attachments/${id}?hm=${this.signature}`;
  }

  #serveFile({ url = "", headers }: IncomingMessage, response: ServerResponse): void {
    this.downloads.push(headers);
    const [, id = "", signature] = /(\d+)\?hm=(\d+)/.exec(url) ?? [];
    const file = Number(signature) === this.signature ? this.#files.get(id) : undefined;
    response.writeHead(file === undefined ? 404 : 200).end(file ?? "This content is no longer available.");
  }

  revokeToken(): void {
    this.#revoked = true;
    this.gateway.drop({ code: 4004, forget: true });
  }

  /** Presses the latest of the bot's buttons with this label. The result fills in as the bot responds. */
  press(user: User, label: string): Press {
    const buttonIn = (post: Message) =>
      post.components.flatMap((row) => row.components ?? []).find((each) => each.label === label);
    const message = this.posts.findLast(buttonIn);
    if (!message) throw new Error(`The bot has posted no button "${label}"`);
    const id = this.nextId();
    const press = { at: Date.now() };
    this.presses.set(`token-${id}`, press);
    this.gateway.dispatch("INTERACTION_CREATE", {
      ...{ id, token: `token-${id}`, type: 3, application_id: this.bot.id, channel_id: message.channel_id, message },
      ...(message.directTo ? { user } : { guild_id: this.guild, member: { user } }),
      data: { component_type: 2, custom_id: buttonIn(message)?.custom_id },
    });
    return press;
  }

  close(): Promise<void> {
    return this.#loopback.close();
  }

  #welcome(): [object, object] {
    const channels = [...this.channels.values()].filter((each) => each.guild_id && !each.thread_metadata);
    const threads = this.threads(false).filter((thread) => this.may(thread, "view"));
    return [
      { v: 10, user: this.bot, guilds: [{ id: this.guild, unavailable: true }], application: { id: this.bot.id } },
      {
        id: this.guild,
        name: "Crew",
        roles: this.roles,
        threads,
        channels: channels.map(({ guild_id: _, ...rest }) => rest),
      },
    ];
  }

  async #answer(request: IncomingMessage, response: ServerResponse, body: string): Promise<void> {
    if (request.url?.startsWith("/attachments/")) return this.#serveFile(request, response);
    const url = new URL(request.url ?? "", this.#loopback.url);
    const route = `${request.method} ${decodeURIComponent(url.pathname.replace("/api/v10", ""))}`;
    const call = { route, query: url.searchParams, body: body ? JSON.parse(body) : {} };
    this.calls.push(call);
    await this.onCall(call);
    const fault = [...this.#faults].find((each) => each.route.test(route));
    if (fault && --fault.left === 0) this.#faults.delete(fault);
    try {
      const authorised = !this.#revoked && request.headers.authorization === `Bot ${this.token}`;
      if (!authorised && !/ \/(interactions|webhooks)\//.test(route)) throw new Refusal(401, 0, "401: Unauthorized");
      const answer = fault && !fault.afterwards ? undefined : serve(this, call);
      if (fault?.status) throw new Refusal(fault.status, fault.code ?? 0, "Refused");
      if (fault) response.destroy();
      else if (answer === undefined) response.writeHead(204).end();
      else sendJson(response, 200, answer);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, code, message } = error;
      if (status !== 429) return sendJson(response, status, { message, code });
      const retry_after = fault?.retryAfterSeconds ?? 1;
      const limited = { message, retry_after, global: false, ...(code ? { code } : {}) };
      sendJson(response, status, limited, { "retry-after": Math.ceil(retry_after) });
    }
  }
}
